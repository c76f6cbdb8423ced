#include "core/base/output_guard.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/output_path.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void throw_replacement_error(std::string_view option, const fs::path& path, std::string_view cause) {
  throw InputError("{} would replace {}, which {}; give another path, or --force to replace it", option, path.string(),
                   cause);
}

}  // namespace

void OutputGuard::require_not_input(std::string_view option, const fs::path& path) const {
  if (is_forced_) return;
  for (const std::string& input_path : input_paths_) {
    // Compares inodes, which covers symlinks, hard links and other spellings.
    if (std::error_code ignored; fs::equivalent(path, input_path, ignored))
      throw_replacement_error(option, path, "is the input " + input_path);
  }
}

void OutputGuard::require_replaceable(std::string_view option, const fs::path& path,
                                      const std::function<bool()>& is_earlier_output,
                                      std::string_view otherwise) const {
  require_writable(path);
  require_not_input(option, path);
  if (!is_forced_ && has_content(path) && !is_earlier_output()) throw_replacement_error(option, path, otherwise);
}

}  // namespace gpuworth
