#include "app/session/explain_state.h"

#include <cmath>

#include "app/session/actions.h"
#include "core/trace/method_trace.h"
#include "core/trace/request_cost.h"

namespace gpuworth {
namespace {

constexpr Seconds trace_step_duration{0.6};

/// The id of the method that would be traced for `id`, or nothing.
std::string find_traced_id(const State& state, const std::string& id) {
  const auto method = find_traceable_method(*state.registry, *state.snapshot->displayed.problem.shape.operation, id);
  if (method) return (*method)->id;
  // A replay has the trace of a user's kernel without its file.
  const bool is_recorded = state.recording && std::ranges::contains(state.recording->traces, id, &MethodTrace::method);
  return is_recorded ? id : "";
}

/// The rows that have distinct traces, or else the traceable backend's naive and tuned methods.
std::vector<std::string> find_default_explained_methods(const State& state) {
  for (const bool accepts_counterparts : {false, true}) {
    std::vector<std::string> ids;
    std::vector<std::string> traced_ids{""};
    for (const MethodConfig& row : state.snapshot->rows) {
      const std::string traced_id = find_traced_id(state, row.method);
      if (std::ranges::contains(traced_ids, traced_id) || (traced_id != row.method && !accepts_counterparts)) continue;
      ids.push_back(row.method);
      traced_ids.push_back(traced_id);
    }
    if (ids.size() >= 2) return ids;
  }
  std::vector<std::string> ids;
  for (const MethodDescriptor* method :
       state.registry->get_methods(*state.snapshot->displayed.problem.shape.operation)) {
    if (method->role != MethodRole::step && find_traced_id(state, method->id) == method->id) ids.push_back(method->id);
  }
  return ids;
}

/// The bytes that a request moves and does not use, and its bank conflicts.
std::pair<size_t, size_t> measure_waste(const KernelTrace& trace, const TraceStep& step) {
  if (step.kind == StepKind::barrier) return {};
  const RequestCost cost = compute_request_cost(trace.arrays.at(step.array).space, step.offsets, step.access_bytes);
  return {cost.get_moved_bytes() - cost.used_bytes, cost.bank_conflict_count};
}

class ExplainReducer {
 public:
  explicit ExplainReducer(State& state) : state_(state), explain_(state.explain) {}

  void operator()(const action::TogglePlayback& /*toggle*/) {
    seek_step(explain_.get_step(state_.now), !explain_.is_playing);
  }
  void operator()(const action::SeekTrace& seek) { seek_step(seek.step, false); }
  void operator()(const action::StepTrace& step) {
    seek_step(action::step_index(explain_.get_step(state_.now), step.by, explain_.get_step_count()), false);
  }
  void operator()(const action::ExplainMethod& method) { state_.request.selected = {method.id}; }
  void operator()(const action::TogglePinnedMethod& /*toggle*/) {
    if (state_.beside || explain_.panes.empty()) return state_.beside.reset();
    state_.beside = MethodConfig{explain_.panes.back().method};
  }

 private:
  void seek_step(size_t step, bool is_playing) {
    explain_.start_step = std::min(step, explain_.get_step_count() - 1);
    explain_.start_time = state_.now;
    explain_.is_playing = is_playing;
  }

  State& state_;
  ExplainState& explain_;
};

bool is_at_hazard(const KernelTrace& trace, const TraceStep& step, const Hazard& hazard) {
  if (step.kind != hazard.accesses.front()) return false;
  if (step.kind != StepKind::barrier && trace.arrays[step.array].name != hazard.array) return false;
  // Line numbers repeat in each header and each generated pass.
  const SourceSite& site = trace.sites[step.site];
  return site.line == hazard.lines.front() && site.file == (hazard.files.empty() ? "" : hazard.files.front()) &&
         (hazard.generated_lines.empty() || site.text.ends_with(hazard.generated_lines.front()));
}

}  // namespace

size_t ExplainState::get_step_count() const {
  size_t count = 1;
  for (const ExplainPane& pane : panes) count = std::max(count, pane.trace ? pane.trace->kernel.steps.size() : 0);
  return count;
}

size_t ExplainState::get_step(Seconds now) const {
  const auto played_count = is_playing ? static_cast<size_t>((now - start_time) / trace_step_duration) : 0;
  return (start_step + played_count) % get_step_count();
}

float ExplainState::get_step_phase(Seconds now) const {
  return is_playing ? static_cast<float>(std::fmod((now - start_time) / trace_step_duration, 1.0)) : 0;
}

size_t ExplainState::find_worst_step() const {
  std::pair<size_t, size_t> max_waste;
  size_t worst_step = 0;
  for (size_t index = 0; index < get_step_count(); ++index) {
    for (const ExplainPane& pane : panes) {
      if (!pane.trace || index >= pane.trace->kernel.steps.size()) continue;
      const KernelTrace& trace = pane.trace->kernel;
      if (!trace.hazards.empty() && is_at_hazard(trace, trace.steps[index], trace.hazards.front())) return index;
      const auto waste = measure_waste(trace, trace.steps[index]);
      if (waste <= max_waste) continue;
      max_waste = waste;
      worst_step = index;
    }
  }
  return worst_step;
}

std::vector<std::string> select_explained_methods(const State& state) {
  const std::vector<std::string> defaults = find_default_explained_methods(state);
  std::string right = state.request.selected.method;
  if (right == auto_method && !defaults.empty()) right = defaults.back();
  if (!state.beside && defaults.empty()) return {right};
  const std::string left = state.beside ? state.beside->method : defaults.front();
  const auto has_same_trace = [&](const std::string& one, const std::string& other) {
    return one == other ||
           (!find_traced_id(state, one).empty() && find_traced_id(state, one) == find_traced_id(state, other));
  };
  if (state.beside ? left != right : !has_same_trace(left, right)) return {left, right};
  if (defaults.empty()) return {right};
  const std::string& other = has_same_trace(right, defaults.back()) ? defaults.front() : defaults.back();
  return has_same_trace(right, other) ? std::vector{right} : std::vector{right, other};
}

void action::apply_action(State& state, const ExplainAction& action) {
  if (state.request.page == Page::explain) std::visit(ExplainReducer(state), action);
}

}  // namespace gpuworth
