#include <algorithm>

#include "app/ui/textures.h"
#include "app/ui/views/views.h"
#include "core/operations/mismatch_map.h"
#include "core/problem/heat_scale.h"

namespace gpuworth {
namespace {

/// The largest box of the operand's proportions, though never so thin that it cannot be seen.
Box fitted(Box room, Extent extent) {
  const float aspect = std::clamp(static_cast<float>(extent.columns) / static_cast<float>(extent.rows), 1.0F / 3, 3.0F);
  const float width = std::min(room.width(), room.height() * aspect);
  return room.centred(width, width / aspect);
}

Box cell_box(Box map, const Preview& matrix, size_t row, size_t column) {
  const float width = map.width() / static_cast<float>(matrix.columns);
  const float height = map.height() / static_cast<float>(matrix.rows);
  const float left = map.left + width * static_cast<float>(column);
  const float top = map.top + height * static_cast<float>(row);
  return {left, top, left + width, top + height};
}

void write_values(const Canvas& canvas, Box map, const Preview& matrix) {
  const Box first = cell_box(map, matrix, 0, 0);
  if (first.width() < 56 || first.height() < 26) return;
  const HeatScale scale(matrix);
  for (size_t cell = 0; cell < matrix.cells.size(); ++cell) {
    const Box box = cell_box(map, matrix, cell / matrix.columns, cell % matrix.columns);
    const double value = matrix.value(cell);
    const std::string label = std::abs(value) < 1 ? fmt::format("{:.2g}", value) : fmt::format("{:.3g}", value);
    const bool on_light = (scale.get_colour(value) >> IM_COL32_G_SHIFT & 255) > 140;
    const float size = std::min(1.0F, (box.width() - 8) / canvas.width_of(label, {Face::small}));
    canvas.text(box, label,
                {Face::small, on_light ? theme::both(0x0F1216, 0x0F1216) : theme::both(0xEEF1F6, 0xEEF1F6),
                 Align::centre, size});
  }
}

/// The cell under the mouse, as "[row, column] = value".
std::string hovered_value(Canvas& canvas, Box map, const Preview& matrix) {
  const Pointer pointer = canvas.sense(map);
  if (!pointer.hovers) return {};
  const auto index = [](float share, size_t count) {
    return std::min(count - 1, static_cast<size_t>(std::max(0.0F, share) * static_cast<float>(count)));
  };
  const size_t row = index((pointer.at.y - map.top) / map.height(), matrix.rows);
  const size_t column = index((pointer.at.x - map.left) / map.width(), matrix.columns);
  canvas.outline(cell_box(map, matrix, row, column).inset(-2, -2), theme::text, 0);
  const double value = matrix.value(row * matrix.columns + column);
  return fmt::format("[{}{}, {}] = {}", matrix.source.batch > 1 ? "0, " : "", matrix.source_row(row),
                     matrix.source_column(column), format_element(matrix.type, value));
}

void show_tooltip(const Canvas& canvas, const std::string& text) {
  const ImVec2 mouse = ImGui::GetIO().MousePos;
  const ImVec2 size = ImGui::CalcTextSize(text.c_str());
  const float pad = 12 * canvas.scale();
  const ImVec2 corner{mouse.x + 2 * pad, mouse.y - size.y - 2 * pad};
  ImDrawList& above = *ImGui::GetForegroundDrawList();
  above.AddRectFilled({corner.x - pad, corner.y - pad / 2}, {corner.x + size.x + pad, corner.y + size.y + pad / 2},
                      canvas.ink(theme::control), pad / 2);
  above.AddText(corner, canvas.ink(theme::text), text.c_str());
}

/// In place of an operand that a result file has no preview of.
void draw_preview_placeholder(const Canvas& canvas, Box bounds, const ArrayDescriptor& array) {
  const Extent extent = array.extent;
  const Box box = fitted(bounds, extent);
  canvas.fill(box, theme::highlight);
  const std::string size = is_pixel(array.type) ? fmt::format("{}x{}", extent.columns, extent.rows) : to_string(extent);
  // The labels of a thin operand extend past its box.
  Box labels = bounds.centred(bounds.width(), 72);
  canvas.text(labels.cut_top(38), size, {Face::body, theme::muted, Align::centre});
  canvas.text(labels, "no preview", {Face::small, theme::muted, Align::centre});
}

void draw_caption(const Canvas& canvas, Box line, std::string_view title, std::string_view note, Colour note_colour,
                  Align align) {
  line.cut_left(canvas.text(line, title, {Face::body, theme::muted}) + 16);
  canvas.paragraph(line.inset(0, 2), note,
                   {Face::small, note_colour, align, canvas.width_of(note, {Face::small}) > line.width() ? 0.84F : 1});
}

constexpr float caption_height = 50;

/// Side by side, cut from the top of `box`.
void draw_inputs(Canvas& canvas, Box& box, const ProblemInfo& problem, const std::vector<ArrayDescriptor>& inputs,
                 Textures& textures) {
  constexpr float gap = 16;
  const bool has_several = inputs.size() > 1;
  const auto count = static_cast<float>(inputs.size());
  const float width = (box.width() - gap * (count - 1)) / count;
  Box row = box.cut_top(has_several ? std::min(box.height() / 2, caption_height + width) : box.height() / 2 - 5);
  for (size_t index = 0; index < inputs.size(); ++index) {
    Box cell = index + 1 < inputs.size() ? row.cut_left(width) : row.cut_right(width);
    row.cut_left(gap);
    draw_caption(canvas, cell.cut_top(caption_height), inputs[index].label, problem.input_names.at(index),
                 has_several ? theme::faint : theme::muted, has_several ? Align::left : Align::right);
    draw_preview(canvas, cell, problem.input_previews[index], textures);
    if (!problem.input_previews[index]) draw_preview_placeholder(canvas, cell, inputs[index]);
  }
}

}  // namespace

void draw_preview(Canvas& canvas, Box room, const SharedPreview& preview, Textures& textures) {
  if (!preview) return;
  // An operation may draw its output as an image of another aspect ratio.
  const Box box = fitted(room, is_pixel(preview->type) ? Extent{1, preview->rows, preview->columns} : preview->source);
  canvas.image(box, textures.of(preview));
  if (is_pixel(preview->type)) return;
  write_values(canvas, box, *preview);
  if (const std::string value = hovered_value(canvas, box, *preview); !value.empty()) show_tooltip(canvas, value);
}

void draw_mismatch_map(const Canvas& canvas, Box room, const SharedPreview& map, Textures& textures) {
  const Box box = fitted(room, map->source);
  canvas.image(box, textures.of(map, true));
  for (size_t cell = 0; cell < map->cells.size(); ++cell) {
    if (map->value(cell) == reported_mismatch_value)
      canvas.outline(cell_box(box, *map, cell / map->columns, cell % map->columns).inset(-7, -7), theme::text, 7);
  }
}

void draw_operands(const View& view, Box box, Textures& textures) {
  Canvas& canvas = view.canvas;
  canvas.fill(box, theme::panel, panel_radius);
  if (!view.state.snapshot->has_problem()) return draw_spinner(view, box.centre(), 24, theme::muted);
  const ProblemInfo& problem = view.state.snapshot->displayed.problem;

  box = box.inset(24, 10);
  box.cut_bottom(14);

  const ArrayDescriptors arrays = describe_arrays(problem.shape);
  const ArrayDescriptor& output = arrays.outputs.front();
  if (!arrays.inputs.empty()) draw_inputs(canvas, box, problem, arrays.inputs, textures);
  box.cut_top(10);

  const Result* result = view.state.find_selected_result();
  const bool is_wrong = result != nullptr && result->status == Status::wrong;

  std::string note = result != nullptr ? result->verification : "";
  if (is_wrong) {
    const bool is_other_size = result->output_preview && result->output_preview->source != output.extent;
    note = is_other_size ? fmt::format("wrong at {}, shown here", to_string(result->output_preview->source)) : "wrong";
    if (result->mismatch_map) note += is_other_size ? ", in red" : " elements in red, the first ringed";
  }
  draw_caption(canvas, box.cut_top(caption_height), output.label, note, is_wrong ? theme::bad : theme::good,
               Align::right);
  if (is_wrong && result->mismatch_map) {
    draw_preview(canvas, box.cut_left(box.width() / 2 - 8), result->output_preview, textures);
    box.cut_left(16);
    return draw_mismatch_map(canvas, box, result->mismatch_map, textures);
  }
  if (result != nullptr && result->output_preview) return draw_preview(canvas, box, result->output_preview, textures);
  if (view.state.recording && result != nullptr && (is_wrong || result->status == Status::ok))
    return draw_preview_placeholder(canvas, box, output);
  canvas.fill(fitted(box, output.extent), theme::highlight);
  if (result == nullptr || result->status == Status::ok) draw_spinner(view, box.centre(), 20, theme::muted);
}

}  // namespace gpuworth
