// Every core counts into its own tables, and adds them to the output at the end. Twelve consecutive bytes go to twelve
// tables, so that equal neighbours do not wait for each other. Limited by one load and one store for each byte.

#include <algorithm>
#include <array>
#include <cstring>
#include <mutex>

#include "backends/cpu/call.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

namespace gpuworth::cpu {

void histogram_tuned(const Call& call) {
  constexpr size_t table_count = 12;  // Whole pixels of three or of four channels.
  constexpr size_t min_task_bytes = 128 * kibibyte;
  const size_t channels = size_of(call.shape.type);
  const size_t byte_count = call.shape.get_extent_bytes();
  const size_t task_bytes = round_up(std::max(min_task_bytes, byte_count / (4 * thread_count())), table_count);
  auto* counts = call.get_output<uint32_t>();

  std::fill_n(counts, channels * 256, 0);
  std::mutex counts_mutex;
  parallel_ranges(byte_count, task_bytes, [&](size_t begin, size_t end) {
    const auto* image = call.get_input<uint8_t>(0);
    // The padding keeps one value's counters from being multiples of 4 KiB apart, which stalls loads.
    std::array<std::array<uint32_t, 256 + 16>, table_count> tables{};
    size_t i = begin;
    for (; i + 2 * table_count <= end; i += 2 * table_count) {
#pragma GCC unroll 12
      for (size_t offset = 0; offset < 2 * table_count; offset += 2) {
        uint16_t pair = 0;  // Little-endian. Faster than loading single bytes, or shifting them out of a wider word.
        std::memcpy(&pair, image + i + offset, sizeof pair);
        ++tables[offset % table_count][pair & 255];
        ++tables[offset % table_count + 1][pair >> 8];
      }
    }
    for (; i < end; ++i) ++tables[i % table_count][image[i]];

    const std::scoped_lock lock(counts_mutex);
    for (size_t table = 0; table < table_count; ++table) {
      uint32_t* row = counts + table % channels * 256;
      for (size_t value = 0; value < 256; ++value) row[value] += tables[table][value];
    }
  });
}

}  // namespace gpuworth::cpu
