#include "app/ui/views/slide_page.h"

#include "app/ui/listing.h"
#include "app/ui/slide_layout.h"

namespace gpuworth {
namespace {

constexpr Colour slide_accent = theme::good;

TextStyle make_slide_style(const Canvas& canvas, Face face, float font_height, Colour colour) {
  return {face, colour, Align::left, font_height / canvas.height_of({face})};
}

/// Figures are in the accent colour.
void draw_text_block(const Canvas& canvas, const TextBlock& block, const FilledText& filled, Colour colour) {
  Box rest = block.box;
  for (const auto& [line_begin, line_end] : block.line_ranges) {
    Box line = rest.cut_top(block.box.height() / static_cast<float>(block.line_ranges.size()));
    line.right += 0.02F * line.width();  // Rasterized glyphs can be slightly wider than their metrics.
    size_t offset = line_begin;
    const auto draw_until = [&, end = line_end](size_t span_end, Colour span_colour) {
      span_end = std::clamp(span_end, offset, end);
      line.cut_left(canvas.text(line, std::string_view(filled.text).substr(offset, span_end - offset),
                                make_slide_style(canvas, block.face, block.font_height, span_colour)));
      offset = span_end;
    };
    for (const auto& [field_begin, field_end] : filled.field_ranges) {
      draw_until(field_begin, colour);
      draw_until(field_end, slide_accent);
    }
    draw_until(line_end, colour);
  }
}

void draw_slide_code(const Canvas& canvas, const Slide& slide, const SlideLayout& layout) {
  const Box panel = layout.code_panel;
  canvas.fill(panel, theme::panel, panel_radius);
  const float pitch = canvas.width_of("0", make_slide_style(canvas, Face::slide_code, layout.code_font_height, {}));
  Box rest = layout.code;
  constexpr size_t unwrapped_column_count = 100'000;
  for (const ListingRow& row : make_listing(slide.code.text, unwrapped_column_count, {}).rows) {
    const Box line = rest.cut_top(layout.code_font_height);
    const bool is_highlighted = std::ranges::contains(slide.highlighted_lines, row.line);
    if (is_highlighted) {
      canvas.fill({panel.left, line.top, panel.right, line.bottom}, theme::blend(theme::panel, slide_accent, 0.15F));
      canvas.fill({panel.left, line.top, panel.left + 8, line.bottom}, slide_accent);
    }
    float left = line.left + (row.pieces.empty() ? 0 : pitch * static_cast<float>(row.pieces.front().column));
    for (const ListingRow::Piece& piece : row.pieces) {
      left += canvas.text(
          {left, line.top, panel.right, line.bottom}, piece.text,
          make_slide_style(canvas, Face::slide_code, layout.code_font_height, get_token_colour(piece.token)));
    }
  }
}

/// The scene's number, and the machines that its figures are from.
void draw_slide_footer(const View& view, Box line, const std::vector<FigureOrigin>& origins) {
  const Canvas& canvas = view.canvas;
  const State& state = view.state;
  const std::string position = fmt::format("{} / {}", state.scene_index + 1, state.presentation->scenes.size());
  if (state.scene_index > 0) line.cut_right(canvas.text(line, position, {Face::body, theme::faint, Align::right}) + 32);
  if (state.is_recording_video) draw_badge(canvas, line, "Recording", theme::bad);
  for (size_t index = 0; index < origins.size(); ++index) {
    const FigureOrigin& origin = origins[index];
    Box share = line;
    share = share.cut_left(line.width() / static_cast<float>(origins.size() - index));
    if (origin.is_replay)
      draw_badge(canvas, share, fmt::format("Replay{}", origins.size() > 1 ? replayed_figure_mark : ""), theme::muted);
    const std::string text =
        fmt::format("Measured {} · {}", origin.recording != nullptr ? origin.recording->machine.date : "here",
                    format_device_names(origin.devices));
    line.left = share.left + canvas.text(share, text, {Face::small, theme::muted}) + 32;
  }
}

}  // namespace

void SlidePage::draw(const View& view) {
  Canvas canvas = view.canvas.with_default_scale();
  const Scene& scene = view.state.presentation->scenes.at(view.state.scene_index);
  const Slide& slide = scene.slide;
  const FilledSlide filled = fill_slide(view.state, scene);
  const SlideLayout layout = lay_out_slide(slide, filled, canvas.whole(), canvas.get_fonts());

  draw_text_block(canvas, layout.texts[0], filled.texts[0], theme::text);
  canvas.fill(layout.rule, slide_accent, layout.rule.height() / 2);
  const size_t visible_count = std::min(view.state.visible_bullet_count, slide.bullets.size());
  // The note comes with the last bullet, since it may be their conclusion.
  if (visible_count == slide.bullets.size()) draw_text_block(canvas, layout.texts[1], filled.texts[1], theme::muted);
  for (size_t index = 2; index < 2 + visible_count; ++index) {
    const TextBlock& block = layout.texts[index];
    canvas.disc(
        {block.box.left - (bullet_indent - 0.16F) * block.font_height, block.box.top + 0.56F * block.font_height},
        0.12F * block.font_height, slide_accent);
    draw_text_block(canvas, block, filled.texts[index], theme::text);
  }
  if (!slide.code.text.empty()) draw_slide_code(canvas, slide, layout);
  if (slide.image) canvas.image(layout.image, textures_.of(slide.image));
  draw_slide_footer({canvas, view.state, view.actions}, layout.footer, filled.origins);
}

}  // namespace gpuworth
