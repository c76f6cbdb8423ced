#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "core/base/units.h"

/// Parses JSON only after a scan, in constant memory, has found it within the limits of docs/files.md.
namespace gpuworth {

/// For reading. `Json` keeps the order of keys, which makes parsing quadratic in their count.
using ParsedJson = nlohmann::json;

constexpr size_t max_json_depth = 16;
constexpr size_t max_json_object_keys = 256;
constexpr size_t max_json_values = 1'000'000;
constexpr size_t max_json_string_bytes = 8 * mebibyte;
constexpr size_t max_json_unquoted_bytes = 4 * kibibyte;  ///< Of one number or run of whitespace.

/// Both throw `InputError`, naming `path`, past a limit. Malformed JSON gives a value that `is_discarded`.
ParsedJson parse_json_text(const std::string& path, std::string_view text);
ParsedJson parse_json_file(const std::string& path, size_t max_file_bytes);

}  // namespace gpuworth
