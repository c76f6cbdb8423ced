#include "core/worker/worker_process.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <system_error>
#include <thread>
#include <utility>

#include "core/base/subprocess.h"

namespace gpuworth {
namespace {

constexpr int worker_socket = 3;

/// The arguments that precede `worker_argument`.
std::vector<std::string> launch_prefix{"gpuworth"};

}  // namespace

const Channel& connect_to_parent() {
  prctl(PR_SET_NAME, "gpuworth-worker");
  std::signal(SIGINT, SIG_IGN);  // Ctrl-C reaches the whole process group; the parent decides what it means.
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);         // A crash is a result here, and dumping the arrays would stall it.
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // A worker ends without flushing what a plugin has printed.

  // Never destroyed, since a plugin may call exit() while the thread below is using it.
  static const Channel& channel = *new Channel(Descriptor(worker_socket));
  // The parent's end closes however the parent dies, and the main thread may be deep in a kernel.
  std::thread([] {
    channel.wait_for_hang_up();
    std::_Exit(0);
  }).detach();
  return channel;
}

void WorkerProcess::record_launch_prefix(size_t argument_count) {
  std::vector<std::string> command_line;
  std::ifstream file("/proc/self/cmdline");
  for (std::string argument; std::getline(file, argument, '\0');) command_line.push_back(argument);
  if (command_line.size() <= argument_count) return;
  command_line.resize(command_line.size() - argument_count + 1);
  launch_prefix = std::move(command_line);
}

WorkerProcess::WorkerProcess(const std::vector<std::string>& arguments) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  }
  channel_ = Channel(Descriptor(ends[0]));
  const Descriptor theirs(ends[1]);

  // Drivers print, and standard output may be carrying JSON.
  SpawnOptions options{
      "/proc/self/exe", launch_prefix, {{theirs.get(), worker_socket}, {STDERR_FILENO, STDOUT_FILENO}}};
  options.arguments.insert(options.arguments.end(), arguments.begin(), arguments.end());
  pid_ = spawn_process(options, "cannot start a worker");
}

WorkerProcess::~WorkerProcess() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for_exit(pid_);
}

std::string WorkerProcess::wait_for_exit_cause() { return wait_for_exit(std::exchange(pid_, 0)).cause; }

}  // namespace gpuworth
