#include "app/cli/terminal/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <ranges>
#include <system_error>

#include "core/base/control_characters.h"
#include "core/base/file.h"

namespace gpuworth {
namespace {

/// `timeout` signals a process and then its group, so a repeat within this interval is the same request.
constexpr int64_t duplicate_signal_interval_ms = 500;

std::atomic<int64_t> first_interrupt_ms = -1;

void handle_interrupt(int signal_number) {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  const int64_t now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
  int64_t first_ms = -1;
  if (first_interrupt_ms.compare_exchange_strong(first_ms, now_ms)) return;
  // A closing terminal sends SIGHUP from both the shell and the kernel.
  if (signal_number == SIGHUP || now_ms - first_ms < duplicate_signal_interval_ms) return;
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

constexpr const char* wipe_line = "\r\x1b[K";

}  // namespace

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
  }
}

void notice(std::string_view text) {
  std::string escaped = "gpuworth: ";
  for (const auto line : std::views::split(text, '\n'))
    escaped += escape_control_characters(std::string_view(line)) + '\n';
  std::fputs(escaped.c_str(), stderr);
}

void deliver(const std::string& path, std::string_view text) {
  if (path == "-") return print(text);
  if (!path.empty()) write_file(path, text);
}

void catch_interrupts() {
  struct sigaction action{};
  action.sa_handler = handle_interrupt;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  struct sigaction inherited{};
  sigaction(SIGHUP, nullptr, &inherited);
  if (inherited.sa_handler != SIG_IGN) sigaction(SIGHUP, &action, nullptr);  // nohup ignores it.
}

bool was_interrupted() { return first_interrupt_ms >= 0; }

ProgressBar::~ProgressBar() {
  if (shown_) std::fputs(wipe_line, stderr);
}

void ProgressBar::show(double done, std::string_view label) {
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr int width = 24;
  std::string bar;
  for (int cell = 0; cell < width; ++cell) bar += cell < done * width ? "█" : "░";
  std::fputs(fmt::format("{}{} {:3.0f}%  {:.48}", wipe_line, bar, 100 * done, escape_control_characters(label)).c_str(),
             stderr);
  shown_ = true;
}

}  // namespace gpuworth
