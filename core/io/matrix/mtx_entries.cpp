// A coordinate file stays a sorted list of entries, and becomes dense only in the memory that it is read into.

#include <algorithm>

#include "core/base/error.h"
#include "core/base/system.h"
#include "core/io/matrix/conversion.h"
#include "core/io/matrix/mtx.h"
#include "core/io/matrix/text_numbers.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

struct Entry {
  size_t place;  ///< In C order.
  double value;
};

struct Element {
  uint32_t place;
  uint32_t bits;
};

/// From 0.
size_t checked_index(const Passage& passage, const Cell& cell, size_t column, size_t count) {
  const double index = cell.number.value_or(0);
  if (index >= 1 && index <= static_cast<double>(count) && index == std::floor(index)) {
    return static_cast<size_t>(index) - 1;
  }
  throw TextFault{
      passage.offset_of(cell.text), column,
      fmt::format("{} is not a {} from 1 to {}", excerpt(cell.text), column == 1 ? "row" : "column", count)};
}

Entry parse_entry(const Passage& passage, CellReader& reader, const MtxHeader& header, ElementType type) {
  const size_t offset = passage.offset_of(reader.position());
  std::array<Cell, 4> cells;
  size_t count = 0;
  while (count < cells.size() && reader.next_cell(cells.at(count))) ++count;
  if (count != (header.is_pattern ? 2 : 3)) {
    throw TextFault{offset, 0,
                    header.is_pattern ? "expected a row and a column" : "expected a row, a column and a value"};
  }
  if (cells[2].has_decimal_comma) throw TextFault{offset, 3, "Matrix Market has decimal points, not commas"};
  const size_t row = checked_index(passage, cells[0], 1, header.extent.rows);
  const size_t column = checked_index(passage, cells[1], 2, header.extent.columns);
  const double value = header.is_pattern ? 1 : checked_number(passage, cells[2], 3, type);
  if (header.symmetry == Symmetry::skew && row == column && value != 0) {
    throw TextFault{offset, 0, "the diagonal of a skew-symmetric matrix is zero"};
  }
  return {row * header.extent.columns + column, value};
}

std::vector<Entry> parse_entries(const TextFile& body, const MtxHeader& header, ElementType type) {
  std::vector<std::vector<Entry>> parts(body.passage_count());
  body.parse_passages([&](size_t index, const Passage& passage) {
    for (CellReader reader(passage.text, {}); reader.next_line();) {
      parts[index].push_back(parse_entry(passage, reader, header, type));
    }
  });
  size_t count = 0;
  for (const auto& part : parts) count += part.size();
  require_declared_count(body, header, count);
  std::vector<Entry> entries;
  entries.reserve(header.symmetry == Symmetry::general ? count : 2 * count);
  for (auto& part : parts) std::ranges::copy(std::exchange(part, {}), std::back_inserter(entries));
  return entries;
}

void add_mirror_images(const std::string& path, const MtxHeader& header, std::vector<Entry>& entries) {
  const size_t side = header.extent.rows;
  const size_t stored = entries.size();
  std::ranges::sort(entries, {}, &Entry::place);
  for (size_t i = 0; i < stored; ++i) {
    const auto [place, value] = entries[i];
    const size_t image = place % side * side + place / side;
    // Mirroring a matrix that was saved whole would double it.
    if (image > place && std::ranges::binary_search(std::span(entries).first(stored), image, {}, &Entry::place)) {
      throw InputError("{}: has both entry {} {} and entry {} {}; a file that holds both triangles is 'general'", path,
                       place / side + 1, place % side + 1, place % side + 1, place / side + 1);
    }
    if (image != place) entries.push_back({image, header.symmetry == Symmetry::skew ? -value : value});
  }
}

/// Entries for one place add up, as the programs that write them expect.
std::vector<Element> summed(const InputFile& file, const std::vector<Entry>& sorted, size_t columns, ElementType type,
                            Notices& notices) {
  std::vector<Element> elements;
  size_t rounded = 0;
  for (auto entry = sorted.begin(); entry != sorted.end();) {
    auto [place, sum] = *entry;
    for (++entry; entry != sorted.end() && entry->place == place; ++entry) sum += entry->value;
    if (!fits(sum, type)) {
      throw InputError("{}: the sum of the entries {} {}, {}, {}", file.path(), place / columns + 1,
                       place % columns + 1, sum, does_not_fit(type));
    }
    rounded += is_rounded(sum, type) ? 1 : 0;
    elements.push_back({static_cast<uint32_t>(place), element_bits(sum, type)});
  }
  if (elements.size() < sorted.size()) notices.push_back(file.name() + ": added up entries that share a place");
  note_rounding(notices, file.name(), rounded, elements.size());
  return elements;
}

}  // namespace

Source read_mtx_entries(const TextFile& body, const MtxHeader& header, ElementType type, Notices& notices) {
  const InputFile& file = body.file();
  if (const size_t needed = 4 * sizeof(Entry) * header.entries;
      needed > mebibyte && needed > system::available_memory()) {
    throw InputError("{}: sorting its {} entries takes {}; {} of memory is free", file.path(),
                     format_count(header.entries), format_bytes(needed), format_bytes(system::available_memory()));
  }
  std::vector<Entry> entries = parse_entries(body, header, type);
  if (header.symmetry != Symmetry::general) add_mirror_images(file.path(), header, entries);
  std::ranges::stable_sort(entries, {}, &Entry::place);  // Stable, so that sums are made in the file's order.
  const auto elements =
      std::make_shared<const std::vector<Element>>(summed(file, entries, header.extent.columns, type, notices));
  return {file.name(), type, header.extent, [elements](size_t first, std::span<std::byte> into) {
            std::ranges::fill(into, std::byte{});
            const size_t end = first + into.size() / sizeof(uint32_t);
            auto element = std::ranges::lower_bound(*elements, first, {}, &Element::place);
            for (; element != elements->end() && element->place < end; ++element) {
              data_as<uint32_t>(into)[element->place - first] = element->bits;
            }
          }};
}

}  // namespace gpuworth
