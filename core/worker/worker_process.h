#pragma once

#include <sys/types.h>

#include "core/worker/channel.h"

namespace gpuworth {

/// The first argument that makes this executable a worker. The paths of the plugins' libraries follow it.
constexpr std::string_view worker_argument = "--worker";

/// Call it once, in a `WorkerProcess`. The process then exits as soon as the parent's end of the channel closes.
const Channel& connect_to_parent();

/// This executable, started again as a worker. Destroying it kills the process.
class WorkerProcess {
 public:
  /// If the dynamic linker started this program, as it does in Termux, /proc/self/exe is the linker, and a worker needs
  /// the arguments that the linker consumed. `argument_count` is main's argc. Call this before any worker starts.
  static void record_launch_prefix(size_t argument_count);

  explicit WorkerProcess(const std::vector<std::string>& arguments);
  WorkerProcess(const WorkerProcess&) = delete;
  WorkerProcess& operator=(const WorkerProcess&) = delete;
  ~WorkerProcess();

  [[nodiscard]] const Channel& get_channel() const { return channel_; }
  /// Once the channel has closed.
  std::string wait_for_exit_cause();

 private:
  Channel channel_{Descriptor()};
  pid_t pid_ = 0;
};

}  // namespace gpuworth
