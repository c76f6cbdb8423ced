#pragma once

#include <list>

#include "core/problem/preview.h"

namespace gpuworth {

/// An RGBA texture.
struct TextureView {
  unsigned name;
  size_t width;
  size_t height;
  bool is_interpolated;
  bool is_opaque = false;  ///< Its alpha channel is ignored.
};

/// Reads the pixels back from GL.
std::string encode_texture_png(const TextureView& texture);

/// The few previews on screen, as GL textures.
class Textures {
 public:
  Textures() = default;
  Textures(const Textures&) = delete;
  Textures& operator=(const Textures&) = delete;
  ~Textures();

  TextureView of(const SharedPreview& preview, bool is_map_of_mistakes = false);

 private:
  struct Entry {
    SharedPreview preview;
    unsigned name;
  };
  std::list<Entry> recent_;
};

}  // namespace gpuworth
