#include "core/worker/worker_pool.h"

#include <utility>

#include "core/worker/worker_process.h"
#include "core/worker/worker_server.h"

namespace gpuworth {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};
/// A cancelled worker gets this long to finish, which saves opening its device again.
constexpr Milliseconds cancellation_grace_period{100};
constexpr Seconds probe_timeout{20};
/// For loading, compiling, verifying and saving.
constexpr Seconds other_stage_timeout{600};
/// Added to a run's timeout, for a driver that compiles at the first launch.
constexpr Seconds run_grace_period{1};

/// A user's kernel is compiled while it is prepared, and its source can make the compiler hang.
constexpr Seconds min_user_kernel_preparation_timeout{60};
/// A plugin's kernel is traced, which runs its C++ code, while it is prepared.
constexpr Seconds min_plugin_preparation_timeout{30};
/// A plugin's loop runs on one core during verification, so it gets a multiple of a short run timeout.
constexpr int plugin_loop_timeout_factor = 5;
constexpr Seconds max_extended_plugin_loop_timeout{10};

bool runs_plugin_code(const Request& request) {
  return std::visit(
      [](const auto& typed) {
        if constexpr (requires { typed.instance; })
          return typed.instance.inputs.problem.operation->plugin_file != nullptr;
        return false;
      },
      request);
}

bool has_user_kernel(const Request& request) {
  return std::visit(
      []<class Typed>(const Typed& typed) {
        if constexpr (requires { typed.instance; }) return typed.instance.user_kernel.has_value();
        return std::is_same_v<Typed, CompileKernelRequest>;
      },
      request);
}

std::string_view describe_stage(Stage stage, bool is_plugin) {
  return is_plugin && stage == Stage::checking ? "running the plugin's loop to check the result" : name_of(stage);
}

std::vector<std::string> make_worker_arguments(const BackendRegistry& registry) {
  std::vector<std::string> arguments{std::string(worker_argument)};
  for (const OperationDescriptor* operation : registry.get_operations()) {
    const PluginFile* file = operation->plugin_file;
    if (file != nullptr && file->library_path != arguments.back()) arguments.push_back(file->library_path);
  }
  return arguments;
}

}  // namespace

Milliseconds get_stage_timeout(const Request& request, Stage stage, Milliseconds run_timeout) {
  if (stage == Stage::running) return run_timeout + run_grace_period;
  if (stage == Stage::preparing && has_user_kernel(request))
    return std::max<Milliseconds>(run_timeout, min_user_kernel_preparation_timeout);
  const bool is_plugin = runs_plugin_code(request);
  if (is_plugin && stage == Stage::preparing)
    return std::max<Milliseconds>(run_timeout, min_plugin_preparation_timeout);
  if (is_plugin && stage == Stage::checking) {
    const auto extended =
        std::min<Milliseconds>(run_timeout * plugin_loop_timeout_factor, max_extended_plugin_loop_timeout);
    return std::max(run_timeout, extended) + run_grace_period;
  }
  return stage == Stage::probing ? probe_timeout : other_stage_timeout;
}

WorkerPool::WorkerPool(const BackendRegistry& registry, bool runs_in_process, CancellationCheck is_cancelled,
                       StageListener on_stage)
    : registry_(registry),
      runs_in_process_(runs_in_process),
      is_cancelled_(is_cancelled ? std::move(is_cancelled) : [] { return false; }),
      on_stage_(on_stage ? std::move(on_stage) : [](Stage) {}) {}

WorkerPool::~WorkerPool() = default;

void WorkerPool::notify(const std::string& worker_name, const Request& request) {
  const auto slot = slots_.find(worker_name);
  if (slot == slots_.end() || (!slot->second.process && !slot->second.in_process_server)) return;
  try {
    exchange(worker_name, request, {});
  } catch (const MethodError&) {
    return;
  }
}

std::vector<std::string> WorkerPool::get_worker_names() const {
  std::vector<std::string> names;
  names.reserve(slots_.size());
  for (const auto& [name, slot] : slots_) names.push_back(name);
  return names;
}

void WorkerPool::stop(const std::string& worker_name) { slots_.erase(worker_name); }

void WorkerPool::stop_all() { slots_.clear(); }

void WorkerPool::throw_if_cancelled() const {
  if (is_cancelled_()) throw Cancelled();
}

Response WorkerPool::exchange(const std::string& worker_name, const Request& request, Milliseconds run_timeout) {
  throw_if_cancelled();
  auto& [process, server] = slots_[worker_name];
  if (runs_in_process_ && !server) server = std::make_unique<WorkerServer>(registry_, on_stage_);
  if (!runs_in_process_ && !process) process = std::make_unique<WorkerProcess>(make_worker_arguments(registry_));

  Response response = server ? server->respond(request) : wait_for_reply(process, request, run_timeout);
  const auto* failure = std::get_if<Failure>(&response);
  if (failure == nullptr) return response;
  if (failure->is_input_error) throw InputError("{}", failure->message);
  // CUDA, for one, stays broken after a fault. A source that does not compile harms nothing.
  if (failure->status == Status::failed && !std::holds_alternative<CompileKernelRequest>(request)) process.reset();
  throw MethodError(failure->status, "{}", failure->message);
}

Response WorkerPool::wait_for_reply(std::unique_ptr<WorkerProcess>& process, const Request& request,
                                    Milliseconds run_timeout) {
  Stage stage = std::holds_alternative<ListDevicesRequest>(request) ? Stage::probing : Stage::preparing;
  if (stage == Stage::probing) on_stage_(stage);
  const bool is_plugin = runs_plugin_code(request);
  auto stage_start = Clock::now();
  std::optional<Clock::time_point> cancellation_time;
  process->get_channel().send(encode_request(request));
  while (true) {
    if (process->get_channel().wait(poll_interval)) {
      const auto bytes = process->get_channel().receive();
      if (!bytes) {
        const std::string cause = std::exchange(process, nullptr)->wait_for_exit_cause();
        throw_if_cancelled();  // SIGHUP or SIGTERM to the process group ends the worker too, which is no crash.
        return Failure{Status::failed, false,
                       fmt::format("crashed while {}: {}", describe_stage(stage, is_plugin), cause)};
      }
      Response response = decode_response(*bytes, registry_.get_operations());
      if (!std::holds_alternative<Stage>(response)) return response;
      stage = std::get<Stage>(response);
      stage_start = Clock::now();
      on_stage_(stage);
    }
    // Saving is let finish, so that no temporary file is left behind.
    if (!cancellation_time && stage != Stage::saving && is_cancelled_()) cancellation_time = Clock::now();
    if (cancellation_time && Clock::now() - *cancellation_time > cancellation_grace_period) {
      process.reset();
      throw Cancelled();
    }
    if (const Milliseconds elapsed = Clock::now() - stage_start;
        elapsed > get_stage_timeout(request, stage, run_timeout)) {
      process.reset();
      return Failure{Status::timeout, false,
                     fmt::format("stopped: still {} after {}", describe_stage(stage, is_plugin), format_time(elapsed))};
    }
  }
}

}  // namespace gpuworth
