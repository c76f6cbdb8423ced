#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "core/base/units.h"

namespace gpuworth {

struct MethodTrace;
struct State;

/// One side of the Explain view. It has a trace or an error, or neither while it is being traced.
struct ExplainPane {
  std::string method;  ///< As the user chose it. The trace may be of its counterpart.
  std::shared_ptr<const MethodTrace> trace{};
  std::string error{};

  [[nodiscard]] bool is_pending() const { return !trace && error.empty(); }
  bool operator==(const ExplainPane&) const = default;
};

/// What the Explain view shows. Both panes are at the same step, and the shorter trace waits at its last.
struct ExplainState {
  std::vector<ExplainPane> panes{};
  bool is_playing = true;
  size_t start_step = 0;  ///< The step at `start_time`.
  Seconds start_time{};

  [[nodiscard]] size_t get_step_count() const;
  [[nodiscard]] size_t get_step(Seconds now) const;
  /// How far playback is through the step, from 0 to 1.
  [[nodiscard]] float get_step_phase(Seconds now) const;
  /// The first step at a hazard, or else with the most unused bytes in either pane, or else the most bank conflicts.
  [[nodiscard]] size_t find_worst_step() const;
};

/// The methods of the panes, left first: `State::beside` and the selected one, or defaults for those not chosen.
std::vector<std::string> select_explained_methods(const State& state);

namespace action {

// clang-format off
struct TogglePlayback {};
struct SeekTrace { size_t step; };
struct StepTrace { int by; };
struct ExplainMethod { std::string id; };
/// Keeps the right pane's method on the left, or releases it.
struct TogglePinnedMethod {};
// clang-format on

using ExplainAction = std::variant<TogglePlayback, SeekTrace, StepTrace, ExplainMethod, TogglePinnedMethod>;
void apply_action(State& state, const ExplainAction& action);

}  // namespace action
}  // namespace gpuworth
