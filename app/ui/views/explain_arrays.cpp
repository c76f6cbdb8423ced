#include <algorithm>
#include <cmath>

#include "app/ui/views/explain_page.h"
#include "core/trace/request_cost.h"

namespace gpuworth {
namespace {

constexpr float array_gap = 22;
constexpr float array_label_height = 30;
constexpr float min_marker_side = 3.5F;
constexpr size_t max_drawn_row_bytes = 1024;

/// Where one array is drawn.
struct ArrayGrid {
  Box box;
  size_t row_bytes = 1;
  size_t row_count = 1;

  [[nodiscard]] float get_x(size_t byte_in_row) const {
    return box.left + box.width() * static_cast<float>(byte_in_row) / static_cast<float>(row_bytes);
  }
  [[nodiscard]] float get_y(size_t row) const {
    return box.top + box.height() * static_cast<float>(row) / static_cast<float>(row_count);
  }
  /// Only as far as the end of the row.
  [[nodiscard]] Box get_box(size_t offset, size_t size) const {
    const size_t row = offset / row_bytes;
    const size_t start = offset % row_bytes;
    return {get_x(start), get_y(row), get_x(std::min(start + size, row_bytes)), get_y(row + 1)};
  }
};

/// A vector, or a very wide matrix, is wrapped at a multiple of the sectors or of the banks.
ArrayGrid make_array_grid(const TracedArray& array, Box slot) {
  const size_t wrapped_row_bytes = array.space == MemorySpace::shared ? bank_count * bank_bytes : 8 * sector_bytes;
  const bool wraps = array.row_bytes == array.byte_count || array.row_bytes > max_drawn_row_bytes;
  ArrayGrid grid{{}, wraps ? std::min(array.byte_count, wrapped_row_bytes) : array.row_bytes};
  grid.row_count = divide_up(array.byte_count, grid.row_bytes);
  const auto rows = static_cast<float>(grid.row_count);
  const float columns =
      static_cast<float>(grid.row_bytes) / static_cast<float>(std::min<size_t>(array.element_bytes, 4));
  // Elements are stretched, within limits, to fill the slot.
  const float cell_side = std::min(slot.width() / columns, 28.0F);
  const float height = std::min(slot.height(), rows * std::max(cell_side * 1.15F, 8.0F));
  const float width = std::min(columns * cell_side, std::max(2.5F * columns * height / rows, slot.width() / 2));
  grid.box = slot.centred(width, height);
  return grid;
}

/// Side by side. An array that the warp seldom accesses, such as a matmul's output, gets less width.
void lay_out_arrays(const KernelTrace& trace, MemorySpace space, Box box, std::vector<ArrayGrid>& grids) {
  std::vector<size_t> step_counts(trace.arrays.size());
  for (const TraceStep& step : trace.steps) {
    if (step.kind != StepKind::barrier && trace.arrays[step.array].space == space) ++step_counts[step.array];
  }
  const auto get_weight = [&](size_t index) {
    return 8 * step_counts[index] < std::ranges::max(step_counts) ? 0.4F : 1;
  };
  float total_weight = 0;
  float total_gap = -array_gap;
  for (size_t index = 0; index < trace.arrays.size(); ++index) {
    if (trace.arrays[index].space != space) continue;
    total_weight += get_weight(index);
    total_gap += array_gap;
  }
  const float width = std::max(box.width() - total_gap, 1.0F);
  for (size_t index = 0; index < trace.arrays.size(); ++index) {
    if (trace.arrays[index].space != space) continue;
    grids[index] = make_array_grid(trace.arrays[index], box.cut_left(width * get_weight(index) / total_weight));
    box.cut_left(array_gap);
  }
}

void fill_byte_range(const Canvas& canvas, const ArrayGrid& grid, size_t offset, size_t size, Colour colour) {
  for (const size_t end = std::min(offset + size, grid.row_bytes * grid.row_count); offset < end;) {
    Box box = grid.get_box(offset, end - offset);
    const size_t whole_row_count = offset % grid.row_bytes == 0 ? (end - offset) / grid.row_bytes : 0;
    const size_t end_row = offset / grid.row_bytes + std::max<size_t>(whole_row_count, 1);
    box.bottom = grid.get_y(end_row);
    canvas.fill(box, colour);
    offset = end_row * grid.row_bytes;
  }
}

/// The elements that the warp accessed in earlier steps, as merged ranges.
void draw_access_history(const Canvas& canvas, const ArrayGrid& grid, const TraceCursor& cursor, size_t array) {
  std::vector<std::pair<size_t, size_t>> ranges;
  for (const TraceStep& step : std::span(cursor.trace.steps).first(cursor.step_index)) {
    if (step.array != array) continue;
    for (const int64_t offset : step.offsets) {
      if (offset != inactive_lane) ranges.emplace_back(offset, offset + step.access_bytes);
    }
  }
  std::ranges::sort(ranges);
  for (size_t index = 0; index < ranges.size();) {
    auto [start, end] = ranges[index];
    for (; index < ranges.size() && ranges[index].first <= end; ++index) end = std::max(end, ranges[index].second);
    fill_byte_range(canvas, grid, start, end - start, theme::blend(theme::control, theme::text, 0.3F));
  }
}

/// What the work-group last copied into shared memory, and where from. It stays until the next copy.
void draw_group_tiles(const Canvas& canvas, const std::vector<ArrayGrid>& grids, const TraceCursor& cursor) {
  constexpr Colour tile_colour = theme::both(0x4AA3F5, 0x1462D6);
  for (size_t index = cursor.step_index + 1; index-- > 0;) {
    const std::vector<ArrayRange>& ranges = cursor.trace.steps[index].group_ranges;
    if (ranges.empty()) continue;
    const Colour colour = theme::blend(theme::control, tile_colour, index == cursor.step_index ? 0.85F : 0.35F);
    for (const auto& [array, offset, size] : ranges) fill_byte_range(canvas, grids[array], offset, size, colour);
    return;
  }
}

void draw_grid_lines(const Canvas& canvas, const ArrayGrid& grid, MemorySpace space) {
  const Box box = grid.box;
  const Colour colour = theme::blend(theme::control, theme::panel, 0.7F);
  if (box.height() * canvas.scale() >= 7 * static_cast<float>(grid.row_count)) {
    for (size_t row = 1; row < grid.row_count; ++row)
      canvas.line(std::array{ImVec2(box.left, grid.get_y(row)), ImVec2(box.right, grid.get_y(row))}, colour, 1);
  }
  if (space != MemorySpace::global || grid.row_bytes % sector_bytes != 0) return;
  for (size_t byte = sector_bytes; byte < grid.row_bytes; byte += sector_bytes)
    canvas.line(std::array{ImVec2(grid.get_x(byte), box.top), ImVec2(grid.get_x(byte), box.bottom)}, colour, 1.5F);
}

void draw_array_label(const Canvas& canvas, const TracedArray& array, Box grid_box, bool is_accessed) {
  const bool is_shared = array.space == MemorySpace::shared;
  const float top = is_shared ? grid_box.bottom : grid_box.top - array_label_height;
  canvas.text({grid_box.left - array_gap / 2, top, grid_box.right + array_gap / 2, top + array_label_height},
              is_shared ? "shared " + array.name : array.name,
              {Face::small, is_accessed ? theme::text : theme::muted, Align::centre});
}

ImVec2 get_thread_position(Box row, size_t lane) {
  return {row.left + row.width() * (static_cast<float>(lane) + 0.5F) / warp_size, row.centre().y};
}

void draw_step_accesses(const Canvas& canvas, const ArrayGrid& grid, Box thread_row, const TraceCursor& cursor) {
  const TraceStep& step = cursor.get_step();
  if (cursor.trace.arrays[step.array].space == MemorySpace::global) {
    for (const size_t sector : find_accessed_blocks(step.offsets, step.access_bytes, sector_bytes))
      fill_byte_range(canvas, grid, sector * sector_bytes, sector_bytes,
                      theme::blend(theme::control, cursor.colour, 0.45F));
  }
  const Colour line_colour{(cursor.colour.in_dark & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 105),
                           (cursor.colour.in_light & ~IM_COL32_A_MASK) | IM_COL32(0, 0, 0, 105)};
  const float travelled = step.kind == StepKind::load ? 1 - cursor.phase : cursor.phase;
  for (size_t lane = 0; lane < warp_size; ++lane) {
    if (step.offsets[lane] == inactive_lane) continue;
    const Box element = grid.get_box(static_cast<size_t>(step.offsets[lane]), step.access_bytes);
    const ImVec2 thread = get_thread_position(thread_row, lane);
    const ImVec2 target = element.centre();
    canvas.line(std::array{thread, target}, line_colour, 1.4F);
    canvas.fill(
        element.centred(std::max(element.width(), min_marker_side), std::max(element.height(), min_marker_side)),
        cursor.colour);
    if (cursor.phase > 0)
      canvas.disc({std::lerp(thread.x, target.x, travelled), std::lerp(thread.y, target.y, travelled)}, 3,
                  cursor.colour);
  }
}

void draw_warp_threads(const Canvas& canvas, Box row, const TraceCursor& cursor) {
  const TraceStep& step = cursor.get_step();
  const float radius = std::min(7.0F, row.width() / warp_size * 0.36F);
  if (step.kind == StepKind::barrier) canvas.fill(row.centred(row.width(), 4 * radius), cursor.colour, 2 * radius);
  for (size_t lane = 0; lane < warp_size; ++lane) {
    const Colour colour = step.kind == StepKind::barrier        ? theme::panel
                          : step.offsets[lane] == inactive_lane ? theme::control
                                                                : theme::text;
    canvas.disc(get_thread_position(row, lane), radius, colour);
  }
}

}  // namespace

void draw_trace_arrays(const Canvas& canvas, Box box, const TraceCursor& cursor) {
  const KernelTrace& trace = cursor.trace;
  const TraceStep& step = cursor.get_step();
  const bool has_shared = std::ranges::contains(trace.arrays, MemorySpace::shared, &TracedArray::space);
  const float thread_row_height = std::clamp(box.height() * 0.16F, 30.0F, 64.0F);
  std::vector<ArrayGrid> grids(trace.arrays.size());
  box.cut_top(array_label_height);
  if (has_shared) {
    box.cut_bottom(array_label_height);
    lay_out_arrays(trace, MemorySpace::shared, box.cut_bottom((box.height() - thread_row_height) * 0.45F), grids);
  }
  Box thread_row = box.cut_bottom(thread_row_height);
  if (!has_shared) thread_row.top = thread_row.bottom - 26;
  lay_out_arrays(trace, MemorySpace::global, box, grids);

  for (size_t index = 0; index < grids.size(); ++index) {
    fill_byte_range(canvas, grids[index], 0, trace.arrays[index].byte_count, theme::control);
    draw_array_label(canvas, trace.arrays[index], grids[index].box,
                     step.kind != StepKind::barrier && step.array == index);
  }
  draw_group_tiles(canvas, grids, cursor);
  for (size_t index = 0; index < grids.size(); ++index) {
    draw_access_history(canvas, grids[index], cursor, index);
    draw_grid_lines(canvas, grids[index], trace.arrays[index].space);
  }
  canvas.text(thread_row.cut_right(118), "32 threads", {Face::small, theme::muted, Align::right, 0.92F});
  if (step.kind != StepKind::barrier) draw_step_accesses(canvas, grids[step.array], thread_row, cursor);
  draw_warp_threads(canvas, thread_row, cursor);
}

void draw_request_detail(const Canvas& canvas, Box box, const TraceCursor& cursor) {
  const TraceStep& step = cursor.get_step();
  if (step.kind == StepKind::barrier) return;
  const bool is_shared = cursor.trace.arrays[step.array].space == MemorySpace::shared;
  canvas.text(box.cut_right(118), is_shared ? "32 banks" : "sectors", {Face::small, theme::muted, Align::right, 0.92F});
  if (is_shared) {
    const auto word_counts = count_words_per_bank(step.offsets, step.access_bytes);
    const float word_height = box.height() / static_cast<float>(std::ranges::max(word_counts));
    const float slot_width = box.width() / bank_count;
    for (const size_t word_count : word_counts) {
      Box slot = box.cut_left(slot_width).inset(1.5F, 0);
      canvas.fill(slot, theme::control);
      for (size_t word = 0; word < word_count; ++word)
        canvas.fill(slot.cut_bottom(word_height).inset(0, word_height > 6 ? 1 : 0), cursor.colour);
    }
    return;
  }
  const std::vector<size_t> sectors = find_accessed_blocks(step.offsets, step.access_bytes, sector_bytes);
  const std::vector<size_t> used_bytes = find_accessed_blocks(step.offsets, step.access_bytes, 1);
  const float slot_width = box.width() / static_cast<float>(std::max(sectors.size(), warp_size));
  for (const size_t sector : sectors) {
    const ArrayGrid slot{box.cut_left(slot_width).inset(1.5F, 0), sector_bytes};
    canvas.fill(slot.box, theme::blend(theme::control, cursor.colour, 0.3F));
    // A byte can be narrower than a pixel, so runs are drawn as polygons, which are not rounded to pixels.
    const auto is_used = [&](size_t byte) {
      return std::ranges::binary_search(used_bytes, sector * sector_bytes + byte);
    };
    for (size_t start = 0, end = 0; start < sector_bytes; start = ++end) {
      while (end < sector_bytes && is_used(end)) ++end;
      if (end == start) continue;
      const auto [left, top, right, bottom] = slot.get_box(start, end - start);
      canvas.polygon(std::array{ImVec2(left, top), ImVec2(right, top), ImVec2(right, bottom), ImVec2(left, bottom)},
                     cursor.colour);
    }
  }
}

}  // namespace gpuworth
