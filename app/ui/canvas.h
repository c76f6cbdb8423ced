#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/session/settings.h"
#include "app/ui/box.h"
#include "app/ui/fonts.h"
#include "app/ui/textures.h"
#include "app/ui/theme.h"

namespace gpuworth {

class SvgDocument;

enum class Align { left, centre, right };

struct TextStyle {
  Face face = Face::body;
  Colour colour = theme::text;
  Align align = Align::left;
  float size = 1;  ///< Below 1 where space is short.
};

struct Pointer {
  bool hovers = false;
  bool clicked = false;
  bool drags = false;
  ImVec2 at;
};

/// A line of text as it was drawn, for tests that read the screen.
struct Lettering {
  std::string words;
  Box pixels;
  bool is_cut_short;
  bool is_in_dialog;
};

/// Draws into the current ImGui window in layout units, of which the screen has about 1920 x 1080, and never
/// under 1280 x 720, whatever its pixels. Text is always taken literally, and never leaves its box: it
/// shrinks a little, and is then cut short.
class Canvas {
 public:
  /// Pixels a unit.
  static float scale_for(ImVec2 screen, const Settings& settings);

  Canvas(Fonts& fonts, Theme theme) : fonts_(&fonts), scale_(fonts.scale()), theme_(theme) {}
  /// For dialogs, which need the whole of the usual screen.
  [[nodiscard]] Canvas unenlarged() const;
  /// Ignores the user's font size.
  [[nodiscard]] Canvas with_default_scale() const;
  /// From now on, all that is drawn is also added to `document`.
  void record_svg(SvgDocument& document) { svg_ = &document; }
  void keep_lettering_in(std::vector<Lettering>& log) { log_ = &log; }

  [[nodiscard]] Box whole() const;
  [[nodiscard]] float scale() const { return scale_; }
  [[nodiscard]] Fonts& get_fonts() const { return *fonts_; }
  [[nodiscard]] ImVec2 pixel(ImVec2 point) const;
  [[nodiscard]] ImU32 ink(Colour colour) const { return theme_ == Theme::dark ? colour.in_dark : colour.in_light; }

  void fill(Box box, Colour colour, float radius = 0) const;
  void outline(Box box, Colour colour, float radius) const;
  void disc(ImVec2 centre, float radius, Colour colour) const;
  /// Convex, and clockwise.
  void polygon(std::span<const ImVec2> corners, Colour colour) const;
  void line(std::span<const ImVec2> points, Colour colour, float thickness) const;
  void dashed_line(std::span<const ImVec2> points, Colour colour, float thickness) const;
  void image(Box box, const TextureView& texture) const;

  /// On one line. Returns its width.
  float text(Box box, std::string_view words, TextStyle style = {}) const;
  /// Wrapped, about the middle of the box.
  void paragraph(Box box, std::string_view words, TextStyle style = {}) const;
  [[nodiscard]] float width_of(std::string_view words, TextStyle style = {}) const;
  /// For text that ImGui draws itself.
  void ask_for_glyphs(const std::string& words) const { fonts_->request_glyphs(words, Face::body); }
  [[nodiscard]] float height_of(TextStyle style) const;

  /// Makes the box take the mouse.
  Pointer sense(Box box);
  /// A label that lights up when it is `on`, cut from the left of `row`. Returns whether it was clicked.
  bool tab(Box& row, std::string_view label, bool on, Face face = Face::body);
  /// The same, cut from the right.
  bool tab_at_right(Box& row, std::string_view label, bool on, Face face = Face::body);
  [[nodiscard]] float tab_width(std::string_view label, Face face = Face::body) const;

 private:
  [[nodiscard]] Box round_to_pixels(Box box) const;
  void add_svg_path(std::span<const ImVec2> points, Colour colour, float thickness) const;
  [[nodiscard]] std::vector<std::string_view> wrapped(std::string_view words, float width, TextStyle style) const;

  Fonts* fonts_;
  float scale_;
  Theme theme_;
  bool is_dialog_ = false;
  int next_id_ = 0;
  std::vector<Lettering>* log_ = nullptr;
  SvgDocument* svg_ = nullptr;
};

}  // namespace gpuworth
