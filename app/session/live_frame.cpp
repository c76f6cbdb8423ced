#include "app/session/live_frame.h"

#include <algorithm>

namespace gpuworth {

LiveFrame LiveFramePool::acquire_frame(const MethodConfig& row, const Shape& shape) {
  auto buffer = std::ranges::find_if(buffers_, [](const auto& one) { return one.use_count() == 1; });
  if (buffer == buffers_.end()) buffer = buffers_.insert(buffer, std::make_shared<const SharedPixels>());
  return {++frame_count_, row, shape, {}, *buffer};
}

}  // namespace gpuworth
