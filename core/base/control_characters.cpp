#include "core/base/control_characters.h"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

namespace gpuworth {
namespace {

struct DecodedCodePoint {
  uint32_t value = 0;
  size_t byte_count = 0;  ///< 0 if the bytes are not UTF-8.
};

DecodedCodePoint decode_first_code_point(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const size_t byte_count = std::countl_one(lead);
  if (byte_count == 0) return {lead, 1};
  if (byte_count == 1 || byte_count > 4 || byte_count > text.size()) return {};
  uint32_t value = lead & (0x7FU >> byte_count);
  for (const char byte : text.substr(1, byte_count - 1)) {
    if ((byte & 0xC0) != 0x80) return {};
    value = value << 6 | (byte & 0x3F);
  }
  constexpr std::array<uint32_t, 3> min_values{0x80, 0x800, 0x10000};
  const bool is_surrogate = value >= 0xD800 && value <= 0xDFFF;
  if (value < min_values.at(byte_count - 2) || value > 0x10FFFF || is_surrogate) return {};
  return {value, byte_count};
}

bool is_control_code_point(uint32_t value) {
  return value < 0x20 || (value >= 0x7F && value <= 0x9F) || (value >= 0x2028 && value <= 0x202E) ||
         (value >= 0x2066 && value <= 0x2069) || value == 0xFFFE || value == 0xFFFF;
}

}  // namespace

std::string escape_control_characters(std::string_view text) {
  std::string escaped;
  while (!text.empty()) {
    const auto [value, byte_count] = decode_first_code_point(text);
    if (value == '\t' || value == '\n') {
      escaped += ' ';
    } else if (byte_count > 0 && !is_control_code_point(value)) {
      escaped += text.substr(0, byte_count);
    } else if (byte_count > 1) {
      escaped += fmt::format("\\u{:04x}", value);
    } else {
      escaped += fmt::format("\\x{:02x}", static_cast<uint8_t>(text.front()));
    }
    text.remove_prefix(byte_count > 0 ? byte_count : 1);
  }
  return escaped;
}

}  // namespace gpuworth
