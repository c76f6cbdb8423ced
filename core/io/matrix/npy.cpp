#include "core/io/matrix/npy.h"

#include <algorithm>
#include <atomic>

#include "core/base/error.h"
#include "core/io/matrix/conversion.h"
#include "core/operations/common.h"
#include "core/problem/operands.h"

namespace gpuworth {
namespace {

/// IEEE binary16.
struct Half {
  uint16_t bits;

  explicit operator float() const { return static_cast<float>(static_cast<double>(*this)); }
  explicit operator double() const {
    const int exponent = bits >> 10 & 31;
    const int fraction = bits & 1023;
    double size = (exponent == 0 ? 2 * fraction : fraction + 1024) * 0x1p-25 * (1U << exponent);
    if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
    return bits >> 15 == 0 ? size : -size;
  }
};

template <class Body>
Source with_stored_type(const NpyLayout& layout, Body body) {
  const auto by_size = [&](auto one, auto two, auto four, auto eight) {
    if (layout.item_size == 1) return body(one);
    if (layout.item_size == 2) return body(two);
    return layout.item_size == 4 ? body(four) : body(eight);
  };
  if (layout.kind == 'f') return by_size(uint8_t{}, Half{}, float{}, double{});
  if (layout.kind == 'i') return by_size(int8_t{}, int16_t{}, int32_t{}, int64_t{});
  return by_size(uint8_t{}, uint16_t{}, uint32_t{}, uint64_t{});
}

/// Where item number `index` of the file belongs in C order.
size_t place_of(const NpyLayout& layout, size_t index) {
  if (!layout.fortran_order) return index;
  const auto [batch, rows, columns] = layout.extent;
  return (index % batch * rows + index / batch % rows) * columns + index / batch / rows;
}

/// Few enough items to stay in the cache between reading and converting.
constexpr size_t items_a_piece = 32 * kibibyte;

template <class Stored>
std::vector<Stored> read_items(const InputFile& file, const NpyLayout& layout, size_t first, size_t count) {
  std::vector<Stored> items(count);
  const auto bytes = std::as_writable_bytes(std::span(items));
  file.read(layout.data_offset + first * sizeof(Stored), bytes);
  for (size_t at = 0; layout.big_endian && at < bytes.size(); at += sizeof(Stored)) {
    for (size_t i = 0; i < sizeof(Stored) / 2; ++i) std::swap(bytes[at + i], bytes[at + sizeof(Stored) - 1 - i]);
  }
  return items;
}

/// The narrowest type that holds every `Stored` exactly.
template <class Stored>
using Exact = std::conditional_t<sizeof(Stored) >= 8 && !std::is_same_v<Stored, double>, long double, double>;

/// Refuses the first value that does not fit, and returns how many will be rounded.
template <class Stored>
size_t check_items(const InputFile& file, const NpyLayout& layout, ElementType type) {
  std::atomic<size_t> rounded = 0;
  const auto misfit = find_first(layout.extent.elements(), items_a_piece, [&](size_t begin, size_t end) {
    const auto items = read_items<Stored>(file, layout, begin, end - begin);
    size_t rounded_here = 0;
    for (size_t i = 0; i < items.size(); ++i) {
      if (!fits(static_cast<Exact<Stored>>(items[i]), type)) return std::optional(begin + i);
      rounded_here += is_rounded(static_cast<Exact<Stored>>(items[i]), type) ? 1 : 0;
    }
    rounded += rounded_here;
    return std::optional<size_t>();
  });
  if (!misfit) return rounded;
  throw InputError("{}: {} at {} {}", file.path(),
                   static_cast<double>(read_items<Stored>(file, layout, *misfit, 1).front()),
                   format_place(layout.extent, place_of(layout, *misfit)), does_not_fit(type));
}

/// The items in the file's order. They are converted as they are read, so no second copy is ever held.
template <class Stored>
Source stored_items(const SharedFile& file, const NpyLayout& layout, ElementType type, Notices& notices) {
  const bool is_always_exact = layout.holds(type) || (type == ElementType::f32 && sizeof(Stored) <= 2);
  if (!is_always_exact) {
    note_rounding(notices, file->name(), check_items<Stored>(*file, layout, type), layout.extent.elements());
  }
  return {file->name(), type, layout.extent, [=](size_t first, std::span<std::byte> into) {
            if (layout.holds(type) && !layout.big_endian) {
              return file->read(layout.data_offset + first * sizeof(Stored), into);
            }
            const size_t count = into.size() / sizeof(uint32_t);
            for (size_t done = 0; done < count; done += items_a_piece) {
              std::ranges::transform(
                  read_items<Stored>(*file, layout, first + done, std::min(items_a_piece, count - done)),
                  data_as<uint32_t>(into) + done, [to = type](Stored item) { return element_bits(item, to); });
            }
          }};
}

}  // namespace

MatrixFile open_npy(const SharedFile& file, ElementType type) {
  const NpyLayout layout = read_npy_header(*file);
  return {layout.extent, [=](Notices& notices) {
            if (const size_t extra = file->size() - layout.data_offset - layout.extent.elements() * layout.item_size;
                extra > 0)
              notices.push_back(fmt::format("{}: skipped {} after the first array", file->name(), format_bytes(extra)));
            const Source stored = with_stored_type(
                layout, [&]<class Stored>(Stored) { return stored_items<Stored>(file, layout, type, notices); });
            return layout.fortran_order ? from_column_major(stored) : stored;
          }};
}

}  // namespace gpuworth
