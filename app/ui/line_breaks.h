#pragma once

#include <string_view>

namespace gpuworth {

/// The first byte index after `start` at which a line of `text` may end, or `text.size()`. A line ends at a space, or
/// beside a Chinese or Japanese character, because those scripts have no spaces.
size_t find_line_break(std::string_view text, size_t start);

}  // namespace gpuworth
