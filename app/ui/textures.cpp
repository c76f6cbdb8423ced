#include "app/ui/textures.h"

#include <epoxy/gl.h>

#include <algorithm>
#include <cmath>

#include "app/ui/theme.h"
#include "core/io/image/picture.h"
#include "core/problem/heat_scale.h"

namespace gpuworth {
namespace {

constexpr size_t textures_kept = 8;

ImU32 colour_of_mistakes(double share) {
  return share > 0 ? theme::blend(theme::rgb(0xC8553F), theme::rgb(0xFF7A66), static_cast<float>(std::min(share, 1.0)))
                   : theme::rgb(0x2C3444);
}

bool has_sharp_cells(const Preview& preview) { return !is_pixel(preview.type) || preview.columns < 200; }

GLuint upload(const Preview& preview, bool is_map_of_mistakes) {
  std::vector<uint32_t> colours = preview.cells;
  if (!is_pixel(preview.type)) {
    const HeatScale scale(preview);
    for (size_t cell = 0; cell < colours.size(); ++cell)
      colours[cell] =
          is_map_of_mistakes ? colour_of_mistakes(preview.value(cell)) : scale.get_colour(preview.value(cell));
  }
  GLuint name = 0;
  glGenTextures(1, &name);
  glBindTexture(GL_TEXTURE_2D, name);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, static_cast<GLsizei>(preview.columns), static_cast<GLsizei>(preview.rows), 0,
               GL_RGBA, GL_UNSIGNED_BYTE, colours.data());
  glGenerateMipmap(GL_TEXTURE_2D);
  const bool shows_cells = has_sharp_cells(preview);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, shows_cells ? GL_NEAREST : GL_LINEAR);
  if (shows_cells) glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
  return name;
}

}  // namespace

std::string encode_texture_png(const TextureView& texture) {
  // OpenGL ES can read a texture only through a framebuffer.
  GLint previous_framebuffer = 0;
  glGetIntegerv(GL_READ_FRAMEBUFFER_BINDING, &previous_framebuffer);
  GLuint framebuffer = 0;
  glGenFramebuffers(1, &framebuffer);
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture.name, 0);
  std::vector<uint32_t> pixels(texture.width * texture.height);
  glReadPixels(0, 0, static_cast<GLsizei>(texture.width), static_cast<GLsizei>(texture.height), GL_RGBA,
               GL_UNSIGNED_BYTE, pixels.data());
  glBindFramebuffer(GL_READ_FRAMEBUFFER, previous_framebuffer);
  glDeleteFramebuffers(1, &framebuffer);
  for (uint32_t& pixel : pixels) pixel |= texture.is_opaque ? IM_COL32_A_MASK : 0;
  return encode_png(ElementType::rgba8, {1, texture.height, texture.width}, std::as_bytes(std::span(pixels)));
}

Textures::~Textures() {
  for (const Entry& entry : recent_) glDeleteTextures(1, &entry.name);
}

TextureView Textures::of(const SharedPreview& preview, bool is_map_of_mistakes) {
  const auto found = std::ranges::find(recent_, preview, &Entry::preview);
  if (found == recent_.end()) {
    recent_.push_front({preview, upload(*preview, is_map_of_mistakes)});
  } else {
    recent_.splice(recent_.begin(), recent_, found);
  }
  if (recent_.size() > textures_kept) {
    glDeleteTextures(1, &recent_.back().name);
    recent_.pop_back();
  }
  return {recent_.front().name, preview->columns, preview->rows, !has_sharp_cells(*preview)};
}

}  // namespace gpuworth
