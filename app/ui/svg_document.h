#pragma once

#include <span>
#include <string>

#include "app/ui/box.h"
#include "app/ui/fonts.h"

namespace gpuworth {

/// The SVG form of what a `Canvas` draws. Coordinates are pixels.
class SvgDocument {
 public:
  /// A `stroke_width` of 0 fills the rectangle.
  void add_rectangle(Box box, ImU32 colour, float radius, float stroke_width = 0);
  void add_circle(ImVec2 centre, float radius, ImU32 colour);
  /// A `stroke_width` of 0 fills the polygon.
  void add_path(std::span<const ImVec2> points, ImU32 colour, float stroke_width);
  void add_image(Box box, std::string_view png, bool is_interpolated);
  /// The text keeps the width of `box`, whichever font the viewer has.
  void add_text(Box box, std::string_view text, ImU32 colour, const FontDescription& font);

  [[nodiscard]] std::string format_document(ImVec2 size, ImU32 background, std::string_view title) const;

 private:
  std::string elements_;
};

}  // namespace gpuworth
