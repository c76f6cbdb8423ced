#include "app/ui/svg_document.h"

#include <fmt/format.h>

#include "core/base/base64.h"
#include "core/base/control_characters.h"

namespace gpuworth {
namespace {

std::string escape_svg_text(std::string_view text) {
  std::string escaped;
  for (const char byte : escape_control_characters(text))
    escaped += byte == '&' ? "&amp;" : byte == '<' ? "&lt;" : byte == '>' ? "&gt;" : std::string(1, byte);
  return escaped;
}

/// The attributes of a fill or, with a `stroke_width`, of a stroke.
std::string format_paint(ImU32 colour, float stroke_width = 0) {
  const char* property = stroke_width > 0 ? "stroke" : "fill";
  std::string paint =
      fmt::format(R"({}="#{:02x}{:02x}{:02x}")", property, colour & 255, colour >> 8 & 255, colour >> 16 & 255);
  if (colour >> 24 < 255) paint += fmt::format(R"( {}-opacity="{:.3f}")", property, (colour >> 24) / 255.0);
  if (stroke_width > 0) paint += fmt::format(R"( stroke-width="{:.2f}" fill="none")", stroke_width);
  return paint;
}

std::string format_bounds(Box box) {
  return fmt::format(R"(x="{:g}" y="{:g}" width="{:g}" height="{:g}")", std::min(box.left, box.right),
                     std::min(box.top, box.bottom), std::abs(box.width()), std::abs(box.height()));
}

}  // namespace

void SvgDocument::add_rectangle(Box box, ImU32 colour, float radius, float stroke_width) {
  radius = std::min({radius, box.width() / 2, box.height() / 2});
  // Without crispEdges, adjacent cells show seams when the image is scaled.
  elements_ += fmt::format("<rect {} {} {}/>\n", format_bounds(box),
                           radius > 0 ? fmt::format(R"(rx="{:.1f}")", radius) : R"(shape-rendering="crispEdges")",
                           format_paint(colour, stroke_width));
}

void SvgDocument::add_circle(ImVec2 centre, float radius, ImU32 colour) {
  elements_ += fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{:.1f}\" {}/>\n", centre.x, centre.y, radius,
                           format_paint(colour));
}

void SvgDocument::add_path(std::span<const ImVec2> points, ImU32 colour, float stroke_width) {
  if (points.size() < 2) return;
  elements_ += stroke_width > 0 ? "<polyline points=\"" : "<polygon points=\"";
  for (const ImVec2 point : points) elements_ += fmt::format("{:.1f},{:.1f} ", point.x, point.y);
  elements_.back() = '"';
  elements_ += fmt::format(" {}/>\n", format_paint(colour, stroke_width));
}

void SvgDocument::add_image(Box box, std::string_view png, bool is_interpolated) {
  elements_ +=
      fmt::format("<image {} preserveAspectRatio=\"none\"{} xlink:href=\"data:image/png;base64,{}\"/>\n",
                  format_bounds(box), is_interpolated ? "" : R"( style="image-rendering:pixelated")", to_base64(png));
}

void SvgDocument::add_text(Box box, std::string_view text, ImU32 colour, const FontDescription& font) {
  const float em_size = box.height() / font.line_height;
  elements_ += fmt::format(
      "<text x=\"{:g}\" y=\"{:.1f}\" font-size=\"{:.2f}\" textLength=\"{:.1f}\" lengthAdjust=\"spacingAndGlyphs\"{}{} "
      "xml:space=\"preserve\" {}>{}</text>\n",
      box.left, box.top + font.ascent * em_size, em_size, box.width(),
      font.is_monospace ? R"( font-family="'JetBrains Mono', Consolas, monospace")" : "",
      font.is_bold ? R"( font-weight="600")" : "", format_paint(colour), escape_svg_text(text));
}

std::string SvgDocument::format_document(ImVec2 size, ImU32 background, std::string_view title) const {
  // ImGui, which measured the text, has no kerning or ligatures.
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" width="{0:g}" )"
      R"(height="{1:g}" viewBox="0 0 {0:g} {1:g}" font-family="Inter, Helvetica, Arial, sans-serif" )"
      R"(stroke-linejoin="round" style="font-kerning:none;font-variant-ligatures:none">)"
      "\n<title>{2}</title>\n<rect width=\"{0:g}\" height=\"{1:g}\" {3}/>\n{4}</svg>\n",
      size.x, size.y, escape_svg_text(title), format_paint(background), elements_);
}

}  // namespace gpuworth
