// One thread loads 16 bytes at a time, and counts them in its group's shared memory. Each counter has several copies in
// different banks, so a run of equal pixels does not serialize a warp. A second pass adds up the groups' totals.
// Limited by the rate of shared-memory atomics.

#pragma once

#include "gpuworth/kernel.h"

namespace gpuworth::portable {

constexpr uint32_t histogram_groups_per_thread = 8;

/// `words` is the image, padded to whole vectors. `totals` has a row for each group. `counts` is cleared for the second
/// pass, which saves a launch.
inline auto make_tuned_histogram_kernel(uint32_t channels, uint32_t copy_count) {
  const auto body = [=](auto id, auto words, auto totals, auto counts, auto byte_count) {
    const uint32_t bin_count = channels * 256;
    auto copies = shared_array<uint32_t>(id, bin_count * copy_count, "copies");
    loop(id.local_x, bin_count * copy_count, id.group_size, [&](auto i) { copies[i] = 0U; });
    id.barrier();

    const auto own_copy = id.variable(id.local_x % copy_count, "own_copy");
    const auto find_channel = [&](const auto& byte_index) {
      return byte_index % channels * (256 * copy_count) + own_copy;
    };
    const auto count_byte = [&](const auto& channel_start, const auto& word, const auto& byte_in_word) {
      atomic_add(copies, channel_start + ((word >> byte_in_word * 8) & 255) * copy_count, 1U);
    };
    loop(id.x, byte_count / 16, id.width, [&](auto vector) {
      const auto values = load_vector<4>(words, vector);
      for (uint32_t first = 0; first < channels; ++first) {
        const auto channel_start = find_channel(vector * 16 + first);
        for (uint32_t i = first; i < 16; i += channels) count_byte(channel_start, values[i / 4], i % 4);
      }
    });
    const auto tail = id.variable(byte_count / 16 * 16 + id.x, "tail");
    when(tail < byte_count, [&] { count_byte(find_channel(tail), words[tail / 4], tail % 4); });
    id.barrier();

    loop(id.local_x, bin_count, id.group_size, [&](auto bin) {
      auto total = id.variable(0U, "total");
      // Threads start at different copies, which avoids bank conflicts.
      for (uint32_t i = 0; i < copy_count; ++i)
        total += copies[bin * copy_count + (bin * copy_count / 32 + i) % copy_count];
      totals[id.group_x * bin_count + bin] = total;
      when(id.group_x == 0, [&] { counts[bin] = 0U; });
    });
  };
  return kernel("histogram", {"words", "totals", "counts", "byte_count"}, body);
}

/// The range is the bins by the groups over `histogram_groups_per_thread`.
inline auto make_histogram_merge_kernel() {
  const auto body = [](auto id, auto totals, auto counts, auto group_count) {
    auto sum = id.variable(0U, "sum");
    // Clamped indices need no branch, so all of a thread's loads are in flight together.
    for (uint32_t offset = 0; offset < histogram_groups_per_thread; ++offset) {
      const auto group = id.y * histogram_groups_per_thread + offset;
      sum += choose(group < group_count, totals[min(group, group_count - 1) * id.width + id.x], 0U);
    }
    atomic_add(counts, id.x, sum);
  };
  return kernel("merge", {"totals", "counts", "group_count"}, body);
}

}  // namespace gpuworth::portable
