#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace gpuworth {

struct FrameSize {
  int width = 1920;
  int height = 1080;

  bool operator==(const FrameSize&) const = default;
};

/// RGBA, bottom row first, as GL gives it.
struct Frame {
  FrameSize size;
  std::vector<uint32_t> pixels;
};
/// A frame that has not changed is the same object as the one before.
using SharedFrame = std::shared_ptr<const Frame>;

}  // namespace gpuworth
