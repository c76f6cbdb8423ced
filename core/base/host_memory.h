#pragma once

#include <cstddef>
#include <memory>
#include <span>

namespace gpuworth {

/// Ordinary pageable memory: zeroed, page-aligned, and returned to the system when it goes.
class HostMemory {
 public:
  HostMemory() = default;
  explicit HostMemory(size_t size);

  [[nodiscard]] std::span<std::byte> bytes() const { return {pages_.get(), pages_.get_deleter().size}; }

 private:
  struct Unmap {
    size_t size;
    void operator()(std::byte* pages) const;
  };
  std::unique_ptr<std::byte, Unmap> pages_{nullptr, Unmap{0}};
};

/// `memset` and `memcpy` on every core.
void parallel_fill(std::span<std::byte> bytes, std::byte value);
void parallel_copy(std::span<const std::byte> from, std::byte* to);

/// An ordinary store reads its cache line first. That is wasted if a kernel's `total_bytes` will not stay cached.
bool should_bypass_cache(size_t total_bytes);

/// Pushes the operands out of every core's caches, by reading something larger.
void evict_host_caches();

}  // namespace gpuworth
