#include "app/ui/canvas.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "app/ui/line_breaks.h"
#include "app/ui/svg_document.h"

namespace gpuworth {
namespace {

/// How far text may shrink to fit.
constexpr float least_shrink = 0.7F;
constexpr float line_spacing = 1.08F;

ImDrawList& draw_list() { return *ImGui::GetWindowDrawList(); }

}  // namespace

float Canvas::scale_for(ImVec2 screen, const Settings& settings) {
  // A 4:3 screen gets a narrower layout rather than smaller type.
  const float usual = std::min(screen.x / 1600, screen.y / 1080);
  return std::min({usual * static_cast<float>(settings.scale) / 100, screen.x / 1280, screen.y / 720});
}

Canvas Canvas::unenlarged() const {
  Canvas canvas = *this;
  canvas.scale_ = std::min(scale_, scale_for(ImGui::GetIO().DisplaySize, {}));
  canvas.is_dialog_ = true;
  return canvas;
}

Canvas Canvas::with_default_scale() const {
  Canvas canvas = *this;
  canvas.scale_ = scale_for(ImGui::GetIO().DisplaySize, {});
  return canvas;
}

Box Canvas::whole() const {
  return {0, 0, ImGui::GetIO().DisplaySize.x / scale_, ImGui::GetIO().DisplaySize.y / scale_};
}

ImVec2 Canvas::pixel(ImVec2 point) const { return {std::round(point.x * scale_), std::round(point.y * scale_)}; }

Box Canvas::round_to_pixels(Box box) const {
  const ImVec2 top_left = pixel({box.left, box.top});
  const ImVec2 bottom_right = pixel({box.right, box.bottom});
  return {top_left.x, top_left.y, bottom_right.x, bottom_right.y};
}

void Canvas::add_svg_path(std::span<const ImVec2> points, Colour colour, float thickness) const {
  if (svg_ == nullptr) return;
  std::vector<ImVec2> scaled_points;
  for (const ImVec2 point : points) scaled_points.emplace_back(point.x * scale_, point.y * scale_);
  svg_->add_path(scaled_points, ink(colour), thickness * scale_);
}

void Canvas::fill(Box box, Colour colour, float radius) const {
  if (svg_ != nullptr) svg_->add_rectangle(round_to_pixels(box), ink(colour), radius * scale_);
  draw_list().AddRectFilled(pixel({box.left, box.top}), pixel({box.right, box.bottom}), ink(colour), radius * scale_);
}

void Canvas::outline(Box box, Colour colour, float radius) const {
  if (svg_ != nullptr) svg_->add_rectangle(round_to_pixels(box), ink(colour), radius * scale_, 1.5F * scale_);
  draw_list().AddRect(pixel({box.left, box.top}), pixel({box.right, box.bottom}), ink(colour), radius * scale_, 0,
                      1.5F * scale_);
}

void Canvas::disc(ImVec2 centre, float radius, Colour colour) const {
  if (svg_ != nullptr) svg_->add_circle({centre.x * scale_, centre.y * scale_}, radius * scale_, ink(colour));
  draw_list().AddCircleFilled({centre.x * scale_, centre.y * scale_}, radius * scale_, ink(colour));
}

void Canvas::polygon(std::span<const ImVec2> corners, Colour colour) const {
  add_svg_path(corners, colour, 0);
  for (const ImVec2 corner : corners) draw_list().PathLineTo({corner.x * scale_, corner.y * scale_});
  draw_list().PathFillConvex(ink(colour));
}

void Canvas::line(std::span<const ImVec2> points, Colour colour, float thickness) const {
  add_svg_path(points, colour, thickness);
  // Piece by piece: ImGui's joins grow spikes where a line turns sharply.
  for (size_t i = 1; i < points.size(); ++i) {
    draw_list().AddLine({points[i - 1].x * scale_, points[i - 1].y * scale_},
                        {points[i].x * scale_, points[i].y * scale_}, ink(colour), thickness * scale_);
  }
}

void Canvas::dashed_line(std::span<const ImVec2> points, Colour colour, float thickness) const {
  for (size_t i = 1; i < points.size(); ++i) {
    const ImVec2 from = points[i - 1];
    const ImVec2 step{points[i].x - from.x, points[i].y - from.y};
    const int dashes = std::max(1, static_cast<int>(std::hypot(step.x, step.y) / 18));
    const auto along = [&](int dash, float part) {
      const float share = (static_cast<float>(dash) + part) / static_cast<float>(dashes);
      return ImVec2(from.x + step.x * share, from.y + step.y * share);
    };
    for (int dash = 0; dash < dashes; ++dash) line(std::array{along(dash, 0.2F), along(dash, 0.8F)}, colour, thickness);
  }
}

void Canvas::image(Box box, const TextureView& texture) const {
  if (svg_ != nullptr) svg_->add_image(round_to_pixels(box), encode_texture_png(texture), texture.is_interpolated);
  draw_list().AddImage(std::bit_cast<ImTextureID>(uintptr_t{texture.name}), pixel({box.left, box.top}),
                       pixel({box.right, box.bottom}));
}

float Canvas::height_of(TextStyle style) const {
  return fonts_->get_pixel_height(style.face) * style.size / fonts_->scale();
}

float Canvas::width_of(std::string_view words, TextStyle style) const {
  if (words.empty()) return 0;
  fonts_->request_glyphs(words, style.face);
  return (*fonts_)[style.face]
      ->CalcTextSizeA(height_of(style), FLT_MAX, 0, words.data(), words.data() + words.size())
      .x;
}

float Canvas::text(Box box, std::string_view words, TextStyle style) const {
  std::string shown(words.substr(0, words.find('\n')));
  if (shown.empty()) return 0;
  ImFont* font = (*fonts_)[style.face];
  style.size *= std::clamp((box.width() + 0.5F) / width_of(shown, style), least_shrink, 1.0F);
  const float height = height_of(style);
  const bool is_too_long = width_of(shown, style) > box.width() + 1;
  if (is_too_long) {
    const float room = box.width() - width_of("…", style);
    const char* rest = shown.c_str();
    if (room > 0) font->CalcTextSizeA(height, room, 0, shown.c_str(), nullptr, &rest);
    shown = room > 0 ? shown.substr(0, rest - shown.c_str()) + "…" : "";
  }
  const float width = width_of(shown, style);
  const ImVec2 corner =
      pixel({box.left + (box.width() - width) * static_cast<float>(style.align) / 2, box.centre().y - height / 2});
  draw_list().AddText(font, height * scale_, corner, ink(style.colour), shown.c_str());
  const Box pixels{corner.x, corner.y, corner.x + width * scale_, corner.y + height * scale_};
  if (svg_ != nullptr && width > 0) svg_->add_text(pixels, shown, ink(style.colour), Fonts::describe_face(style.face));
  if (log_ != nullptr) log_->push_back({std::string(words), pixels, is_too_long, is_dialog_});
  return width;
}

std::vector<std::string_view> Canvas::wrapped(std::string_view words, float width, TextStyle style) const {
  std::vector<std::string_view> lines;
  while (!words.empty()) {
    size_t end = find_line_break(words, 0);
    while (end < words.size()) {
      const size_t next = find_line_break(words, end);
      if (width_of(words.substr(0, next), style) > width) break;
      end = next;
    }
    lines.push_back(words.substr(0, end));
    words.remove_prefix(end < words.size() && words[end] == ' ' ? end + 1 : end);
  }
  return lines;
}

void Canvas::paragraph(Box box, std::string_view words, TextStyle style) const {
  const auto room = [&] {
    return std::max<size_t>(1, static_cast<size_t>(box.height() / (line_spacing * height_of(style))));
  };
  const float least = style.size * least_shrink;
  const auto fits = [&](float width) { return wrapped(words, width, style).size() <= room(); };
  while (!fits(box.width()) && style.size > least) style.size *= 0.96F;
  std::vector<std::string_view> lines = wrapped(words, box.width(), style);
  if (lines.size() > room()) {
    lines.resize(room());
    lines.back() = words.substr(lines.back().data() - words.data());
  } else if (style.align == Align::centre && lines.size() > 1) {
    // Centred lines look best about equally long.
    const auto even = wrapped(
        words, std::min(box.width(), width_of(words, style) / static_cast<float>(lines.size()) + 4 * height_of(style)),
        style);
    if (even.size() == lines.size()) lines = even;
  }
  const float height = line_spacing * height_of(style);
  box = box.centred(box.width(), height * static_cast<float>(lines.size()));
  for (const std::string_view line : lines) text(box.cut_top(height), line, style);
}

Pointer Canvas::sense(Box box) {
  ImGui::PushID(next_id_++);
  ImGui::SetCursorScreenPos(pixel({box.left, box.top}));
  const bool clicked =
      ImGui::InvisibleButton("area", {std::max(1.0F, box.width() * scale_), std::max(1.0F, box.height() * scale_)});
  ImGui::PopID();
  const ImVec2 mouse = ImGui::GetIO().MousePos;
  return {ImGui::IsItemHovered(), clicked, ImGui::IsItemActive(), {mouse.x / scale_, mouse.y / scale_}};
}

float Canvas::tab_width(std::string_view label, Face face) const { return width_of(label, {face}) + 36; }

bool Canvas::tab(Box& row, std::string_view label, bool on, Face face) {
  const Box cell = row.cut_left(tab_width(label, face));
  const Box box = cell.centred(cell.width() - 4, std::min(46.0F, cell.height() - 4));
  const Pointer pointer = sense(box);
  if (on || pointer.hovers) fill(box, on ? theme::control : theme::highlight, 9);
  text(box, label, {face, on || pointer.hovers ? theme::text : theme::muted, Align::centre});
  return pointer.clicked;
}

bool Canvas::tab_at_right(Box& row, std::string_view label, bool on, Face face) {
  Box cell = row.cut_right(tab_width(label, face));
  return tab(cell, label, on, face);
}

}  // namespace gpuworth
