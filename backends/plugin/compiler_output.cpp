#include "backends/plugin/compiler_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace gpuworth {
namespace {

constexpr size_t max_cxx_error_count = 5;
constexpr size_t max_cxx_message_length = 300;
constexpr size_t max_unparsed_log_length = 2000;

struct CompilerError {
  size_t line;          ///< Of the error, or of the innermost instantiation in the source file. 0 if there is none.
  size_t include_line;  ///< Of the #include that leads to the error.
  std::string message;
};

/// The line number if `text` starts with a location in `source_path`, after any spaces; otherwise 0.
size_t parse_source_line(std::string_view text, const std::string& source_path) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (!text.starts_with(source_path + ':')) return 0;
  size_t number = 0;
  std::from_chars(text.data() + source_path.size() + 1, text.data() + text.size(), number);
  return number;
}

/// Removes the text up to the closing quote from `text`, and returns it without its escapes.
std::string consume_quoted_path(std::string_view& text) {
  std::string path;
  for (; !text.empty() && text.front() != '"'; text.remove_prefix(1)) {
    const bool is_escape = text.front() == '\\' && text.size() > 1;
    if (is_escape) text.remove_prefix(1);
    auto character = static_cast<unsigned char>(text.front());
    const std::string_view digits = is_escape ? text.substr(0, 3) : "";  // Clang writes other bytes in octal.
    if (std::from_chars(digits.data(), digits.data() + digits.size(), character, 8).ec == std::errc{})
      text.remove_prefix(digits.size() - 1);
    path += static_cast<char>(character);
  }
  return path;
}

}  // namespace

std::string normalize_cxx_log(const std::string& log, const std::string& source_path,
                              const std::string& library_directory) {
  std::vector<CompilerError> errors;
  size_t include_line = 0;
  size_t context_line = 0;
  std::istringstream lines(log);
  for (std::string line; std::getline(lines, line);) {
    const size_t source_line = parse_source_line(line, source_path);
    const size_t severity = std::min(line.find(": error: "), line.find(": fatal error: "));
    if (severity != std::string::npos && !line.starts_with(' ')) {
      std::string message = line.substr(line.find("error: ", severity) + 7, max_cxx_message_length);
      const bool is_in_source = source_line != 0;
      if (const size_t own_text = message.find("gpuworth: "); own_text != std::string::npos)
        message.erase(0, own_text + 10);
      if (!is_in_source && !line.starts_with(library_directory)) message.insert(0, line.substr(0, severity + 2));
      errors.push_back({is_in_source ? source_line : context_line, include_line, message});
      context_line = 0;
    } else if (const size_t from = line.find("from " + source_path + ':'); from != std::string::npos) {
      include_line = parse_source_line(line.substr(from + 5), source_path);
    } else if (line.contains(": warning: ")) {
      context_line = 0;
    } else if (line.contains(": note: ")) {  // Clang gives the instantiation backtrace after the error.
      // For a deferred instantiation, it has only the line where the kernel's lambda starts.
      const size_t lambda = line.find("(lambda at ");
      const bool uses_lambda = source_line == 0 && lambda != std::string::npos;
      if (!errors.empty() && errors.back().line == 0)
        errors.back().line = uses_lambda ? parse_source_line(line.substr(lambda + 11), source_path) : source_line;
    } else if (context_line == 0) {  // GCC gives it before the error, innermost first.
      context_line = source_line;
    }
  }
  std::string normalized;
  size_t error_count = 0;
  for (const CompilerError& error : errors) {
    const size_t line = error.line != 0 ? error.line : error.include_line;
    const std::string entry = fmt::format("line {}: {}", line, error.message);
    if (line != 0 && !normalized.contains(entry) && error_count++ < max_cxx_error_count)
      normalized += (normalized.empty() ? "" : "\n") + entry;
  }
  if (!normalized.empty()) return normalized;
  return log.substr(0, std::min(log.find_last_not_of("\n ") + 1, max_unparsed_log_length));
}

std::vector<std::string> find_included_files(const std::string& preprocessed_source) {
  std::vector<std::string> paths;
  std::istringstream lines(preprocessed_source);
  // A line marker is `# LINE "PATH" FLAGS`, where flag 1 enters a file and flag 3 marks a system header.
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("# 1 \"")) continue;
    std::string_view remainder = std::string_view(line).substr(5);
    const std::string path = consume_quoted_path(remainder);
    if (remainder == "\" 1" && !path.starts_with('<') && !std::ranges::contains(paths, path)) paths.push_back(path);
  }
  return paths;
}

}  // namespace gpuworth
