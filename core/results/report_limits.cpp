#include "core/results/report_limits.h"

#include <libdeflate.h>

#include <map>
#include <memory>

#include "core/base/input_limit.h"

namespace gpuworth {
namespace {

size_t read_big_endian_u32(std::string_view bytes, size_t offset) {
  size_t value = 0;
  for (const char byte : bytes.substr(offset, 4)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

void require_short_strings(const std::string& path, const ParsedJson& json) {
  if (json.is_string()) {
    require_within_limit(path, "length of a name or message in bytes", json.get_ref<const std::string&>().size(),
                         max_report_text_bytes);
  }
  if (!json.is_structured()) return;
  for (const ParsedJson& child : json) require_short_strings(path, child);
}

}  // namespace

void require_report_within_limits(const std::string& path, const ParsedJson& report) {
  require_within_limit(path, "problem count", report.at("problems").size(), max_report_problems);
  require_within_limit(path, "result count", report.at("results").size(), max_report_results);
  require_within_limit(path, "preview count", report.at("previews").size(), max_report_previews);
  require_within_limit(path, "device count", report.at("machine").at("devices").size(), max_report_list_length);
  for (const char* key : {"machine", "selected", "problems", "results"}) require_short_strings(path, report.at(key));

  std::map<size_t, size_t> result_counts;
  for (const ParsedJson& result : report.at("results")) {
    require_within_limit(path, "result count of a problem", ++result_counts[result.at("problem").get<size_t>()],
                         max_problem_results);
  }
  if (report.contains("sweeps")) {
    for (const ParsedJson& sweep : report.at("sweeps"))
      require_within_limit(path, "problem count of a sweep", sweep.at("problem_count"), max_report_list_length);
  }
  size_t decoded_bytes = 0;
  for (const ParsedJson& preview : report.at("previews")) {
    const size_t row_count = preview.at("rows");
    const size_t column_count = preview.at("columns");
    require_within_limit(path, "side of a preview", std::max(row_count, column_count), max_preview_side);
    decoded_bytes += row_count * column_count * sizeof(uint32_t);
  }
  require_within_limit(path, "decoded size of the previews in bytes", decoded_bytes, max_decoded_preview_bytes);
}

bool is_png_of_size(std::string_view png, size_t width, size_t height) {
  if (png.size() < 24 || !png.starts_with("\x89PNG") || png.substr(12, 4) != "IHDR" ||
      read_big_endian_u32(png, 16) != width || read_big_endian_u32(png, 20) != height) {
    return false;
  }
  constexpr size_t chunk_framing_bytes = 12;
  std::string compressed;
  for (size_t offset = 8; offset + chunk_framing_bytes <= png.size();) {
    const size_t length = read_big_endian_u32(png, offset);
    if (png.substr(offset + 4, 4) == "IDAT") compressed += png.substr(offset + 8, length);
    offset += chunk_framing_bytes + length;
  }
  std::string scanlines(height * (1 + width * sizeof(uint32_t)), '\0');  // A filter byte and RGBA pixels each.
  const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), libdeflate_free_decompressor);
  size_t inflated_size = 0;
  return libdeflate_zlib_decompress(decompressor.get(), compressed.data(), compressed.size(), scanlines.data(),
                                    scanlines.size(), &inflated_size) == LIBDEFLATE_SUCCESS;
}

}  // namespace gpuworth
