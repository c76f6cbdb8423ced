#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "core/backend/method_descriptor.h"

namespace gpuworth {

/// How long one run may take. A method estimated to take longer is skipped, and one that does is stopped.
struct Timeouts {
  Seconds cpu{10};
  Seconds gpu{2};  ///< A longer kernel freezes a desktop, or trips its watchdog.
  /// A user's kernel may never end, so it gets no more than this unless the user says so.
  Seconds max_for_user_kernels{10};

  /// `requested` is the value of --timeout.
  [[nodiscard]] constexpr Timeouts apply_override(std::optional<Seconds> requested) const {
    return requested ? Timeouts{*requested, *requested, *requested} : *this;
  }
  [[nodiscard]] constexpr Seconds get_run_timeout(MethodRole role, DeviceKind kind) const {
    const Seconds timeout = kind == DeviceKind::gpu ? gpu : cpu;
    return role == MethodRole::user ? std::min(timeout, max_for_user_kernels) : timeout;
  }
};

/// For the one method that the user is waiting for.
constexpr Timeouts selected_method_timeouts{.cpu = Seconds(3600)};
/// For the other rows of the window.
constexpr Timeouts interactive_timeouts{.cpu = Seconds(2)};

/// How long to measure each method.
struct SamplingBudget {
  Milliseconds warm_up_time{250};
  Milliseconds min_time{500};   ///< Sample this long, and until the median is stable,
  Milliseconds max_time{1500};  ///< but no longer than this.
};

/// Enough to draw or to glance at.
constexpr SamplingBudget quick_budget{Milliseconds(100), Milliseconds(200), Milliseconds(600)};

struct MeasurementOptions {
  SamplingBudget budget{};
  Timeouts timeouts{};
  std::optional<std::string> selected_method{};  ///< Has `selected_timeouts` instead.
  Timeouts selected_timeouts{};
  bool flushes_caches = false;
  bool measures_peak_rates = true;
  size_t operation_count = 1;  ///< Kernel runs per upload and download.
};

}  // namespace gpuworth
