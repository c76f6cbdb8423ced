#include "core/trace/simulator.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "core/backend/compiler_log.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/subprocess.h"
#include "core/base/system.h"
#include "core/base/units.h"
#include "core/trace/trace_json.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view simulator_program_name = "oclgrind-kernel";
constexpr std::string_view simulator_plugin_name = "gpuworth-tracer.so";
/// `SimulationRequest::max_instruction_count` normally ends a simulation long before this.
constexpr Seconds simulation_timeout{60};
constexpr std::chrono::milliseconds simulation_poll_interval{4};
/// Unoptimized code runs up to this many times as many instructions.
constexpr size_t unoptimized_instruction_factor = 10;

/// In the build directory, or where it is installed. Empty if it was not built.
fs::path find_simulator_plugin() {
  std::error_code ignored;
  const fs::path program_directory = fs::path(system::find_executable_path()).parent_path();
  for (const fs::path& directory : {program_directory, program_directory.parent_path() / "lib/gpuworth"}) {
    if (fs::exists(directory / simulator_plugin_name, ignored)) return directory / simulator_plugin_name;
  }
  return {};
}

Descriptor create_memory_file(std::span<const uint8_t> contents) {
  const Descriptor created = create_anonymous_file("gpuworth-simulation");
  // Above the descriptors that the child gets, so that one redirection cannot replace another's source.
  Descriptor file(fcntl(created.get(), F_DUPFD_CLOEXEC, simulation_result_descriptor + 1));
  if (file.get() < 0 || pwrite(file.get(), contents.data(), contents.size(), 0) != std::ssize(contents))
    throw MethodError(Status::failed, "cannot pass data to Oclgrind: {}", std::generic_category().message(errno));
  return file;
}

pid_t spawn_simulator(const Descriptor& request_file, const Descriptor& result_file) {
  // The user's own Oclgrind settings, such as OCLGRIND_QUICK, would change the counts.
  std::string plugin_variable = "OCLGRIND_PLUGINS=" + find_simulator_plugin().string();
  std::vector<char*> environment{plugin_variable.data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    if (!std::string_view(*variable).starts_with("OCLGRIND_")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  const std::string program = find_program(simulator_program_name);
  const Descriptor null_device(open("/dev/null", O_WRONLY | O_CLOEXEC));
  const SpawnOptions options{.executable_path = program,
                             .arguments = {program, "/dev/null"},  // The plugin replaces the simulation file.
                             .redirections = {{null_device.get(), STDOUT_FILENO},
                                              {null_device.get(), STDERR_FILENO},
                                              {request_file.get(), STDIN_FILENO},
                                              {result_file.get(), simulation_result_descriptor}},
                             .environment = environment.data()};
  try {
    return spawn_process(options, "cannot start Oclgrind");
  } catch (const std::system_error& error) {
    throw MethodError(Status::failed, "{}", error.what());
  }
}

void wait_for_simulator(pid_t pid, const SimulationCancellation& is_cancelled) {
  const auto start = Clock::now();
  const auto has_timed_out = [&] { return Clock::now() - start > simulation_timeout; };
  while (is_process_running(pid) && !has_timed_out() && !(is_cancelled && is_cancelled()))
    std::this_thread::sleep_for(simulation_poll_interval);
  kill(pid, SIGKILL);
  const ExitStatus status = wait_for_exit(pid);
  if (is_cancelled && is_cancelled()) throw Cancelled();
  if (status.is_success) return;
  if (has_timed_out())
    throw MethodError(Status::timeout, "Oclgrind did not finish in {}", format_time(simulation_timeout));
  throw MethodError(Status::failed, "Oclgrind failed: {}", status.cause);
}

/// Oclgrind's compiler ignores #line in its messages, and so counts the preamble's lines too.
std::string renumber_simulator_error(std::string_view log, const RecordedLaunch& launch) {
  const size_t preamble_line_count = std::ranges::count(launch.source.preamble, '\n') + 2;
  std::string text;
  for (const auto& [line, message] : parse_diagnostics(normalize_compiler_log(log))) {
    if (!text.empty()) text += '\n';
    text += line > preamble_line_count ? fmt::format("line {}: {}", line - preamble_line_count, message) : message;
  }
  return text;
}

std::vector<KernelTrace> run_simulator(const SimulationRequest& request, const SimulationCancellation& is_cancelled) {
  const Descriptor result_file = create_memory_file({});
  wait_for_simulator(spawn_simulator(create_memory_file(nlohmann::json::to_cbor(request)), result_file), is_cancelled);
  // Not uint8_t, for which nlohmann-json 3.11.2 needs a std::char_traits that libc++ lacks.
  std::vector<char> bytes(lseek(result_file.get(), 0, SEEK_END));
  const bool is_read = pread(result_file.get(), bytes.data(), bytes.size(), 0) == std::ssize(bytes);
  const auto reply = nlohmann::json::from_cbor(bytes, true, false);
  if (!is_read || !reply.is_array() || reply.size() != request.recordings.size())
    throw MethodError(Status::failed, "Oclgrind returned no trace");
  auto traces = reply.get<std::vector<KernelTrace>>();
  for (size_t index = 0; index < traces.size(); ++index) {
    std::string& error = traces[index].error;
    if (!error.empty()) error = renumber_simulator_error(error, request.recordings[index].launches.at(0));
  }
  return traces;
}

}  // namespace

std::string get_simulator_unavailable_reason() {
  if (find_simulator_plugin().empty())
    return "this build has no tracer: install oclgrind, liboclgrind-dev and llvm-14-dev, and build again";
  return find_program(simulator_program_name).empty() ? "Oclgrind is missing: install the package oclgrind" : "";
}

std::vector<KernelTrace> simulate_launches(const SimulationRequest& request,
                                           const SimulationCancellation& is_cancelled) {
  if (const std::string reason = get_simulator_unavailable_reason(); !reason.empty())
    throw MethodError(Status::unavailable, "{}", reason);
  std::vector<KernelTrace> traces = run_simulator(request, is_cancelled);

  // The optimizer merges source lines, speculates loads, and emits instructions that Oclgrind lacks. So the source as
  // written decides what is a hazard.
  for (size_t index = 0; index < traces.size(); ++index) {
    KernelTrace& trace = traces[index];
    if (trace.error.empty() ? trace.hazards.empty() : request.counts_requests) continue;
    const SimulationRequest unoptimized{
        {request.recordings[index]}, false, false, unoptimized_instruction_factor * request.max_instruction_count};
    KernelTrace confirmation = run_simulator(unoptimized, is_cancelled).front();
    if (!trace.error.empty()) {
      trace = std::move(confirmation);
    } else {
      if (!request.counts_requests) trace.is_complete = confirmation.is_complete;
      trace.hazards = std::move(confirmation.hazards);
    }
    // One hazard, or a kernel that cannot be simulated, settles a check.
    if (!request.counts_requests && (!trace.hazards.empty() || !trace.error.empty())) {
      traces.resize(index + 1);
      break;
    }
  }
  return traces;
}

}  // namespace gpuworth
