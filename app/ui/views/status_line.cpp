#include "app/ui/views/views.h"

namespace gpuworth {
namespace {

std::vector<DeviceInfo> devices_in_use(const State& state) {
  std::vector<DeviceInfo> devices;
  const ResultSet* swept = state.snapshot->sweep ? state.snapshot->sweep->find_requested_point() : nullptr;
  for (const Result& result :
       (state.request.page == Page::sweep && swept != nullptr ? *swept : state.snapshot->displayed).results)
    devices.push_back(result.device);
  // A replay names the GPU that it came from, even while it shows only the CPU.
  for (const DeviceInfo& device : state.recording ? state.recording->machine.devices : std::vector<DeviceInfo>()) {
    if (device.kind == DeviceKind::gpu ||
        state.registry->find_backend(device.id) == &state.registry->get_host_backend())
      devices.push_back(device);
  }
  return devices;
}

}  // namespace

std::string format_device_names(const std::vector<DeviceInfo>& devices) {
  std::string names;
  for (const DeviceKind kind : {DeviceKind::gpu, DeviceKind::cpu}) {
    for (const DeviceInfo& device : devices) {
      const std::string name = device.name.substr(0, device.name.find(" ("));
      if (device.kind == kind && names.find(name) == std::string::npos) names += (names.empty() ? "" : " · ") + name;
    }
  }
  return names;
}

void draw_badge(const Canvas& canvas, Box& line, std::string_view words, Colour colour) {
  const TextStyle style{Face::strong, theme::background, Align::centre, 0.76F};
  const Box badge = line.cut_left(canvas.width_of(words, style) + 28).inset(0, 5);
  canvas.fill(badge, colour, 7);
  canvas.text(badge, words, style);
  line.cut_left(14);
}

void draw_status_line(const View& view, Box box) {
  Canvas& canvas = view.canvas;
  const State& state = view.state;
  box.cut_bottom(4);
  if (state.presentation) {
    const std::string place = fmt::format("{} / {}", state.scene_index + 1, state.presentation->scenes.size());
    if (canvas.tab_at_right(box, place, false, Face::small)) view.send(action::ToggleOverlay{Overlay::scenes});
  }
  for (const auto& [label, overlay] : {std::pair{"Keys", Overlay::help},
                                       {"Devices", Overlay::devices},
                                       {"Classics", Overlay::presets},
                                       {"Open", Overlay::open}}) {
    if (state.presentation || !state.shows_controls || (state.recording && overlay != Overlay::help)) continue;
    if (canvas.tab_at_right(box, label, state.overlay == overlay, Face::small))
      view.send(action::ToggleOverlay{overlay});
  }
  if (state.is_replay) draw_badge(canvas, box, "Replay", theme::muted);
  if (state.is_frozen) draw_badge(canvas, box, "Frozen", theme::muted);
  if (state.is_recording_video) draw_badge(canvas, box, "Recording", theme::bad);
  const std::string date = state.recording ? "Measured " + state.recording->machine.date + " · " : "";
  canvas.text(box, date + format_device_names(devices_in_use(state)), {Face::small, theme::muted, Align::left, 0.92F});
}

}  // namespace gpuworth
