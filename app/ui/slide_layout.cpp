#include "app/ui/slide_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "app/presentation/presentation_limits.h"
#include "app/ui/line_breaks.h"

namespace gpuworth {
namespace {

/// The least width and height that `Canvas::scale_for` gives any screen.
constexpr Box smallest_slide_screen{0, 0, 1600, 1080};
constexpr float slide_line_spacing = 1.06F;
constexpr float slide_column_gap = 64;
constexpr float slide_row_gap = 40;
constexpr float code_padding_x = 40;
constexpr float code_padding_y = 30;

/// Font heights at a scale of 1. Each part is scaled down in steps until it fits.
constexpr float cover_title_height = 128;
constexpr float slide_title_height = 86;
constexpr float bullet_height = 66;
constexpr float slide_note_height = 48;
constexpr float slide_code_height = 56;
constexpr int scale_step_count = 16;
constexpr int last_legible_step = 7;

constexpr float get_step_scale(int step) { return 1 - 0.04F * static_cast<float>(step); }

/// Keeps "732 µs" on one line.
bool is_inside_short_figure(const FilledText& text, size_t offset) {
  return std::ranges::any_of(text.field_ranges, [&](const auto& range) {
    return range.first < offset && offset < range.second && range.second - range.first < 12;
  });
}

class SlideLayouter {
 public:
  SlideLayouter(const Slide& slide, const FilledSlide& filled, Fonts& fonts)
      : slide_(slide), texts_(filled.texts), fonts_(fonts) {
    layout_.texts.resize(texts_.size());
    for (const auto line : std::views::split(slide.code.text, '\n')) {
      ++code_line_count_;
      const float width = fonts.measure_text(std::string_view(line), Face::slide_code);
      if (width > code_width_) std::tie(code_width_, widest_code_line_) = std::pair(width, code_line_count_);
    }
  }

  SlideLayout lay_out(Box screen) {
    Box area = screen.centred(std::min(screen.width(), 1920.0F), std::min(screen.height(), 1200.0F));
    area = area.inset(area.width() * 0.06F, 0);
    layout_.footer = area.cut_bottom(84).inset(0, 20);
    area.cut_top(72);
    const bool is_cover = slide_.bullets.empty() && slide_.code.text.empty() && slide_.image_path.empty();
    if (is_cover) {
      shrink_until_fits([&](float scale) { return lay_out_cover(area, scale); });
      return layout_;
    }
    shrink_until_fits(
        [&](float scale) { return lay_out_two_lines(0, area, Face::headline, slide_title_height * scale); });
    area.cut_top(layout_.texts[0].box.height() + 14);
    layout_.rule = area.cut_top(7).cut_left(110);
    area.cut_top(52);
    area.cut_bottom(16);
    if (!slide_.note.text.empty()) {
      shrink_until_fits(
          [&](float scale) { return lay_out_two_lines(1, area, Face::slide_body, slide_note_height * scale); });
      layout_.texts[1].box = area.cut_bottom(layout_.texts[1].box.height());
      area.cut_bottom(32);
    }
    if (!slide_.image_path.empty()) lay_out_image(area);
    shrink_until_fits([&](float scale) { return lay_out_body(area, scale); });
    balance_body(area.bottom);
    return layout_;
  }

 private:
  using Error = std::optional<LocatedText>;

  void shrink_until_fits(const std::function<Error(float scale)>& lay_out_at) {
    for (int step = 0; step < scale_step_count; ++step) {
      const Error error = lay_out_at(get_step_scale(step));
      if (!error) return;
      if (step == last_legible_step) layout_.errors.push_back(*error);
    }
  }

  /// At the top of `area`.
  const TextBlock& wrap_text(size_t index, Box area, Face face, float font_height) {
    const std::string_view text = texts_[index].text;
    TextBlock block{face, font_height};
    float line_width = 0;
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
      for (end = find_line_break(text, begin); is_inside_short_figure(texts_[index], end);)
        end = find_line_break(text, end);
      line_width += fonts_.measure_text(text.substr(begin, end - begin), face) * font_height;
      if (block.line_ranges.empty() || line_width > area.width()) {
        begin += text[begin] == ' ' ? 1 : 0;
        block.line_ranges.emplace_back(begin, end);
        line_width = fonts_.measure_text(text.substr(begin, end - begin), face) * font_height;
        block.is_too_wide = block.is_too_wide || line_width > area.width();
      }
      block.line_ranges.back().second = end;
    }
    block.box = area.cut_top(static_cast<float>(block.line_ranges.size()) * font_height * slide_line_spacing);
    return layout_.texts[index] = block;
  }

  [[nodiscard]] LocatedText make_text_error(size_t index) const {
    const std::string name = index == 0 ? "the caption" : index == 1 ? "the note" : fmt::format("bullet {}", index - 1);
    const char* cause = layout_.texts[index].is_too_wide ? "it has a word that is wider than its column"
                        : index < 2                      ? "shorten it"
                                                         : "shorten the text, or split the slide";
    return {fmt::format("{} does not fit on the slide: {}", name, cause), slide_.get_texts()[index]->line};
  }

  Error lay_out_two_lines(size_t index, Box area, Face face, float font_height) {
    const TextBlock& block = wrap_text(index, area, face, font_height);
    return block.is_too_wide || block.line_ranges.size() > 2 ? Error(make_text_error(index)) : std::nullopt;
  }

