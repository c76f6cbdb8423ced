#include "app/video/ffmpeg.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <linux/memfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <fstream>
#include <iterator>
#include <sstream>
#include <utility>

#include "core/base/error.h"
#include "core/base/subprocess.h"
#include "core/base/units.h"

namespace gpuworth {
namespace {

std::string find_ffmpeg() {
  if (std::string path = find_program("ffmpeg"); !path.empty()) return path;
  throw std::runtime_error(
      "a video needs the ffmpeg program, which is not on the PATH: install ffmpeg, or render to a directory");
}

std::vector<std::string> read_log_lines(const Descriptor& log) {
  std::ifstream stream(fmt::format("/proc/self/fd/{}", log.get()));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// ffmpeg exits with 0 if the error comes when it closes its output.
bool reports_write_error(const std::string& line) {
  return std::ranges::any_of(std::array{ENOSPC, EDQUOT, EFBIG, EIO},
                             [&](int code) { return line.contains(std::generic_category().message(code)); });
}

}  // namespace

void Ffmpeg::require_installed() { find_ffmpeg(); }

Ffmpeg::Ffmpeg(const std::filesystem::path& directory, const std::string& options)
    : log_(create_anonymous_file("ffmpeg-log")) {
  std::vector<std::string> arguments{find_ffmpeg(), "-nostdin", "-xerror", "-loglevel", "error"};
  std::istringstream stream(options);
  arguments.insert(arguments.end(), std::istream_iterator<std::string>(stream), {});

  std::array<int, 2> ends{};
  if (log_.get() < 0 || pipe2(ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot start ffmpeg");
  const Descriptor theirs(ends[0]);
  input_ = Descriptor(ends[1]);
  fcntl(input_.get(), F_SETPIPE_SZ, mebibyte);

  const std::vector<Redirection> redirections{
      {theirs.get(), STDIN_FILENO}, {log_.get(), STDERR_FILENO}, {STDERR_FILENO, STDOUT_FILENO}};
  // Its own process group is out of Ctrl-C's reach, so that a live recording can still be finished.
  pid_ = spawn_process({.executable_path = arguments.front(),
                        .arguments = arguments,
                        .redirections = redirections,
                        .working_directory = directory,
                        .starts_process_group = true},
                       "cannot start ffmpeg");
}

Ffmpeg::~Ffmpeg() {
  if (pid_ == 0) return;
  kill(pid_, SIGKILL);
  wait_for_exit(pid_);
}

void Ffmpeg::write(std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(input_.get(), bytes.data(), bytes.size());
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) {
      finish();
      throw std::runtime_error("ffmpeg failed: it stopped reading before the last frame");
    }
    bytes = bytes.subspan(count);
  }
}

void Ffmpeg::finish() {
  input_ = Descriptor();
  const ExitStatus ending = wait_for_exit(std::exchange(pid_, 0));
  const std::vector<std::string> lines = read_log_lines(log_);
  if (const auto write_error = std::ranges::find_if(lines, reports_write_error); write_error != lines.end())
    throw std::runtime_error("ffmpeg failed: " + *write_error);
  if (ending.is_success) return;
  // The first line may be an unrelated warning, and the last only a summary.
  constexpr size_t max_quoted_lines = 4;
  const auto last_lines = std::span(lines).last(std::min(lines.size(), max_quoted_lines));
  throw std::runtime_error(
      fmt::format("ffmpeg failed: {}{}{}", ending.cause, lines.empty() ? "" : ": ", fmt::join(last_lines, "; ")));
}

}  // namespace gpuworth
