#include "app/ui/live_textures.h"

#include <epoxy/gl.h>

#include <cmath>
#include <utility>

namespace gpuworth {
namespace {

/// Below this, an array's elements are drawn as sharp cells.
constexpr size_t min_interpolated_pixel_count = size_t{128} * 128;

void allocate_bound_texture(ImageSize size) {
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height), 0,
               GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
}

}  // namespace

LiveTextures::~LiveTextures() {
  for (const Texture& texture : textures_) glDeleteTextures(1, &texture.name);
}

bool LiveTextures::update(const LiveFrame& frame) {
  if (std::exchange(serial_, frame.serial) == frame.serial) return false;
  const uint32_t* pixels = frame.buffer->get_pixels().data();
  for (size_t index = 0; index < frame.images.size(); ++index) {
    if (index == textures_.size()) glGenTextures(1, &textures_.emplace_back().name);
    const ImageSize size = frame.images[index].size;
    textures_[index].is_opaque = frame.shape.type != ElementType::rgba8;
    glBindTexture(GL_TEXTURE_2D, textures_[index].name);
    if (std::exchange(textures_[index].size, size) != size) allocate_bound_texture(size);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height),
                    GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    pixels += size.get_pixel_count();
  }
  return true;
}

// A software rasterizer fills the window in half the time with no filtering and no blending, so both are skipped where
// they would change nothing.
void LiveTextures::draw_image(const Canvas& canvas, Box box, size_t image_index) const {
  const auto [name, size, is_opaque] = textures_.at(image_index);
  const bool is_unscaled = std::abs(box.width() * canvas.scale() - static_cast<float>(size.width)) < 0.5F &&
                           std::abs(box.height() * canvas.scale() - static_cast<float>(size.height)) < 0.5F;
  const GLint filter = is_unscaled || size.get_pixel_count() < min_interpolated_pixel_count ? GL_NEAREST : GL_LINEAR;
  glBindTexture(GL_TEXTURE_2D, name);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, filter);
  ImDrawList& draw_list = *ImGui::GetWindowDrawList();
  if (is_opaque) draw_list.AddCallback([](const ImDrawList*, const ImDrawCmd*) { glDisable(GL_BLEND); }, nullptr);
  // The texture keeps its name when its pixels change, so the display would take the frame for a repeat of the last.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  draw_list.AddCallback([](const ImDrawList*, const ImDrawCmd*) {}, reinterpret_cast<void*>(uintptr_t{serial_}));
  canvas.image(box, {name, size.width, size.height, filter == GL_LINEAR, is_opaque});
  if (is_opaque) draw_list.AddCallback([](const ImDrawList*, const ImDrawCmd*) { glEnable(GL_BLEND); }, nullptr);
}

}  // namespace gpuworth
