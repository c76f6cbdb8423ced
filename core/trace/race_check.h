#pragma once

#include "core/backend/compiler_log.h"
#include "core/problem/array_descriptor.h"

namespace gpuworth {

struct BackendDescriptor;
struct MethodDescriptor;

enum class RaceCheckStatus { none, passed, failed, skipped };
constexpr auto names_of(RaceCheckStatus /*tag*/) { return name_list("none", "passed", "failed", "skipped"); }

/// The outcome of simulating a user's kernel to find data races, out-of-bounds accesses and divergent barriers.
struct RaceCheck {
  RaceCheckStatus status = RaceCheckStatus::none;
  std::string summary{};
  std::vector<Diagnostic> diagnostics{};
};

/// `method` is a user's kernel of `backend`. The latest outcome is cached, so only a changed source is simulated again.
RaceCheck check_for_races(const BackendDescriptor& backend, const MethodDescriptor& method, ElementType type);

}  // namespace gpuworth
