#include "core/base/subprocess.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>
#include <sstream>
#include <system_error>

namespace gpuworth {
namespace {

/// Returns only on failure. It runs in the parent's memory, so it must not allocate.
void execute_in_child(const SpawnOptions& options, char* const* argv) {
  for (const auto [source, target] : options.redirections) {
    // dup2 leaves FD_CLOEXEC set if `source` equals `target`.
    if (dup2(source, target) < 0 || fcntl(target, F_SETFD, 0) != 0) return;
  }
  if (!options.working_directory.empty() && chdir(options.working_directory.c_str()) != 0) return;
  if (options.starts_process_group && setpgid(0, 0) != 0) return;
  execve(options.executable_path.c_str(), argv, options.environment != nullptr ? options.environment : environ);
}

/// Not posix_spawn, which Bionic lacks at Termux's API level; not fork, which would run the drivers' fork handlers.
[[gnu::noinline]] pid_t vfork_and_execute(const SpawnOptions& options, char* const* argv, volatile int& error) {
  const pid_t pid = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (pid == 0) {
    execute_in_child(options, argv);
    error = errno;
    _exit(127);
  }
  if (pid < 0) error = errno;
  return pid;
}

}  // namespace

std::string find_program(std::string_view name) {
  const char* search_path = std::getenv("PATH");
  std::istringstream directories(search_path != nullptr ? search_path : "");
  for (std::string directory; std::getline(directories, directory, ':');) {
    const std::filesystem::path path = std::filesystem::path(directory) / name;
    if (access(path.c_str(), X_OK) == 0) return std::filesystem::absolute(path);
  }
  return {};
}

pid_t spawn_process(const SpawnOptions& options, const char* error_context) {
  std::vector<char*> argv(options.arguments.size() + 1);
  for (size_t index = 0; index < options.arguments.size(); ++index)
    argv[index] = const_cast<char*>(options.arguments[index].c_str());
  volatile int error = 0;
  const pid_t pid = vfork_and_execute(options, argv.data(), error);
  if (error == 0) return pid;
  if (pid > 0) wait_for_exit(pid);
  throw std::system_error(error, std::generic_category(), error_context);
}

bool is_process_running(pid_t child) {
  siginfo_t info{};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid == 0;
}

ExitStatus wait_for_exit(pid_t child) {
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return {false, strsignal(WTERMSIG(status))};
  return {WEXITSTATUS(status) == 0, fmt::format("exit status {}", WEXITSTATUS(status))};
}

}  // namespace gpuworth
