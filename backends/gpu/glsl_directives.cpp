#include "backends/gpu/glsl_directives.h"

#include <algorithm>
#include <sstream>
#include <vector>

#include "backends/gpu/launch_config.h"
#include "core/backend/kernel_includes.h"

namespace gpuworth::gpu {
namespace {

/// "extension" for "# extension ...". Empty if the line is not a directive.
std::string parse_directive_name(const std::string& line) {
  char hash = 0;
  std::string name;
  std::istringstream(line) >> hash >> name;
  return hash == '#' ? name : "";
}

/// The number of lines up to the last #extension, or the #endif around it, that no declaration comes before.
size_t count_header_lines(const std::vector<std::string>& lines) {
  size_t line_count = 0;
  int depth = 0;
  bool has_open_extension = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string name = parse_directive_name(lines[index]);
    const bool is_continuation = index > 0 && lines[index - 1].ends_with('\\');
    if (name.empty() && !is_continuation && lines[index].find_first_not_of(" \t\r") != std::string::npos) break;
    if (name.starts_with("if")) ++depth;
    if (name == "endif") --depth;
    has_open_extension |= name == "extension";
    if (has_open_extension && depth == 0) {
      line_count = index + 1;
      has_open_extension = false;
    }
  }
  return line_count;
}

}  // namespace

void relocate_glsl_directives(KernelSource& source) {
  std::vector<std::string> lines;
  std::istringstream stream(blank_comments(source.text));
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  const size_t header_line_count = count_header_lines(lines);

  std::string header = "#line 1\n";
  source.text.clear();
  bool follows_conditional = false;
  for (size_t index = 0; index < lines.size(); ++index) {
    const std::string name = parse_directive_name(lines[index]);
    follows_conditional |= name.starts_with("if");
    const std::string line = name == "version" ? "" : lines[index];
    const bool is_moved = index < header_line_count || (name == "extension" && !follows_conditional);
    if (is_moved) header += line + '\n';
    source.text += (is_moved ? "" : line) + '\n';
  }
  // After the preamble's macros, which a condition may test.
  source.preamble.insert(source.preamble.find(first_glsl_declaration), header);
}

}  // namespace gpuworth::gpu
