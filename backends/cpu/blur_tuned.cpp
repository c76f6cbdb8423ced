// Every core filters rows with vectors of 16-bit sums. The filter is separable: five rows are added into one, and then
// five of its columns, which is 10 terms for each byte instead of 25. Limited by vector instructions.

#include <algorithm>
#include <array>

#include "backends/cpu/call.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/blur_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// a + 4 b + 6 c + 4 d + e.
template <class Vector>
HWY_INLINE Vector add_weighted(Vector a, Vector b, Vector c, Vector d, Vector e) {
  return hn::Add(hn::Add(hn::Add(a, e), hn::Add(c, c)), hn::ShiftLeft<2>(hn::Add(hn::Add(b, d), c)));
}

/// `count` is at least one vector. The last vector overlaps the one before it.
template <class Tag>
void filter_columns(Tag lanes, const std::array<const uint8_t*, 5> rows, size_t count, uint16_t* sums) {
  const hn::Rebind<uint8_t, Tag> bytes;
  for (size_t start = 0; start < count; start += hn::Lanes(lanes)) {
    const size_t i = std::min(start, count - hn::Lanes(lanes));
    const auto sum = add_weighted(
        hn::PromoteTo(lanes, hn::LoadU(bytes, rows[0] + i)), hn::PromoteTo(lanes, hn::LoadU(bytes, rows[1] + i)),
        hn::PromoteTo(lanes, hn::LoadU(bytes, rows[2] + i)), hn::PromoteTo(lanes, hn::LoadU(bytes, rows[3] + i)),
        hn::PromoteTo(lanes, hn::LoadU(bytes, rows[4] + i)));
    // The weights of the second filter total 16, which makes this the 128 that rounds the result.
    hn::StoreU(hn::Add(sum, hn::Set(lanes, 8)), lanes, sums + i);
  }
}

template <class Tag>
void filter_row(Tag lanes, const uint16_t* padded_sums, size_t channels, size_t count, uint8_t* output) {
  const hn::Rebind<uint8_t, Tag> bytes;
  const hn::RebindToSigned<Tag> signed_lanes;
  for (size_t start = 0; start < count; start += hn::Lanes(lanes)) {
    const size_t i = std::min(start, count - hn::Lanes(lanes));
    const uint16_t* sums = padded_sums + i;
    const auto total =
        add_weighted(hn::LoadU(lanes, sums), hn::LoadU(lanes, sums + channels), hn::LoadU(lanes, sums + 2 * channels),
                     hn::LoadU(lanes, sums + 3 * channels), hn::LoadU(lanes, sums + 4 * channels));
    hn::StoreU(hn::DemoteTo(bytes, hn::BitCast(signed_lanes, hn::ShiftRight<8>(total))), bytes, output + i);
  }
}

template <class Tag>
void blur_rows_with_lanes(Tag lanes, const Call& call, size_t begin, size_t end) {
  const size_t channels = size_of(call.shape.type);
  const size_t row_bytes = call.shape.get_row_bytes();
  std::vector<uint16_t> padded_sums(row_bytes + 4 * channels);
  uint16_t* sums = padded_sums.data() + 2 * channels;
  for (size_t y = begin; y < end; ++y) {
    std::array<const uint8_t*, 5> rows{};
    for (size_t tap = 0; tap < rows.size(); ++tap)
      rows[tap] = call.get_input<uint8_t>(0) + (std::clamp<size_t>(y + tap, 2, call.shape.m + 1) - 2) * row_bytes;
    filter_columns(lanes, rows, row_bytes, sums);
    for (size_t i = 0; i < 2 * channels; ++i) {  // Repeats the edge pixels.
      *(sums - 1 - i) = *(sums - 1 - i + channels);
      sums[row_bytes + i] = sums[row_bytes + i - channels];
    }
    filter_row(lanes, padded_sums.data(), channels, row_bytes, call.get_output<uint8_t>() + y * row_bytes);
  }
}

void blur_rows(const Call& call, size_t begin, size_t end) {
  const hn::ScalableTag<uint16_t> lanes;
  if (call.shape.get_row_bytes() >= hn::Lanes(lanes)) return blur_rows_with_lanes(lanes, call, begin, end);
  blur_rows_with_lanes(hn::CappedTag<uint16_t, 2>(), call, begin, end);
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(blur_rows);

void blur_tuned(const Call& call) {
  parallel_ranges(call.shape.m, divide_up(bytes_a_task(call.shape) / 2, call.shape.get_row_bytes()),
                  [&](size_t begin, size_t end) {
                    HWY_DYNAMIC_DISPATCH(blur_rows)
                    (call, begin, end);
                  });
}

}  // namespace gpuworth::cpu
#endif
