#pragma once

#include "core/base/json_limits.h"

/// The limits on a result file's contents, as docs/files.md states them.
namespace gpuworth {

constexpr size_t max_report_bytes = 256 * mebibyte;
constexpr size_t max_report_problems = 2'000;
constexpr size_t max_report_results = 20'000;
constexpr size_t max_report_previews = 4'000;
constexpr size_t max_report_list_length = 256;  ///< Problems of a sweep, and devices.
/// This many results are also within `max_json_values`, with full timelines and race checks.
constexpr size_t max_problem_results = 4'096;
constexpr size_t max_report_text_bytes = 16 * kibibyte;
constexpr size_t max_preview_side = 2048;
constexpr size_t max_decoded_preview_bytes = 512 * mebibyte;  ///< All previews together.
/// The writer's limit on all previews' base64 text, which leaves the rest of `max_report_bytes` to the results.
constexpr size_t max_encoded_preview_bytes = 192 * mebibyte;

/// Throws `LimitError` past a limit, or a JSON exception if `report` lacks a key. Decodes no preview.
void require_report_within_limits(const std::string& path, const ParsedJson& report);

/// Whether `png` declares this size and its data inflates to no more, which bounds the memory for decoding it.
bool is_png_of_size(std::string_view png, size_t width, size_t height);

}  // namespace gpuworth
