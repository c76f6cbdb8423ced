#pragma once

#include <algorithm>
#include <string_view>

#include "core/trace/trace.h"

namespace gpuworth {

/// `line` counts from 1, and 0 gives an empty text. Inline, because the tracer links no library of ours.
inline std::string get_source_line(std::string_view source, size_t line) {
  if (line == 0) return {};
  for (; line > 1 && !source.empty(); --line) source.remove_prefix(std::min(source.find('\n'), source.size() - 1) + 1);
  std::string text(source.substr(0, std::min(source.find_first_of("\r\n"), max_trace_text_bytes)));
  // Columns count bytes, so each byte must stay one character.
  std::ranges::replace_if(text, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, ' ');
  return text;
}

}  // namespace gpuworth
