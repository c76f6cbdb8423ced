#include "app/session/actions.h"
#include "app/session/replay_session.h"
#include "app/session/size_steps.h"
#include "core/base/text.h"
#include "core/io/input_files.h"
#include "core/operations/problem_shape.h"

namespace gpuworth::action {
namespace {

class RequestReducer {
 public:
  explicit RequestReducer(State& state)
      : state_(state), snapshot_(*state.snapshot), request_(state.request), problem_(state.request.problem) {}

  void operator()(const SetOperation& set) {
    if (state_.recording) return show_recorded_set(*set.operation, 0);
    if (set.operation == problem_.operation && request_.methods.empty()) return;
    // Operations on matrices can go on with the same ones.
    Problem problem{.operation = set.operation};
    if (!set.operation->reads_images() && set.operation->element_types == problem_.operation->element_types &&
        problem_.files.size() <= get_max_file_count(*set.operation)) {
      problem.files = problem_.files;
      problem.type = problem_.type;
      problem.table_options = problem_.table_options;
    }
    change_problem(problem);
  }
  void operator()(const SetSize& set) {
    state_.overlay = Overlay::none;
    try {
      set_size(parse_size(*problem_.operation, set.size), set.batch);
    } catch (const InputError& error) {
      state_.show_toast(error.what(), true);
    }
  }
  void operator()(const StepSize& step) {
    if (state_.recording) return show_recorded_set(*problem_.operation, step.by);
    const std::vector<ProblemSize>& sizes = problem_.operation->size_steps;
    if (!sizes.empty()) set_size(sizes[step_index(find_size_step(state_), step.by, sizes.size())], problem_.batch);
  }
  void operator()(const StepBatch& step) {
    const OperationDescriptor& operation = *problem_.operation;
    if (!operation.supports_batch) {
      return state_.show_toast(fmt::format("{} takes one {}, so it has no batch.", operation.title,
                                           operation.reads_images() ? "picture" : "problem"),
                               false);
    }
    const size_t current = std::ranges::lower_bound(batch_steps, problem_.batch) - batch_steps.begin();
    const bool takes_size_from_files = !problem_.files.empty() && snapshot_.shows_problem(problem_);
    set_size(takes_size_from_files ? operation.get_size(snapshot_.displayed.problem.shape) : problem_.size,
             batch_steps.at(step_index(current, step.by, batch_steps.size())));
  }
  void operator()(const NextType& /*next*/) {
    const OperationDescriptor& operation = *problem_.operation;
    if (operation.reads_images())
      return state_.show_toast(fmt::format("{} works on pixels; f32 and u32 are for matrices.", operation.title),
                               false);
    if (!require_live(state_)) return;
    const std::vector<ElementType>& types = operation.element_types;
    const size_t current = std::ranges::find(types, get_element_type().value_or(types.front())) - types.begin();
    problem_.type = types[(current + 1) % types.size()];
    problem_.fill = Fill::standard;
  }
  void operator()(const OpenFiles& open) {
    state_.overlay = Overlay::none;
    if (open.paths.empty() || !require_live(state_)) return;
    const bool is_image = !is_matrix_file(open.paths.front());
    const bool keeps_operation =
        problem_.operation->reads_images() == is_image && get_max_file_count(*problem_.operation) > 0;
    change_problem(
        {.operation = keeps_operation ? problem_.operation : &state_.registry->get_default_operation(is_image),
         .files = open.paths});
    ++request_.file_open_count;
  }
  void operator()(const ApplyPreset& apply) {
    state_.overlay = Overlay::none;
    if (!require_live(state_)) return;
    change_problem(apply.preset->problems.front());
    request_.preset = apply.preset;
    request_.methods = apply.preset->methods;
    request_.selected = {std::string(auto_method)};
    request_.device_settings.options.gl_api = apply.preset->gl_api;
    request_.transfer = Transfer::automatic;
    request_.shows_all_methods = false;
    request_.runs_all_rows = true;
  }

