#include "app/ui/views/dialogs.h"

#include <algorithm>
#include <charconv>

#include "app/session/key_bindings.h"
#include "app/session/scene_text.h"
#include "app/session/size_steps.h"
#include "app/ui/views/card.h"

namespace gpuworth {
namespace {

constexpr float line_height = 56;
constexpr float card_overhead = 132;

float card_height(size_t lines) { return card_overhead + line_height * static_cast<float>(lines); }

void draw_help(const View& view) {
  const auto groups = get_key_groups(view.state);
  const size_t lines = divide_up(groups.size(), 2);
  Box inside = draw_card(view, "Keys", 1400, std::min(card_height(lines), 1040.0F));
  const float row_height = inside.height() / static_cast<float>(lines);
  std::array columns{inside.cut_left(inside.width() / 2), inside};
  for (size_t i = 0; i < groups.size(); ++i) {
    Box line = columns.at(i / lines).cut_top(row_height);
    if (groups[i].bindings.size() == 1 && draw_choice(view, line.inset(-12, 0), "", "", false)) {
      view.send(action::ToggleOverlay{Overlay::none});
      view.send(groups[i].bindings.front().action);
    }
    view.canvas.text(line.cut_left(180), groups[i].label, {Face::strong});
    view.canvas.text(line, groups[i].description, {Face::body, theme::muted});
  }
}

/// The page of the list that has the selected scene.
void draw_scene_list(const View& view) {
  constexpr size_t page_length = 14;
  const std::vector<Scene>& scenes = view.state.presentation->scenes;
  const size_t first_index = view.state.scene_list_index / page_length * page_length;
  Box inside = draw_card(view, "Go to a scene", 1400, card_height(std::min(scenes.size(), page_length) + 1));
  view.canvas.text(inside.cut_bottom(line_height),
                   fmt::format("Type a number from 1 to {} or use ↑ ↓, then press Enter", scenes.size()),
                   {Face::small, theme::muted, Align::centre});
  for (size_t index = first_index; index < std::min(scenes.size(), first_index + page_length); ++index) {
    Box line = inside.cut_top(line_height);
    if (draw_choice(view, line, "", name_of(scenes[index].page), index == view.state.scene_list_index))
      view.send(action::GoToScene{index});
    view.canvas.text(line.cut_left(72), std::to_string(index + 1), {Face::body, theme::muted, Align::right});
    line.cut_right(100);
    view.canvas.text(line.inset(24, 0), format_scene_label(scenes[index]));
  }
}

void draw_presets(const View& view) {
  const auto presets = view.state.registry->get_presets();
  Box inside = draw_card(view, "The classic programs", 1100, card_height(presets.size()));
  for (const Preset& preset : presets) {
    const std::string label = fmt::format("{}    {}", &preset - presets.data() + 1, preset.name);
    if (draw_choice(view, inside.cut_top(line_height), label, preset.description,
                    view.state.request.preset == &preset)) {
      view.send(action::ApplyPreset{&preset});
    }
  }
}

void draw_backend(const View& view, Box& inside, const std::string& backend, const DeviceList& device_list) {
  const auto& results = view.state.snapshot->displayed.results;
  const auto line_for_backend = [&] {
    Box line = inside.cut_top(line_height);
    view.canvas.text(line.cut_left(150), backend,
                     {Face::strong, device_list.devices.empty() ? theme::faint : view.get_method_colour(backend)});
    return line;
  };
  if (device_list.devices.empty())
    view.canvas.text(line_for_backend().inset(16, 0), device_list.unavailable_reason, {Face::body, theme::faint});
  for (const DeviceInfo& device : device_list.devices) {
    const bool in_use =
        device_list.devices.size() == 1 ||
        std::ranges::count(view.state.request.device_settings.device_ids, device.id) > 0 ||
        std::ranges::any_of(results, [&](const Result& result) { return result.device.id == device.id; });
    if (draw_choice(view, line_for_backend(), device.name, device.kind == DeviceKind::gpu ? "GPU" : "CPU", in_use) &&
        !in_use) {
      view.send(action::SetDevice{device.id});
    }
  }
}

void draw_devices(const View& view) {
  const State& state = view.state;
  size_t lines = 2;
  for (const auto& [backend, device_list] : state.snapshot->device_lists)
    lines += std::max<size_t>(1, device_list.devices.size());
  Box inside = draw_card(view, "Devices", 1100, card_height(lines) + 16);
  for (const BackendDescriptor& backend : state.registry->get_backends()) {
    const auto device_list = state.snapshot->device_lists.find(backend.name);
    if (device_list != state.snapshot->device_lists.end())
      draw_backend(view, inside, device_list->first, device_list->second);
  }
  inside.cut_top(16);
  Box line = inside.cut_top(line_height);
  view.canvas.text(line.cut_left(150), "Transfers", {Face::body, theme::muted});
  for (const Transfer transfer : {Transfer::automatic, Transfer::pageable, Transfer::staged, Transfer::pinned,
                                  Transfer::mapped, Transfer::pipelined}) {
    if (view.canvas.tab(line, name_of(transfer), state.request.transfer == transfer))
      view.send(action::SetTransfer{transfer});
  }
  view.canvas.text(inside.cut_left(150), "GL", {Face::body, theme::muted});
  for (const GlApi api : {GlApi::core, GlApi::es}) {
    if (view.canvas.tab(inside, name_of(api), state.request.device_settings.options.gl_api == api))
      view.send(action::SetGlApi{api});
  }
}

}  // namespace

void Dialogs::draw(const View& view) {
  const bool just_opened = std::exchange(shown_, view.state.overlay) != view.state.overlay;
  if (shown_ == Overlay::help) draw_help(view);
  if (shown_ == Overlay::scenes) draw_scene_list(view);
  if (shown_ == Overlay::presets) draw_presets(view);
  if (shown_ == Overlay::devices) draw_devices(view);
  if (shown_ == Overlay::size) draw_size(view, just_opened);
  if (shown_ == Overlay::open) browser_.draw(view, just_opened);
}

void Dialogs::draw_size(const View& view, bool just_opened) {
  // The dialog also opens while files load, or the size being typed would run as shortcuts.
  const std::optional<Shape> requested_shape = find_requested_shape(view.state);
  const Shape shape = requested_shape.value_or(Shape{view.state.request.problem.operation});
  if (just_opened) {
    size_ = requested_shape ? format_size(shape) : "";
    batch_ = std::to_string(shape.batch);
  }
  const bool has_batch = shape.operation->supports_batch;
  Box inside = draw_card(view, "Size", 820, card_height(has_batch ? 3 : 2) + 30);
  const auto field = [&](std::string_view label, const char* id, std::string& text, bool focus) {
    Box line = inside.cut_top(line_height + 10).inset(0, 6);
    view.canvas.text(line.cut_left(330), label, {Face::body, theme::muted});
    return draw_text_field(view, line, id, text, focus);
  };
  bool entered = field(shape.operation->size_syntax, "##size", size_, just_opened);
  if (has_batch) entered = field("Batch", "##batch", batch_, false) || entered;

  size_t batch = 0;
  const bool batch_is_whole =
      *std::from_chars(batch_.c_str(), batch_.c_str() + batch_.size(), batch).ptr == '\0' && batch > 0;
  Box footer = inside.cut_bottom(line_height);
  Box button = footer.cut_right(view.canvas.tab_width("Apply"));
  if (!batch_is_whole) view.canvas.text(footer, "The batch is a whole number, 1 or more.", {Face::small, theme::bad});
  if ((view.canvas.tab(button, "Apply", batch_is_whole) || entered) && batch_is_whole)
    view.send(action::SetSize{size_, batch});
}

}  // namespace gpuworth
