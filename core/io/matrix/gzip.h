#pragma once

#include "core/io/matrix/matrix_file.h"

namespace gpuworth {

constexpr std::string_view gzip_magic = "\x1F\x8B";

/// The decompressed contents of `compressed`, with random access. Checks the CRC of every member before it returns.
SharedFile open_gzip(const SharedFile& compressed);

}  // namespace gpuworth
