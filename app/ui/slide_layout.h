#pragma once

#include "app/session/scene_text.h"
#include "app/ui/box.h"
#include "app/ui/fonts.h"

/// Where a slide's parts go. It uses only the fonts' metrics, so it needs no display, and is the same at any
/// resolution.
namespace gpuworth {

/// Wrapped text. `box` is as high as its lines.
struct TextBlock {
  Face face = Face::slide_body;
  float font_height = 0;
  Box box{};
  std::vector<std::pair<size_t, size_t>> line_ranges{};  ///< The begin and end offset of each line.
  bool is_too_wide = false;                              ///< A word is wider than `box`.
};

struct SlideLayout {
  std::vector<TextBlock> texts{};  ///< As in `Slide::get_texts`.
  Box rule{};                      ///< The short line that marks the title.
  Box code_panel{};
  Box code{};  ///< Inside `code_panel`.
  float code_font_height = 0;
  Box image{};
  Box footer{};
  /// What does not fit at the smallest font that can be read from the back of a room. It is laid out smaller still.
  std::vector<LocatedText> errors{};
};

/// The space before a bullet's text, in font heights.
constexpr float bullet_indent = 0.8F;

/// `screen` is in layout units, at the default font size.
SlideLayout lay_out_slide(const Slide& slide, const FilledSlide& filled, Box screen, Fonts& fonts);

/// Throws `InputError` with the text that would not fit on some screen, by line.
void require_slides_fit(const Presentation& presentation);

}  // namespace gpuworth
