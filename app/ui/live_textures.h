#pragma once

#include "app/session/live_frame.h"
#include "app/ui/canvas.h"

namespace gpuworth {

/// The images of the latest `LiveFrame`, as GL textures that are overwritten in place.
class LiveTextures {
 public:
  LiveTextures() = default;
  LiveTextures(const LiveTextures&) = delete;
  LiveTextures& operator=(const LiveTextures&) = delete;
  ~LiveTextures();

  /// Uploads `frame` and returns true, unless it was the last to be uploaded.
  bool update(const LiveFrame& frame);
  void draw_image(const Canvas& canvas, Box box, size_t image_index) const;

 private:
  struct Texture {
    unsigned name = 0;
    ImageSize size{};
    bool is_opaque = true;
  };

  std::vector<Texture> textures_;
  uint64_t serial_ = 0;
};

}  // namespace gpuworth
