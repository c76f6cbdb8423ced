#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "core/trace/trace.h"

/// What one request costs on an NVIDIA GPU. `offsets` has a byte offset, or `inactive_lane`, for each thread.
namespace gpuworth {

/// The indices, in ascending order, of the aligned blocks of `block_bytes` that the threads access.
inline std::vector<size_t> find_accessed_blocks(std::span<const int64_t> offsets, size_t access_bytes,
                                                size_t block_bytes) {
  std::vector<size_t> blocks;
  for (const int64_t offset : offsets) {
    if (offset == inactive_lane) continue;
    const auto first_byte = static_cast<size_t>(offset);
    for (size_t block = first_byte / block_bytes; block * block_bytes < first_byte + access_bytes; ++block)
      blocks.push_back(block);
  }
  std::ranges::sort(blocks);
  blocks.erase(std::ranges::unique(blocks).begin(), blocks.end());
  return blocks;
}

/// How many distinct words each bank serves. Threads that access the same word share one broadcast.
inline std::array<size_t, bank_count> count_words_per_bank(std::span<const int64_t> offsets, size_t access_bytes) {
  std::array<size_t, bank_count> word_counts{};
  for (const size_t word : find_accessed_blocks(offsets, access_bytes, bank_bytes)) ++word_counts[word % bank_count];
  return word_counts;
}

/// The passes beyond the minimum. An 8-byte access is served by half-warps, and a 16-byte one by quarter-warps.
inline size_t count_bank_conflicts(std::span<const int64_t> offsets, size_t access_bytes) {
  const size_t phase_size = access_bytes <= 4 ? warp_size : access_bytes <= 8 ? warp_size / 2 : warp_size / 4;
  size_t conflict_count = 0;
  for (size_t first_lane = 0; first_lane < warp_size; first_lane += phase_size) {
    const size_t pass_count =
        std::ranges::max(count_words_per_bank(offsets.subspan(first_lane, phase_size), access_bytes));
    conflict_count += std::max<size_t>(pass_count, 1) - 1;
  }
  return conflict_count;
}

/// A request to shared memory has only bank conflicts, and one to global memory has none.
struct RequestCost {
  size_t sector_count = 0;
  size_t used_bytes = 0;  ///< The distinct bytes that the threads access.
  size_t bank_conflict_count = 0;

  [[nodiscard]] size_t get_moved_bytes() const { return sector_count * sector_bytes; }
};

inline RequestCost compute_request_cost(MemorySpace space, std::span<const int64_t> offsets, size_t access_bytes) {
  if (space == MemorySpace::shared) return {.bank_conflict_count = count_bank_conflicts(offsets, access_bytes)};
  return {.sector_count = find_accessed_blocks(offsets, access_bytes, sector_bytes).size(),
          .used_bytes = find_accessed_blocks(offsets, access_bytes, 1).size()};
}

}  // namespace gpuworth
