#include "core/backend/compiler_log.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>
#include <sstream>

namespace gpuworth {
namespace {

constexpr size_t max_diagnostic_count = 5;

/// The number that `text` starts with, which is then removed from it.
std::optional<size_t> consume_number(std::string_view& text) {
  size_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc{} ? std::optional(number) : std::nullopt;
}

std::optional<Diagnostic> parse_compiler_error(std::string_view line) {
  if (!line.contains("error")) return std::nullopt;
  // OpenCL, NVRTC, Mesa's GLSL and NVIDIA's each put the line number after one of these.
  for (const std::string_view prefix : {".cl:", ".cu(", "0:", "0("}) {
    const size_t start = line.find(prefix);
    if (start == std::string_view::npos) continue;
    std::string_view message = line.substr(start + prefix.size());
    const auto line_number = consume_number(message);
    if (!line_number) continue;
    message.remove_prefix(std::min(message.find_first_not_of("0123456789():, "), message.size()));
    if (message.starts_with("error") && message.contains(": ")) message.remove_prefix(message.find(": ") + 2);
    return Diagnostic{*line_number, std::string(message)};
  }
  return std::nullopt;
}

}  // namespace

std::string normalize_compiler_log(std::string_view log) {
  std::string normalized;
  std::istringstream lines{std::string(log)};
  size_t count = 0;
  for (std::string line; std::getline(lines, line) && count < max_diagnostic_count;) {
    if (const auto error = parse_compiler_error(line))
      normalized += fmt::format("{}line {}: {}", count++ > 0 ? "\n" : "", error->line, error->message);
  }
  return normalized.empty() ? std::string(log.substr(0, log.find_last_not_of("\n ") + 1)) : normalized;
}

std::vector<Diagnostic> parse_diagnostics(std::string_view normalized_log) {
  std::vector<Diagnostic> diagnostics;
  std::istringstream lines{std::string(normalized_log)};
  for (std::string line; std::getline(lines, line);) {
    std::string_view rest = line.starts_with("line ") ? std::string_view(line).substr(5) : "";
    const auto line_number = consume_number(rest);
    diagnostics.push_back(line_number && rest.starts_with(": ") ? Diagnostic{*line_number, std::string(rest.substr(2))}
                                                                : Diagnostic{0, line});
  }
  return diagnostics;
}

Diagnostic make_diagnostic(const SourceLocation& location, const std::string& message) {
  if (location.file.empty()) return {location.line, message};
  return {location.kernel_line, fmt::format("{}: {}", format_source_line(location.file, location.line), message)};
}

std::string locate_diagnostics(std::string_view normalized_log, const SourceMap& map) {
  std::string log;
  for (const Diagnostic& diagnostic : parse_diagnostics(normalized_log)) {
    const auto [line, message] = make_diagnostic(map.locate_line(diagnostic.line), diagnostic.message);
    if (!log.empty()) log += '\n';
    log += line == 0 ? message : fmt::format("line {}: {}", line, message);
  }
  return log;
}

}  // namespace gpuworth
