#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

#include "core/base/error.h"
#include "core/base/units.h"
#include "core/io/matrix/cells.h"
#include "core/io/matrix/mtx.h"

namespace gpuworth {
namespace {

/// At most one more than any line of the header has.
std::vector<std::string> words_of(CellReader& reader) {
  std::vector<std::string> words;
  for (Cell cell; words.size() < 6 && reader.next_cell(cell);) words.push_back(lower_case(cell.text));
  return words;
}

MtxHeader parse_banner(const TextFile& text) {
  const std::string head = text.file().head(kibibyte);
  CellReader reader(std::string_view(head).substr(std::min(lower_case(head).find(mtx_banner), head.size())), {}, true);
  const std::vector<std::string> words = words_of(reader);
  if (words.size() != 5 || words[0] != mtx_banner) {
    text.refuse({0, 0, "a Matrix Market file begins like \"%%MatrixMarket matrix coordinate real general\""});
  }
  const auto require_among = [&](const std::string& word, std::initializer_list<std::string_view> known) {
    if (std::ranges::count(known, word) > 0) return;
    text.refuse({0, 0, fmt::format("{} is not supported; it must be {}", excerpt(word), fmt::join(known, ", or "))});
  };
  if (words[3] == "complex") text.refuse({0, 0, "holds complex numbers; only real ones are supported"});
  require_among(words[1], {"matrix"});
  require_among(words[2], {"coordinate", "array"});
  require_among(words[3], {"real", "double", "integer", "unsigned-integer", "pattern"});
  require_among(words[4], {"general", "symmetric", "skew-symmetric", "hermitian"});

  MtxHeader header;
  header.is_coordinate = words[2] == "coordinate";
  header.is_pattern = words[3] == "pattern";
  if (header.is_pattern && !header.is_coordinate) text.refuse({0, 0, "an array cannot be a pattern"});
  if (words[4] != "general") header.symmetry = words[4] == "skew-symmetric" ? Symmetry::skew : Symmetry::symmetric;
  return header;
}

void parse_sizes(const TextFile& text, const Passage& passage, CellReader& reader, MtxHeader& header) {
  const std::string_view line = reader.rest();
  const size_t offset = passage.offset_of(line);
  header.body_offset = offset + line.size();
  std::vector<size_t> sizes;
  const std::vector<std::string> words = words_of(reader);
  for (const std::string& word : words) {
    if (const auto size = parse_unsigned(word)) sizes.push_back(*size);
  }
  if (sizes.size() != words.size() || sizes.size() != (header.is_coordinate ? 3 : 2)) {
    text.refuse({offset, 0,
                 fmt::format("expected the counts of {}, not {}",
                             header.is_coordinate ? "rows, columns and entries" : "rows and columns", excerpt(line))});
  }
  header.extent = {1, sizes[0], sizes[1]};
  require_fits(text.file().path(), ElementType::f32, header.extent);
  if (header.symmetry != Symmetry::general && sizes[0] != sizes[1]) {
    text.refuse({offset, 0, fmt::format("a symmetric matrix is square, not {}", to_string(header.extent))});
  }
  const size_t below_diagonal = sizes[0] * (sizes[0] - 1) / 2;
  const std::array stored{header.extent.elements(), below_diagonal + sizes[0], below_diagonal};
  header.entries = header.is_coordinate ? sizes[2] : stored.at(static_cast<size_t>(header.symmetry));
  if (header.entries > text.file().size() / 2) {
    throw InputError("{}: cut short: {} cannot hold the {} entries that its header declares", text.file().path(),
                     format_bytes(text.file().size()), format_count(header.entries));
  }
}

}  // namespace

MtxHeader read_mtx_header(const TextFile& text) {
  MtxHeader header = parse_banner(text);
  for (size_t index = 0; index < text.passage_count(); ++index) {
    const Passage passage = text.passage(index);
    CellReader reader(passage.text, {});
    if (!reader.next_line()) continue;
    parse_sizes(text, passage, reader, header);
    return header;
  }
  throw InputError("{}: cut short before the line that gives its size", text.file().path());
}

void require_declared_count(const TextFile& body, const MtxHeader& header, size_t count) {
  if (count == header.entries) return;
  body.refuse({body.file().size() - 1, 0,
               fmt::format("{}: the header calls for {}, and the file ends after {}",
                           count < header.entries ? "cut short" : "too many entries", format_count(header.entries),
                           format_count(count))});
}

}  // namespace gpuworth
