#include "app/cli/app.h"

#include <csignal>
#include <system_error>

#include "app/cli/command_line.h"
#include "app/cli/commands/reporting.h"
#include "app/cli/terminal/terminal.h"
#include "backends/plugin/plugin_module.h"
#include "backends/plugin/plugin_process.h"
#include "core/worker/worker_process.h"
#include "core/worker/worker_server.h"

namespace gpuworth {
namespace {

ExitCode run_command_line(int argc, char** argv, const BackendRegistry& registry) {
  try {
    const std::optional<Invocation> invocation = parse_command_line(argc, argv, registry);
    return invocation ? invocation->command(invocation->options) : ExitCode::success;
  } catch (const InputError& error) {
    notice(error.what());
    return ExitCode::bad_input;
  } catch (const MethodError& error) {
    notice(error.what());
    return get_exit_code(error.status());
  } catch (const Cancelled&) {
    return ExitCode::interrupted;
  } catch (const std::system_error& error) {
    notice(error.what());
    return was_interrupted() ? ExitCode::interrupted
                             : ExitCode::failure;  // After a hangup, printing to the terminal fails.
  } catch (const std::exception& error) {
    notice(error.what());
    return ExitCode::failure;
  }
}

[[noreturn]] void run_worker_with_plugins(BackendRegistry registry, std::span<char*> library_paths) {
  std::list<PluginModule> plugins;
  try {
    for (const char* path : library_paths) plugins.emplace_back(path).register_operations(registry);
  } catch (const std::exception& error) {
    notice(fmt::format("a worker cannot load a plugin: {}", error.what()));
    std::_Exit(EXIT_FAILURE);
  }
  run_worker_process(registry);
}

}  // namespace

int run_app(int argc, char** argv, const BackendRegistry& registry) {
  // Both would kill us in the middle of a write; ignored, they make it fail with a reason.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (argc >= 2 && argv[1] == worker_argument) run_worker_with_plugins(registry, {argv + 2, argv + argc});
  if (argc == 3 && argv[1] == plugin_query_argument) run_plugin_query_process(registry, argv[2]);
  WorkerProcess::record_launch_prefix(argc);
  catch_interrupts();
  return static_cast<int>(run_command_line(argc, argv, registry));
}

}  // namespace gpuworth
