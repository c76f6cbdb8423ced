#pragma once

#include <memory>
#include <span>
#include <string>

#include "core/base/file.h"

namespace gpuworth {

/// Names a `SharedPixels` to another process, for as long as its creator keeps it.
struct SharedPixelsKey {
  std::string path;
  uint64_t serial = 0;  ///< A descriptor's number, which `path` has, can be used again.
};

/// A buffer of `live_frame_pixel_capacity` pixels in shared memory. Only the pages that are written take up memory.
class SharedPixels {
 public:
  /// Creates one. Both constructors throw `std::system_error`.
  SharedPixels();
  /// Maps an existing one.
  explicit SharedPixels(SharedPixelsKey key);

  [[nodiscard]] const SharedPixelsKey& get_key() const { return key_; }
  [[nodiscard]] std::span<uint32_t> get_pixels() const;

 private:
  struct Unmap {
    void operator()(uint32_t* pixels) const;
  };

  void map_pixels();

  Descriptor descriptor_;
  SharedPixelsKey key_;
  std::unique_ptr<uint32_t, Unmap> pixels_;
};

}  // namespace gpuworth
