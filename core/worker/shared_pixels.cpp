#include "core/worker/shared_pixels.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <system_error>

#include "core/measurement/live_sample.h"

namespace gpuworth {
namespace {

constexpr size_t shared_pixels_bytes = live_frame_pixel_capacity * sizeof(uint32_t);

void require_shared_memory_call(bool has_succeeded) {
  if (!has_succeeded) throw std::system_error(errno, std::generic_category(), "cannot share memory for the Live view");
}

}  // namespace

SharedPixels::SharedPixels() : descriptor_(create_anonymous_file("gpuworth-frame")) {
  require_shared_memory_call(descriptor_.get() >= 0 && ftruncate(descriptor_.get(), shared_pixels_bytes) == 0);
  static std::atomic<uint64_t> created_count = 0;
  key_ = {fmt::format("/proc/{}/fd/{}", getpid(), descriptor_.get()), ++created_count};
  map_pixels();
}

SharedPixels::SharedPixels(SharedPixelsKey key)
    : descriptor_(open(key.path.c_str(), O_RDWR | O_CLOEXEC)), key_(std::move(key)) {
  require_shared_memory_call(descriptor_.get() >= 0);
  map_pixels();
}

void SharedPixels::map_pixels() {
  void* address = mmap(nullptr, shared_pixels_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_.get(), 0);
  require_shared_memory_call(address != MAP_FAILED);
  pixels_.reset(static_cast<uint32_t*>(address));
}

std::span<uint32_t> SharedPixels::get_pixels() const { return {pixels_.get(), live_frame_pixel_capacity}; }

void SharedPixels::Unmap::operator()(uint32_t* pixels) const { munmap(pixels, shared_pixels_bytes); }

}  // namespace gpuworth
