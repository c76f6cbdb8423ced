#include "app/ui/views/live_page.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace gpuworth {
namespace {

constexpr float live_panel_width = 720;
constexpr float thumbnail_width = 256;
constexpr float thumbnail_height = 144;
constexpr float thumbnail_label_height = 38;
constexpr float heat_legend_height = 46;
constexpr float array_card_padding = 16;

/// A heat map is stretched over `bounds`. An image keeps its aspect ratio, and is cropped if that fills them.
Box get_image_box(Box bounds, const ArrayImage& image, bool may_crop) {
  if (image.heat_range) return bounds;
  const auto width = static_cast<float>(image.size.width);
  const auto height = static_cast<float>(image.size.height);
  const float fitting_scale = std::min(bounds.width() / width, bounds.height() / height);
  const float filling_scale = std::max(bounds.width() / width, bounds.height() / height);
  const float scale =
      may_crop && filling_scale <= fitting_scale * max_cropped_aspect_ratio ? filling_scale : fitting_scale;
  return bounds.centred(width * scale, height * scale);
}

void draw_heat_legend(const Canvas& canvas, Box box, ValueRange range) {
  constexpr int step_count = 32;
  const HeatScale scale(range.low, range.high);
  Box strip = box.cut_top(14);
  const float step_width = strip.width() / step_count;
  for (int step = 0; step < step_count; ++step) {
    const ImU32 colour = scale.get_colour(std::lerp(range.low, range.high, (step + 0.5) / step_count));
    canvas.fill(strip.cut_left(step_width), {colour, colour});
  }
  const TextStyle style{Face::small, theme::muted, Align::left, 0.84F};
  canvas.text(box.cut_left(box.width() / 2), fmt::format("{:.3g}", range.low), style);
  canvas.text(box, fmt::format("{:.3g}", range.high), {style.face, style.colour, Align::right, style.size});
}

/// A wrong output holds still, beside the map of its wrong elements.
void draw_wrong_output(const View& view, Box box, const Result& result, Textures& textures) {
  Canvas& canvas = view.canvas;
  box = box.centred(box.width(), std::min(box.height(), box.width() / 2 + 60));
  canvas.fill(box, theme::panel, panel_radius);
  box = box.inset(24, 16);
  if (result.mismatch_map) {
    Box half = box.cut_right(box.width() / 2 - 12);
    box.cut_right(24);
    canvas.text(half.cut_top(44), "Wrong elements", {Face::body, theme::bad, Align::centre});
    draw_mismatch_map(canvas, half, result.mismatch_map, textures);
  }
  canvas.text(box.cut_top(44), "Output", {Face::body, theme::muted, Align::centre});
  draw_preview(canvas, box, result.output_preview, textures);
}

/// When a replayed method delivered its latest results, whatever the frame rate. Closer marks would not be distinct.
std::deque<Seconds> compute_replayed_arrival_times(Milliseconds round_trip, Seconds now) {
  const Seconds period = std::clamp<Seconds>(round_trip, live_history_duration / 400, Seconds(1e6));
  const Seconds latest = period * std::floor(now / period);
  std::deque<Seconds> times;
  for (int index = 0; now - (latest - index * period) <= live_history_duration; ++index)
    times.push_front(latest - index * period);
  return times;
}

}  // namespace

void LivePage::draw_output(const View& view) {
  const State& state = view.state;
  const Result* result = state.find_selected_result();
  const LiveFrame* frame = state.snapshot->live_frame.get();
  if (frame == nullptr || (result != nullptr && result->status != Status::ok)) return arrival_times_.clear();
  if (std::exchange(arriving_row_, frame->row) != frame->row) arrival_times_.clear();
  if (live_textures_.update(*frame)) arrival_times_.push_back(state.now);
  if (state.recording && result != nullptr && !state.is_frozen)
    arrival_times_ = compute_replayed_arrival_times(result->round_trip, state.now);
  std::erase_if(arrival_times_, [&](Seconds time) { return state.now - time > live_history_duration; });

  const Box window = view.canvas.whole();
  live_textures_.draw_image(view.canvas, get_image_box(window, frame->images.front(), true), 0);
  // Until the selected method delivers, the last result of another stays, dimmed.
  if (state.find_displayed_frame() == nullptr) view.canvas.fill(window, theme::shade);
}

void LivePage::draw_panels(const View& view, Box box) {
  axis_.follow(view.state);
  draw_live_panel(view, box.cut_left(live_panel_width), axis_, arrival_times_);
  box.cut_left(panel_gap);
  const Result* result = view.state.find_selected_result();
  if (const LiveFrame* frame = view.state.find_displayed_frame()) {
    draw_array_card(view, box.cut_right(thumbnail_width + 2 * array_card_padding), *frame);
  } else if (result != nullptr && result->status == Status::wrong && result->output_preview) {
    draw_wrong_output(view, box, *result, preview_textures_);
  } else if (result != nullptr && result->is_ranked() && view.state.recording) {
    view.canvas.paragraph(box, "This recording's output cannot be redrawn on this machine.",
                          {Face::body, theme::muted, Align::centre});
  }
}

/// The inputs of the output on the screen, and the colour scale of a heat map.
void LivePage::draw_array_card(const View& view, Box box, const LiveFrame& frame) const {
  const Canvas& canvas = view.canvas;
  const ArrayDescriptors arrays = describe_arrays(frame.shape);
  const std::optional<ValueRange> heat_range = view.state.hides_times ? std::nullopt : frame.images.front().heat_range;
  constexpr float input_height = thumbnail_label_height + thumbnail_height;
  const float fixed_height =
      array_card_padding + 4 + (heat_range ? thumbnail_label_height + heat_legend_height - 8 : 0);
  const size_t input_count = std::min(frame.images.size() - 1,
                                      static_cast<size_t>(std::max(0.0F, box.height() - fixed_height) / input_height));
  if (input_count == 0 && !heat_range) return;
  box = box.cut_top(fixed_height + input_height * static_cast<float>(input_count));
  canvas.fill(box, theme::translucent_panel, panel_radius);
  box = box.inset(array_card_padding, 4);
  for (size_t index = 0; index < input_count; ++index) {
    canvas.text(box.cut_top(thumbnail_label_height), arrays.inputs.at(index).label, {Face::small, theme::text});
    live_textures_.draw_image(canvas, get_image_box(box.cut_top(thumbnail_height), frame.images[index + 1], false),
                              index + 1);
  }
  if (!heat_range) return;
  canvas.text(box.cut_top(thumbnail_label_height), fmt::format("On screen: {}", arrays.outputs.front().label),
              {Face::small, theme::text});
  draw_heat_legend(canvas, box.cut_top(heat_legend_height), *heat_range);
}

}  // namespace gpuworth
