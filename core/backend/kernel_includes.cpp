#include "core/backend/kernel_includes.h"

#include <algorithm>
#include <optional>
#include <sstream>

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/units.h"
#include "core/io/matrix/text_file.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr size_t max_kernel_file_bytes = mebibyte;
constexpr size_t max_included_bytes = 4 * mebibyte;
constexpr size_t max_include_count = 256;

/// The word after the '#' of a preprocessor line, and the word after that. Both are empty for any other line.
std::pair<std::string, std::string> parse_directive_words(const std::string& line) {
  const size_t hash_index = line.find_first_not_of(" \t");
  if (hash_index == std::string::npos || line[hash_index] != '#') return {};
  std::string words = line.substr(hash_index + 1);
  std::ranges::replace_if(words, [](char letter) { return std::string_view("\"<:").contains(letter); }, ' ');
  std::pair<std::string, std::string> directive;
  std::istringstream(words) >> directive.first >> directive.second;
  return directive;
}

class IncludeExpander {
 public:
  explicit IncludeExpander(const fs::path& kernel_path) : directory_(kernel_path.parent_path()) {}

  /// `name` is relative to `directory_`, or empty for the kernel's own file.
  void append_file(const fs::path& path, const std::string& name, const std::string& source, size_t kernel_line) {
    std::error_code ignored;
    open_files_.push_back(fs::weakly_canonical(path, ignored));
    const std::string code = blank_comments(source);
    // Only the kernel's own file keeps its comments, so that only it can have the launch directive.
    std::istringstream lines(name.empty() ? source : code);
    std::istringstream code_lines(code);
    SourceLocation location{name, 0, kernel_line};
    for (std::string line, code_line; std::getline(lines, line) && std::getline(code_lines, code_line);) {
      ++location.line;
      if (name.empty()) location.kernel_line = location.line;
      const auto [directive, argument] = parse_directive_words(code_line);
      if (directive == "include" && append_include(line, code_line, location)) continue;
      if (directive == "pragma" && argument == "once") line = "#define " + get_once_macro(open_files_.back());
      // GLSL has #include only through these extensions, which the driver may lack.
      if (directive == "extension" &&
          (argument == "GL_GOOGLE_include_directive" || argument == "GL_ARB_shading_language_include"))
        line.replace(code_line.find('#'), code_line.find_last_not_of(" \t\r") + 1 - code_line.find('#'), "");
      append_line(line, location);
    }
    open_files_.pop_back();
  }

  ExpandedSource take_result() && { return std::move(result_); }

 private:
  void append_line(std::string_view line, const SourceLocation& location) {
    if (result_.map.locate_line(++line_count_) != location) result_.map.spans.push_back({line_count_, location});
    result_.text.append(line).push_back('\n');
  }

  static std::string get_once_macro(const fs::path& canonical_path) {
    return fmt::format("GPUWORTH_INCLUDED_{:X}", fs::hash_value(canonical_path));
  }

  /// Returns false if the line is left to the compiler: a macro, or a <header> that is not beside the file.
  bool append_include(const std::string& line, const std::string& code_line, const SourceLocation& location) {
    const size_t open_index = code_line.find_first_of("\"<");
    if (open_index == std::string::npos) return false;
    const bool is_quoted = code_line[open_index] == '"';
    const size_t close_index = code_line.find(is_quoted ? '"' : '>', open_index + 1);
    if (close_index == std::string::npos) return false;
    const std::string written_name = code_line.substr(open_index + 1, close_index - open_index - 1);
    const fs::path name = fs::path(location.file).parent_path() / written_name;
    if (std::error_code ignored; !is_quoted && !fs::exists(directory_ / name, ignored)) return false;

    // The text around the directive may close or open a comment.
    append_line(line.substr(0, code_line.find('#')), location);
    if (const auto error = append_header(name, location))
      append_line(fmt::format("#error cannot include \"{}\": {}", written_name, *error), location);
    append_line(line.substr(close_index + 1), location);
    return true;
  }

  /// Returns the cause if it fails.
  std::optional<std::string> append_header(const fs::path& name, const SourceLocation& location) {
    if (++include_count_ > max_include_count) return fmt::format("over {} includes", max_include_count);
    const std::string path = directory_ / name;
    if (!std::ranges::contains(result_.included_paths, path)) result_.included_paths.push_back(path);
    std::error_code ignored;
    const fs::path canonical_path = fs::weakly_canonical(path, ignored);
    // In a cycle, the file's include guard would skip it.
    if (std::ranges::contains(open_files_, canonical_path) || fs::file_size(path, ignored) == 0) return std::nullopt;
    std::string source;
    try {
      source = read_kernel_source(path);
    } catch (const InputError& error) {
      const std::string message = error.what();
      return message.starts_with(path + ": ") ? message.substr(path.size() + 2) : message;
    }
    included_bytes_ += source.size();
    if (included_bytes_ > max_included_bytes)
      return fmt::format("over {} MiB of includes", max_included_bytes / mebibyte);
    append_line("#ifndef " + get_once_macro(canonical_path), location);
    append_file(path, name, source, location.kernel_line);
    append_line("#endif", location);
    return std::nullopt;
  }

  fs::path directory_;
  ExpandedSource result_;
  std::vector<fs::path> open_files_;
  size_t line_count_ = 0;
  size_t include_count_ = 0;
  size_t included_bytes_ = 0;
};

}  // namespace

std::string read_kernel_source(const std::string& path) {
  const InputFile file(path);
  if (file.size() > max_kernel_file_bytes)
    throw InputError("{}: at {}, too large for a kernel", path, format_bytes(file.size()));
  const std::string source = file.head(file.size());
  if (source.contains('\0')) throw InputError("{}: not text in UTF-8", path);
  // No compiler takes a byte-order mark after our preamble.
  return source.starts_with(byte_order_mark) ? source.substr(byte_order_mark.size()) : source;
}

ExpandedSource expand_includes(const std::string& path, const std::string& source) {
  IncludeExpander expander(path);
  expander.append_file(path, "", source, 0);
  return std::move(expander).take_result();
}

std::string blank_comments(std::string text) {
  for (size_t start = text.find_first_of("/\""); start != std::string::npos;) {
    size_t end = start + 1;
    const bool is_block = text.compare(start, 2, "/*") == 0;
    if (text[start] == '"') {
      while (end < text.size() && text[end] != '"' && text[end] != '\n') end += text[end] == '\\' ? 2 : 1;
      ++end;
    } else if (is_block || text.compare(start, 2, "//") == 0) {
      const size_t close = text.find(is_block ? "*/" : "\n", start + 2);
      end = close == std::string::npos ? text.size() : close + (is_block ? 2 : 0);
      for (size_t index = start; index < end; ++index) text[index] = text[index] == '\n' ? '\n' : ' ';
    }
    start = text.find_first_of("/\"", end);
  }
  return text;
}

}  // namespace gpuworth
