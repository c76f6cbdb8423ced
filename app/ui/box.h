#pragma once

#include <imgui.h>

namespace gpuworth {

/// A rectangle in layout units. Views lay themselves out by cutting pieces off one.
struct Box {
  float left = 0;
  float top = 0;
  float right = 0;
  float bottom = 0;

  [[nodiscard]] float width() const { return right - left; }
  [[nodiscard]] float height() const { return bottom - top; }
  [[nodiscard]] ImVec2 centre() const { return {(left + right) / 2, (top + bottom) / 2}; }
  [[nodiscard]] Box inset(float x, float y) const { return {left + x, top + y, right - x, bottom - y}; }
  [[nodiscard]] Box centred(float w, float h) const { return inset((width() - w) / 2, (height() - h) / 2); }

  Box cut_left(float w) { return left += w, Box{left - w, top, left, bottom}; }
  Box cut_right(float w) { return right -= w, Box{right, top, right + w, bottom}; }
  Box cut_top(float h) { return top += h, Box{left, top - h, right, top}; }
  Box cut_bottom(float h) { return bottom -= h, Box{left, bottom, right, bottom + h}; }
};

}  // namespace gpuworth
