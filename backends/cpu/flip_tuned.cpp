// Every core copies bands of rows. A picture too large for the cache is written with streaming stores,
// which saves reading the output first. Limited by memory bandwidth.

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

#include "backends/cpu/call.h"
#include "backends/cpu/streaming.h"
#include "core/base/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/flip_tuned.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void stream_copy(uint8_t* to, const uint8_t* from, size_t count) {
  constexpr size_t cache_line = 64;
  const hn::CappedTag<uint8_t, cache_line> bytes;
  const size_t head = std::min(count, -reinterpret_cast<uintptr_t>(to) % cache_line);
  const size_t tail = head + (count - head) / cache_line * cache_line;
  std::memcpy(to, from, head);
  for (size_t i = head; i < tail; i += hn::Lanes(bytes)) hn::Stream(hn::LoadU(bytes, from + i), bytes, to + i);
  std::memcpy(to + tail, from + tail, count - tail);
}

/// Copies `Size` to 2 * `Size` bytes with two moves that may overlap, which is faster than a call of `memcpy`.
template <size_t Size>
HWY_INLINE void copy_short_row(uint8_t* to, const uint8_t* from, size_t count) {
  std::memcpy(to, from, Size);
  std::memcpy(to + count - Size, from + count - Size, Size);
}

template <auto CopyRow>
void flip_rows_with(const Call& call, size_t begin, size_t end) {
  const size_t row_bytes = call.shape.get_row_bytes();
  const uint8_t* from = call.get_input<uint8_t>(0) + (call.shape.m - end) * row_bytes;
  auto* output = call.get_output<uint8_t>();
  // Backwards, so that the reads are sequential.
  for (size_t y = end; y-- > begin; from += row_bytes) CopyRow(output + y * row_bytes, from, row_bytes);
}

HWY_INLINE void copy_row(uint8_t* to, const uint8_t* from, size_t count) { std::memcpy(to, from, count); }

void flip_rows(const Call& call, size_t begin, size_t end) {
  const size_t row_bytes = call.shape.get_row_bytes();
  if (row_bytes <= 4) return flip_rows_with<copy_short_row<2>>(call, begin, end);
  if (row_bytes <= 8) return flip_rows_with<copy_short_row<4>>(call, begin, end);
  if (row_bytes <= 16) return flip_rows_with<copy_short_row<8>>(call, begin, end);
  if (row_bytes < kibibyte || !should_bypass_cache(call.total_bytes)) return flip_rows_with<copy_row>(call, begin, end);
  flip_rows_with<stream_copy>(call, begin, end);
  hwy::FlushStream();
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(flip_rows);

void flip_tuned(const Call& call) {
  parallel_ranges(call.shape.m, divide_up(bytes_a_task(call.shape), call.shape.get_row_bytes()),
                  [&](size_t begin, size_t end) {
                    HWY_DYNAMIC_DISPATCH(flip_rows)
                    (call, begin, end);
                  });
}

}  // namespace gpuworth::cpu
#endif
