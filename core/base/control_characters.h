#pragma once

#include <string>
#include <string_view>

namespace gpuworth {

/// Writes control characters, bidirectional overrides and bytes that are not UTF-8 as "\x1b" or "\u202e", so that a
/// terminal or a document shows untrusted text and does not act on it. Tabs and line breaks become spaces.
std::string escape_control_characters(std::string_view text);

}  // namespace gpuworth
