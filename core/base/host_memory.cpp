#include "core/base/host_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/system.h"
#include "core/base/units.h"

namespace gpuworth {

HostMemory::HostMemory(size_t size) {
  if (size == 0) return;
  void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) {
    throw MethodError(Status::unsupported, "the system would not give {} of memory", format_bytes(size));
  }
  madvise(pages, size, MADV_HUGEPAGE);  // As NumPy does: far fewer page faults and TLB misses.
  pages_ = {static_cast<std::byte*>(pages), Unmap{size}};
}

void HostMemory::Unmap::operator()(std::byte* pages) const { munmap(pages, size); }

void parallel_fill(std::span<std::byte> bytes, std::byte value) {
  parallel_ranges(bytes.size(), 2 * mebibyte, [&](size_t begin, size_t end) {
    std::memset(&bytes[begin], std::to_integer<int>(value), end - begin);
  });
}

void parallel_copy(std::span<const std::byte> from, std::byte* to) {
  // One long copy a core, so that the C library may choose stores that bypass the cache.
  const size_t share = std::max(mebibyte, divide_up(from.size(), system::core_count()));
  parallel_ranges(from.size(), share,
                  [&](size_t begin, size_t end) { std::memcpy(to + begin, &from[begin], end - begin); });
}

bool should_bypass_cache(size_t total_bytes) {
  return total_bytes > 16 * mebibyte && total_bytes > system::last_level_cache_bytes() * 3 / 4;
}

void evict_host_caches() {
  static const HostMemory ballast = [] {
    HostMemory memory(std::clamp(4 * system::last_level_cache_bytes(), 64 * mebibyte, 384 * mebibyte));
    parallel_fill(memory.bytes(), std::byte{1});  // Untouched pages would all be one page of zeros.
    return memory;
  }();
  constexpr size_t cache_line = 64;
  const volatile std::byte* bytes = ballast.bytes().data();
  parallel_ranges(ballast.bytes().size(), mebibyte, [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; i += cache_line) [[maybe_unused]]
      const std::byte touched = bytes[i];
  });
}

}  // namespace gpuworth
