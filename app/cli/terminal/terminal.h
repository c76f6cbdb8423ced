#pragma once

#include <string>
#include <string_view>

namespace gpuworth {

/// To standard output. Throws if it cannot be written.
void print(std::string_view text);
/// One message on standard error, with its control characters escaped, except for line breaks.
void notice(std::string_view text);
/// To the file, or to standard output for "-".
void deliver(const std::string& path, std::string_view text);

/// From now on, SIGINT, SIGTERM and SIGHUP only set a flag, so that commands can save what they have. A later SIGINT or
/// SIGTERM ends the program at once.
void catch_interrupts();
bool was_interrupted();

/// A bar on standard error, if that is a terminal. It is wiped when it goes.
class ProgressBar {
 public:
  ProgressBar() = default;
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double done, std::string_view label);

 private:
  bool shown_ = false;
};

}  // namespace gpuworth
