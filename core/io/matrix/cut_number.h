#pragma once

#include "core/io/matrix/text_numbers.h"

namespace gpuworth {

/// Refuses a text that stops, with no line end, partway through the fixed format that its other numbers have.
void require_whole_last_number(const TextFile& text, const RowLayout& layout);

}  // namespace gpuworth
