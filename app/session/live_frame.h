#pragma once

#include <vector>

#include "core/backend/method_descriptor.h"
#include "core/measurement/live_sample.h"
#include "core/worker/shared_pixels.h"

namespace gpuworth {

/// One verified result, ready for the Live view to show.
struct LiveFrame {
  uint64_t serial = 0;  ///< Differs for each frame of a session.
  MethodConfig row;
  Shape shape;                     ///< In a replay, it can be smaller than the problem's.
  std::vector<ArrayImage> images;  ///< As in `LiveSample`.
  std::shared_ptr<const SharedPixels> buffer;
  bool has_substitute_inputs = false;  ///< In a replay: generated inputs stand in for the problem's files.
};

/// Reuses a buffer once no frame refers to it, so that a worker never writes pixels that are being shown.
class LiveFramePool {
 public:
  /// A frame with a buffer of its own, and no images yet.
  LiveFrame acquire_frame(const MethodConfig& row, const Shape& shape);

 private:
  std::vector<std::shared_ptr<const SharedPixels>> buffers_;
  uint64_t frame_count_ = 0;
};

}  // namespace gpuworth
