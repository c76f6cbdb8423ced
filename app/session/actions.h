#pragma once

#include <algorithm>
#include <variant>

#include "app/session/state.h"

namespace gpuworth {

/// All that a user can do. Keys, clicks, presentations and tests dispatch the same ones.
namespace action {

// clang-format off
struct SetOperation { const OperationDescriptor* operation; };
struct SetSize { std::string size; size_t batch; };
struct StepSize { int by; };
struct StepBatch { int by; };
struct NextType {};
struct OpenFiles { std::vector<std::string> paths; };
struct ApplyPreset { const Preset* preset; };

struct SelectRow { size_t row; };
struct StepRow { int by; };
struct ToggleRace {};
struct ToggleAllMethods {};
struct SetTransfer { Transfer transfer; };
struct NextTransfer {};
struct SetDevice { std::string id; };
struct NextDevice {};
struct SetGlApi { GlApi api; };
struct UpdateKernel { std::string id; std::string source; ExpandedSource expanded; };

/// Those that change what is measured.
using RequestAction = std::variant<SetOperation, SetSize, StepSize, StepBatch, NextType, OpenFiles, ApplyPreset, SelectRow,
                                   StepRow, ToggleRace, ToggleAllMethods, SetTransfer, NextTransfer, SetDevice, NextDevice,
                                   SetGlApi, UpdateKernel>;

struct SetPage { Page page; };
struct NextPage {};
struct SetMetric { Metric metric; };
struct NextMetric {};
struct SetOperations { size_t count; };
struct StepOperations { int by; };
struct ToggleBeside {};
struct Scroll { int by; };

struct GoToScene { size_t index; };
struct StepScene { int by; };
struct StepSceneList { int by; };
struct TypeSceneDigit { size_t digit; };
struct ToggleBlank {};
struct ToggleHidden {};
struct ToggleFrozen {};
struct ToggleTheme {};
struct StepScale { int by; };
struct ToggleOverlay { Overlay overlay; };
struct ToggleFullScreen {};
struct RequestCapture { Capture capture; };
struct Quit {};

/// Those that change how it is shown.
using ViewAction = std::variant<SetPage, NextPage, SetMetric, NextMetric, SetOperations, StepOperations, ToggleBeside, Scroll,
                                GoToScene, StepScene, StepSceneList, TypeSceneDigit, ToggleBlank, ToggleHidden, ToggleFrozen,
                                ToggleTheme, StepScale, ToggleOverlay, ToggleFullScreen, RequestCapture, Quit>;
// clang-format on

void apply_action(State& state, const RequestAction& action);
void apply_action(State& state, const ViewAction& action);

/// Whether the state measures live. If it does not, a toast says so.
bool require_live(State& state);

/// An index moved along, but kept below `count`.
inline size_t step_index(size_t index, int by, size_t count) {
  return std::clamp<ptrdiff_t>(static_cast<ptrdiff_t>(index) + by, 0, static_cast<ptrdiff_t>(count) - 1);
}

template <class Enum>
Enum get_next_enumerator(Enum value, Enum last) {
  return value == last ? Enum{} : static_cast<Enum>(std::to_underlying(value) + 1);
}

}  // namespace action

using Action = std::variant<action::RequestAction, action::ViewAction, action::ExplainAction>;

/// The only way in which the request changes, other than going back after a rejection.
inline void dispatch(State& state, const Action& action) {
  const MeasurementRequest before = state.request;
  std::visit([&](const auto& typed) { action::apply_action(state, typed); }, action);
  state.request.generation = before.generation;
  if (state.request == before) return;
  ++state.request.generation;
  state.is_frozen = false;
}

}  // namespace gpuworth