  /// A title, and a note as its subtitle, about the middle of the screen.
  Error lay_out_cover(Box area, float scale) {
    constexpr float rule_space = 88;
    const TextBlock& title = wrap_text(0, area, Face::slide_title, cover_title_height * scale);
    const TextBlock& note = wrap_text(1, area, Face::slide_body, bullet_height * scale);
    const float title_height = title.box.height();
    const float height = title_height + rule_space + note.box.height();
    Box rest = area.centred(area.width(), height);
    layout_.texts[0].box = rest.cut_top(title_height);
    layout_.rule = rest.cut_top(rule_space).inset(0, rule_space / 2 - 5).cut_left(160);
    layout_.texts[1].box = rest;
    if (title.is_too_wide || title_height + rule_space > area.height()) return make_text_error(0);
    return note.is_too_wide || height > area.height() ? Error(make_text_error(1)) : std::nullopt;
  }

  /// Cut from the right of `area`, and level with the first line of any text.
  void lay_out_image(Box& area) {
    const bool has_text = !slide_.bullets.empty() || !slide_.code.text.empty();
    Box bounds = area.cut_right(area.width() * (has_text ? 0.42F : 1));
    area.cut_right(slide_column_gap);
    if (!slide_.image) return;
    const auto width = static_cast<float>(slide_.image->source.columns);
    const auto height = static_cast<float>(slide_.image->source.rows);
    const float scale = std::min(bounds.width() / width, bounds.height() / height);
    layout_.image = bounds.cut_top(height * scale).centred(width * scale, height * scale);
  }

  /// Moves a short body down, by a third of the space that is left under it.
  void balance_body(float bottom) {
    std::vector<Box*> boxes{&layout_.image, &layout_.code_panel, &layout_.code};
    for (TextBlock& bullet : std::span(layout_.texts).subspan(2)) boxes.push_back(&bullet.box);
    const float offset = std::clamp((bottom - std::ranges::max(boxes, {}, &Box::bottom)->bottom) / 3, 0.0F, 120.0F);
    for (Box* box : boxes) *box = {box->left, box->top + offset, box->right, box->bottom + offset};
  }

  Error lay_out_bullets(Box area, float scale) {
    const float font_height = bullet_height * scale;
    area.cut_left(bullet_indent * font_height);
    Error error;
    for (size_t index = 2; index < texts_.size(); ++index) {
      const TextBlock& block = wrap_text(index, area, Face::slide_body, font_height);
      if (!error && (block.is_too_wide || block.box.bottom > area.bottom)) error = make_text_error(index);
      area.cut_top(block.box.height() + 0.5F * font_height);
    }
    return error;
  }

  /// The code goes above the bullets or, if only that fits, on their left.
  Error lay_out_body(Box area, float scale) {
    if (slide_.code.text.empty()) return lay_out_bullets(area, scale);
    const float font_height = layout_.code_font_height = slide_code_height * scale;
    const float width = code_width_ * font_height + 2 * code_padding_x;
    const float height = static_cast<float>(code_line_count_) * font_height + 2 * code_padding_y;
    Box below = area;
    layout_.code_panel = below.cut_top(height);
    below.cut_top(slide_row_gap);
    Error error = lay_out_bullets(below, scale);
    if (error && width < 0.62F * area.width()) {
      Box beside = area;
      layout_.code_panel = beside.cut_left(width).cut_top(height);
      beside.cut_left(slide_column_gap);
      error = lay_out_bullets(beside, scale);
    }
    layout_.code = layout_.code_panel.inset(code_padding_x, code_padding_y);
    if (width > area.width()) {
      return LocatedText{
          fmt::format(
              "line {} of the code does not fit on the slide: the limit here is {} columns", widest_code_line_,
              static_cast<int>(layout_.code.width() / font_height / fonts_.measure_text("0", Face::slide_code))),
          slide_.code.line};
    }
    if (height <= area.height()) return error;
    return LocatedText{
        fmt::format("the code does not fit on the slide: it has {} lines, and the limit here is {}", code_line_count_,
                    static_cast<int>((area.height() - 2 * code_padding_y) / font_height)),
        slide_.code.line};
  }

  const Slide& slide_;
  const std::vector<FilledText>& texts_;
  Fonts& fonts_;
  SlideLayout layout_;
  size_t code_line_count_ = 0;
  size_t widest_code_line_ = 0;
  float code_width_ = 0;  ///< In font heights.
};

}  // namespace

SlideLayout lay_out_slide(const Slide& slide, const FilledSlide& filled, Box screen, Fonts& fonts) {
  return SlideLayouter(slide, filled, fonts).lay_out(screen);
}

void require_slides_fit(const Presentation& presentation) {
  Fonts fonts;
  std::vector<std::string> errors;
  for (const Scene& scene : presentation.scenes) {
    if (scene.page != Page::slide || errors.size() >= max_reported_presentation_errors) continue;
    const SlideLayout layout =
        lay_out_slide(scene.slide, fill_slide_with_placeholders(scene), smallest_slide_screen, fonts);
    for (const auto& [text, line] : layout.errors)
      errors.push_back(fmt::format("{}:{}: {}", presentation.name, line, text));
  }
  if (!errors.empty()) throw InputError("{}", fmt::join(errors, "\n"));
}

}  // namespace gpuworth
