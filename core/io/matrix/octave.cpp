#include "core/io/matrix/octave.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "core/io/matrix/cells.h"

namespace gpuworth {
namespace {

constexpr std::string_view name_key = "# name: ";
constexpr std::string_view type_key = "\n# type: ";

/// Sparse and diagonal matrices, ranges and anything with `ndims` are listed in other ways.
bool is_in_rows(std::string_view type, std::string_view head) {
  constexpr auto plain = std::to_array<std::string_view>({"matrix", "float matrix", "global matrix", "bool"});
  return (type.ends_with("scalar") || std::ranges::count(plain, type) > 0) &&
         head.find("\n# ndims: ") == std::string_view::npos;
}

}  // namespace

void require_plain_if_octave(const TextFile& text) {
  const std::string head = text.file().head(kibibyte);
  const size_t first_name = head.find(name_key);
  const size_t next_line = head.find('\n', first_name);
  if (next_line == std::string::npos || head.compare(next_line, type_key.size(), type_key) != 0) return;
  const std::string_view type = CellReader(std::string_view(head).substr(next_line + type_key.size()), {}, true).rest();
  // People write such comments too.
  if (head.find("Created by Octave") > first_name && !type.ends_with("matrix") && !type.ends_with("scalar")) return;

  text.parse_passages([&](size_t, const Passage& passage) {
    const size_t at = passage.text.find(name_key, passage.offset <= first_name ? first_name + 1 - passage.offset : 0);
    if (at == std::string::npos) return;
    throw TextFault{passage.offset + at, 0, "a second Octave variable begins; save each in a file of its own"};
  });
  if (is_in_rows(type, head)) return;
  text.refuse(
      {next_line + 1, 0,
       fmt::format("Octave did not save this {} row by row; save a full 2-D matrix of doubles", excerpt(type))});
}

}  // namespace gpuworth
