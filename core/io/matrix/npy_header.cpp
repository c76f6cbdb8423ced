#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstring>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/matrix/npy.h"

namespace gpuworth {
namespace {

constexpr size_t longest_header = 64 * kibibyte;

/// The text that follows `'key':` in the header's Python dictionary.
std::string_view value_of(const InputFile& file, std::string_view header, std::string_view key) {
  const size_t start = header.find_first_not_of("'\": ", std::min(header.find(key), header.size()) + key.size());
  if (start == std::string_view::npos) throw InputError("{}: the .npy header has no '{}'", file.path(), key);
  return header.substr(start);
}

void parse_dtype(const InputFile& file, std::string_view text, NpyLayout& layout) {
  if (text.starts_with('[')) throw InputError("{}: holds records with named fields; save a plain array", file.path());
  const std::string_view dtype = text.substr(0, text.find_first_of("'\""));
  const std::string_view code = dtype.substr(std::min(dtype.find_first_not_of("<>|="), dtype.size()));
  if (code.starts_with('c')) throw InputError("{}: holds complex numbers; only real ones are supported", file.path());
  // x87 on x86-64 and binary128 on aarch64. The x87 padding is arbitrary, so the data cannot tell which it is either.
  if (code == "f16") {
    throw InputError("{}: dtype '{}' is long double, whose format differs between x86 and Arm; save it as float64",
                     file.path(), dtype);
  }
  constexpr auto known = name_list("b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8");
  if (std::ranges::count(known, code) == 0) {
    throw InputError("{}: dtype '{}' is not supported; save booleans, integers or floats", file.path(), dtype);
  }
  layout.big_endian = dtype.starts_with('>');
  layout.kind = code[0];
  layout.item_size = code[1] - '0';
}

Extent parse_shape(const InputFile& file, std::string_view text) {
  const auto malformed = [&] { return InputError("{}: the shape in the .npy header is damaged", file.path()); };
  if (!text.starts_with('(') || text.find(')') == std::string_view::npos) throw malformed();
  text = text.substr(1, text.find(')') - 1);
  std::vector<size_t> sides{1, 1, 1};
  // Python 2 wrote an L after each long integer.
  for (size_t at = text.find_first_not_of(" ,L"); at != std::string_view::npos;
       at = text.find_first_not_of(" ,L", at)) {
    const auto parsed = std::from_chars(text.data() + at, text.data() + text.size(), sides.emplace_back());
    if (parsed.ec != std::errc{}) throw malformed();
    at = parsed.ptr - text.data();
  }
  const size_t dimensions = sides.size() - 3;
  if (dimensions > 3) throw InputError("{}: has {} dimensions; a batch of matrices has 3", file.path(), dimensions);
  return {sides[dimensions], sides[dimensions + 1], sides[dimensions + 2]};
}

}  // namespace

NpyLayout read_npy_header(const InputFile& file) {
  const std::string start = file.head(12);
  if (start.size() < 12) throw InputError("{}: the .npy is cut short inside its header", file.path());
  const int version = static_cast<unsigned char>(start[6]);
  if (version < 1 || version > 3) throw InputError("{}: .npy version {} is not supported", file.path(), version);

  const size_t length_size = version == 1 ? 2 : 4;
  uint32_t length = 0;
  std::memcpy(&length, &start[8], length_size);
  NpyLayout layout;
  layout.data_offset = 8 + length_size + length;
  if (length > longest_header || layout.data_offset > file.size()) {
    throw InputError("{}: the .npy header is damaged or cut short", file.path());
  }
  const std::string header = file.head(layout.data_offset).substr(8 + length_size);
  parse_dtype(file, value_of(file, header, "descr"), layout);
  const std::string_view order = value_of(file, header, "fortran_order");
  layout.fortran_order = order.starts_with("True");
  if (!layout.fortran_order && !order.starts_with("False")) {
    throw InputError("{}: 'fortran_order' in the .npy header is neither True nor False", file.path());
  }
  layout.extent = parse_shape(file, value_of(file, header, "shape"));

  require_fits(file.path(), ElementType::f32, layout.extent);
  const size_t needed = layout.extent.elements() * layout.item_size;
  if (const size_t present = file.size() - layout.data_offset; present < needed) {
    throw InputError("{}: cut short: {} numbers need {} bytes, and the file has {}", file.path(),
                     to_string(layout.extent), format_count(needed), format_count(present));
  }
  return layout;
}

std::string npy_header(std::string_view dtype, const std::vector<size_t>& dimensions) {
  std::string text =
      fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({}), }}", dtype, fmt::join(dimensions, ", "));
  constexpr size_t preamble = 10;
  text.resize(round_up(preamble + text.size() + 1, 64) - preamble, ' ');
  text.back() = '\n';
  return std::string(npy_magic) + '\1' + '\0' + static_cast<char>(text.size() % 256) +
         static_cast<char>(text.size() / 256) + text;
}

}  // namespace gpuworth