  void operator()(const SelectRow& select) {
    if (state_.overlay == Overlay::presets) {
      const auto presets = state_.registry->get_presets();
      if (select.row < presets.size()) (*this)(ApplyPreset{&presets[select.row]});
      return;
    }
    if (select.row < snapshot_.rows.size()) request_.selected = snapshot_.rows[select.row];
    state_.scroll = 0;
  }
  void operator()(const StepRow& step) {
    if (state_.overlay == Overlay::presets) return;
    const std::vector<Result>& results = snapshot_.displayed.results;
    size_t row = state_.find_selected_row().value_or(0);
    for (size_t attempt = 0; attempt < results.size(); ++attempt) {
      row = (row + results.size() + step.by) % results.size();
      // A kernel that cannot run here can still be read.
      if (results[row].status != Status::unavailable || request_.page == Page::source || request_.page == Page::explain)
        return (*this)(SelectRow{row});
    }
  }
  void operator()(const ToggleRace& /*toggle*/) {
    if (request_.page == Page::live) {  // It runs only the method that it shows.
      request_.page = Page::race;
      request_.runs_all_rows = true;
    } else if (request_.page != Page::sweep) {
      request_.runs_all_rows = !request_.runs_all_rows;
    } else if (!snapshot_.sweep || !snapshot_.sweep->is_complete) {
      request_.is_sweep_running = !request_.is_sweep_running;
    } else if (require_live(state_)) {
      ++request_.sweep_restart_count;
    }
  }
  void operator()(const ToggleAllMethods& /*toggle*/) {
    if (require_live(state_)) request_.shows_all_methods = !request_.shows_all_methods;
  }
  void operator()(const SetTransfer& set) {
    if (require_live(state_)) request_.transfer = set.transfer;
  }
  void operator()(const NextTransfer& /*next*/) {
    if (!require_live(state_)) return;
    request_.transfer = get_next_enumerator(request_.transfer, Transfer::pipelined);
    state_.show_toast(fmt::format("Transfers: {}", name_of(request_.transfer)), false);
  }
  void operator()(const SetDevice& set) {
    if (!require_live(state_)) return;
    std::vector<std::string>& ids = request_.device_settings.device_ids;
    std::erase_if(ids, [&](const std::string& id) { return get_backend_name(id) == get_backend_name(set.id); });
    ids.push_back(set.id);
  }
  void operator()(const NextDevice& /*next*/) {
    const Result* result = state_.find_selected_result();
    if (result == nullptr || !require_live(state_)) return;
    const std::string_view backend = get_backend_name(result->device.id.empty() ? result->method : result->device.id);
    const auto list = snapshot_.device_lists.find(backend);
    if (list == snapshot_.device_lists.end() || list->second.devices.size() < 2)
      return state_.show_toast(fmt::format("There is no other {} device here.", backend), false);
    const std::vector<DeviceInfo>& devices = list->second.devices;
    const size_t current = std::ranges::find(devices, result->device.id, &DeviceInfo::id) - devices.begin();
    (*this)(SetDevice{devices[(current + 1) % devices.size()].id});
  }
  void operator()(const SetGlApi& set) {
    if (require_live(state_)) request_.device_settings.options.gl_api = set.api;
  }
  void operator()(const UpdateKernel& update) {
    UserKernel& kernel = *std::ranges::find(request_.kernels, update.id, &UserKernel::id);
    kernel.source = update.source;
    kernel.expanded = update.expanded;
  }

 private:
  /// The type in use, which files may have decided.
  [[nodiscard]] std::optional<ElementType> get_element_type() const {
    const bool is_decided_by_files = !problem_.type && !problem_.files.empty() && !problem_.operation->reads_images();
    const ElementType shown = snapshot_.displayed.problem.shape.type;
    return is_decided_by_files && std::ranges::contains(problem_.operation->element_types, shown) ? shown
                                                                                                  : problem_.type;
  }

  void set_size(const std::optional<ProblemSize>& size, size_t batch) {
    state_.overlay = Overlay::none;
    if (!require_live(state_)) return;
    problem_ = {.operation = problem_.operation,
                .size = size,
                .type = get_element_type(),
                .batch = batch,
                .seed = problem_.files.empty() ? problem_.seed : Problem{}.seed};
  }

  void change_problem(const Problem& problem) {
    problem_ = problem;
    if (request_.preset != nullptr && request_.preset->gl_api == GlApi::es)
      request_.device_settings.options.gl_api = GlApi::core;
    request_.preset = nullptr;
    request_.methods.clear();
    state_.beside.reset();
    if (state_.registry->find_method(*problem.operation, request_.selected.method) == nullptr)
      request_.selected = {std::string(auto_method)};
  }

  /// Moves among the recording's result sets of one operation.
  void show_recorded_set(const OperationDescriptor& operation, int by) {
    std::vector<size_t> indices;
    for (size_t index = 0; index < state_.recording->result_sets.size(); ++index) {
      if (state_.recording->result_sets[index].problem.shape.operation == &operation) indices.push_back(index);
    }
    if (indices.empty()) return state_.show_toast(fmt::format("This replay has no {}.", operation.name), false);
    const size_t current = (std::ranges::find(indices, state_.recorded_set_index) - indices.begin()) % indices.size();
    select_recorded_set(state_, indices[step_index(current, by, indices.size())]);
  }

  State& state_;
  const Snapshot& snapshot_;
  MeasurementRequest& request_;
  Problem& problem_;
};

}  // namespace

void apply_action(State& state, const RequestAction& action) {
  // A slide has no problem to change.
  if (!state.shows_slide() || std::holds_alternative<UpdateKernel>(action)) std::visit(RequestReducer(state), action);
}

bool require_live(State& state) {
  if (state.recording) state.show_toast("A replay shows only what was recorded.", false);
  return !state.recording;
}

}  // namespace gpuworth::action
