#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

namespace gpuworth {

/// The child gets `source` as its descriptor `target`.
struct Redirection {
  int source;
  int target;
};

struct SpawnOptions {
  std::string executable_path;
  std::vector<std::string> arguments;     ///< Starts with argv[0].
  std::vector<Redirection> redirections;  ///< Applied in order.
  std::string working_directory = {};     ///< Empty to inherit it.
  bool starts_process_group = false;
  char* const* environment = nullptr;  ///< Null to inherit it.
};

/// The absolute path of the program `name` on the PATH, or empty.
std::string find_program(std::string_view name);

/// Throws `std::system_error` with `error_context` if the program cannot be started.
pid_t spawn_process(const SpawnOptions& options, const char* error_context);

struct ExitStatus {
  bool is_success;
  std::string cause;  ///< Such as "Segmentation fault".
};

/// A child that has exited still needs `wait_for_exit`.
bool is_process_running(pid_t child);
ExitStatus wait_for_exit(pid_t child);

}  // namespace gpuworth
