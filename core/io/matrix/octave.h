#pragma once

#include "core/io/matrix/text_file.h"

namespace gpuworth {

/// Octave's `save -text` gives each variable's name and layout in comments. Refuses such a file unless its numbers are
/// one matrix, a row a line. Any other text passes.
void require_plain_if_octave(const TextFile& text);

}  // namespace gpuworth
