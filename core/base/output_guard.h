#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace gpuworth {

/// Decides whether an output may replace an existing file; docs/files.md has the rules. Each check throws
/// `InputError`, which names `option`. `is_forced` lifts every rule except that a file must be writable.
class OutputGuard {
 public:
  OutputGuard(std::vector<std::string> input_paths, bool is_forced)
      : input_paths_(std::move(input_paths)), is_forced_(is_forced) {}

  void require_not_input(std::string_view option, const std::filesystem::path& path) const;
  /// `is_earlier_output` is called only if the file has content. `otherwise` says what the file is if it is not one.
  void require_replaceable(std::string_view option, const std::filesystem::path& path,
                           const std::function<bool()>& is_earlier_output, std::string_view otherwise) const;
  /// For a file that `render` replaces or deletes.
  void require_render_file_replaceable(const std::filesystem::path& path,
                                       const std::function<bool()>& is_render_output) const {
    require_replaceable("--out", path, is_render_output, "is not recognized as an earlier render's output");
  }

 private:
  std::vector<std::string> input_paths_;
  bool is_forced_;
};

}  // namespace gpuworth
