#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace gpuworth {

struct CompilerOutput {
  bool is_success = false;
  std::string standard_output;
  std::string log;
};

/// The system's C++ compiler: $CXX, which may include options, or else `c++`.
class CompilerCommand {
 public:
  /// `is_cancelled` is polled while the compiler runs. Throws `InputError` if there is no such program.
  CompilerCommand(std::filesystem::path temporary_directory, std::function<bool()> is_cancelled);

  /// Throws `Cancelled`, or `InputError` after a timeout.
  [[nodiscard]] CompilerOutput run(const std::vector<std::string>& arguments) const;
  /// Differs for another compiler, other options or another processor.
  [[nodiscard]] std::string get_identity() const;

 private:
  std::vector<std::string> words_;
  std::filesystem::path temporary_directory_;
  std::function<bool()> is_cancelled_;
};

}  // namespace gpuworth
