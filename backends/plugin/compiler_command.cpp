#include "backends/plugin/compiler_command.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <thread>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/subprocess.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

constexpr Seconds compiler_timeout{120};
constexpr std::chrono::milliseconds compiler_poll_interval{5};
/// Unfused arithmetic gives the loop the same rounding as the kernel.
constexpr std::array default_compiler_options{
    "-std=c++20",         "-O3",   "-march=native",      "-ffp-contract=off", "-fno-math-errno",
    "-fno-trapping-math", "-fPIC", "-fvisibility=hidden"};

}  // namespace

CompilerCommand::CompilerCommand(std::filesystem::path temporary_directory, std::function<bool()> is_cancelled)
    : temporary_directory_(std::move(temporary_directory)), is_cancelled_(std::move(is_cancelled)) {
  const char* variable = std::getenv("CXX");
  std::istringstream stream(variable != nullptr ? variable : "");
  words_.assign(std::istream_iterator<std::string>(stream), {});
  if (words_.empty()) words_ = {"c++"};
  const std::string program = words_.front().contains('/') ? words_.front() : find_program(words_.front());
  if (access(program.c_str(), X_OK) != 0)
    throw InputError("the C++ compiler '{}' was not found: install g++, or set CXX to a compiler", words_.front());
  words_.front() = program;
  // Before the user's options, which therefore take precedence.
  const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
  words_.insert(std::ranges::find_if(words_, is_option), default_compiler_options.begin(),
                default_compiler_options.end());
}

CompilerOutput CompilerCommand::run(const std::vector<std::string>& arguments) const {
  // The log is parsed, so it must be in English. A compiler that is killed leaves its files in TMPDIR.
  std::array<std::string, 2> overrides{"LC_ALL=C", "TMPDIR=" + temporary_directory_.string()};
  std::vector<char*> environment{overrides[0].data(), overrides[1].data()};
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view assignment = *variable;
    if (!assignment.starts_with("LC_ALL=") && !assignment.starts_with("TMPDIR=")) environment.push_back(*variable);
  }
  environment.push_back(nullptr);

  const Descriptor null_device(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor output_file = create_anonymous_file("compiler-output");
  const Descriptor log_file = create_anonymous_file("compiler-log");
  SpawnOptions options;
  options.executable_path = words_.front();
  options.arguments = words_;
  options.arguments.insert(options.arguments.end(), arguments.begin(), arguments.end());
  options.redirections = {
      {null_device.get(), STDIN_FILENO}, {output_file.get(), STDOUT_FILENO}, {log_file.get(), STDERR_FILENO}};
  options.starts_process_group = true;
  options.environment = environment.data();
  const pid_t pid = spawn_process(options, "cannot start the C++ compiler");

  const auto start = Clock::now();
  const auto has_timed_out = [&] { return Clock::now() - start > compiler_timeout; };
  while (is_process_running(pid) && !has_timed_out() && !is_cancelled_())
    std::this_thread::sleep_for(compiler_poll_interval);
  if (is_process_running(pid)) kill(-pid, SIGKILL);
  const ExitStatus status = wait_for_exit(pid);
  if (is_cancelled_()) throw Cancelled();
  if (!status.is_success && has_timed_out())
    throw InputError("the compiler did not finish in {}", format_time(compiler_timeout));

  const auto read_contents = [](const Descriptor& descriptor) {
    std::ostringstream contents;
    contents << std::ifstream(fmt::format("/proc/self/fd/{}", descriptor.get())).rdbuf();
    return std::move(contents).str();
  };
  CompilerOutput output{status.is_success, read_contents(output_file), read_contents(log_file)};
  if (!status.is_success && output.log.empty()) output.log = "the compiler failed: " + status.cause;
  return output;
}

std::string CompilerCommand::get_identity() const {
  // The predefined macros have the compiler's version, and what -march=native selects.
  return fmt::format("{}\n{}\n{}", fmt::join(words_, "\n"), stamp_of({words_.front()}),
                     run({"-x", "c++", "-E", "-dM", "/dev/null"}).standard_output);
}

}  // namespace gpuworth
