#include "app/session/key_bindings.h"

#include <algorithm>

#include "core/base/file.h"

namespace gpuworth {
namespace {

std::vector<KeyBinding> bind_digit_keys() {
  constexpr std::string_view digits = "1234567890";
  std::vector<KeyBinding> bindings;
  bindings.reserve(digits.size());
  for (size_t row = 0; row < digits.size(); ++row) bindings.push_back({digits.substr(row, 1), action::SelectRow{row}});
  return bindings;
}

std::span<const KeyGroup> get_fixed_key_groups() {
  using namespace action;
  static const std::vector<KeyGroup> groups{
      {"←  →", "Smaller, larger", {{"Left", StepSize{-1}}, {"Right", StepSize{1}}}},
      {"[  ]", "Shorter, longer batch", {{"[", StepBatch{-1}}, {"]", StepBatch{1}}}},
      {"S", "Type a size", {{"s", ToggleOverlay{Overlay::size}}}},
      {"T", "f32 or u32", {{"t", NextType{}}}},
      {"O", "Open files, or drop them", {{"o", ToggleOverlay{Overlay::open}}}},
      {"P", "The classic programs", {{"p", ToggleOverlay{Overlay::presets}}}},
      {"1 … 9  0", "Choose a method", bind_digit_keys()},
      {"↑  ↓", "Previous, next method", {{"Up", StepRow{-1}}, {"Down", StepRow{1}}}},
      {"R", "Race them all; stop or redo a sweep", {{"r", ToggleRace{}}}},
      {"L", "List every optimization step", {{"l", ToggleAllMethods{}}}},
      {"X", "Next way to move the data", {{"x", NextTransfer{}}}},
      {"D", "Next device", {{"d", NextDevice{}}}},
      {"K", "Round trip, kernel, first call", {{"k", NextMetric{}}}},

      {"V  F1 … F4",
       "Race, Sweep, Source, Limits",
       {{"v", NextPage{}},
        {"F1", SetPage{Page::race}},
        {"F2", SetPage{Page::sweep}},
        {"F3", SetPage{Page::source}},
        {"F4", SetPage{Page::limits}}}},
      {"F6  F7", "Live, Explain", {{"F6", SetPage{Page::live}}, {"F7", SetPage{Page::explain}}}},
      {",  .", "Fewer, more operations per upload", {{",", StepOperations{-1}}, {".", StepOperations{1}}}},
      {"Enter", "Play or pause a trace; , and . step it", {{"Return", TogglePlayback{}}}},
      {"C", "Compare two sources", {{"c", ToggleBeside{}}}},
      {"U  J", "Scroll the source", {{"u", Scroll{-8}}, {"j", Scroll{8}}}},
      {"PgUp  PgDn",
       "Previous, next scene",
       {{"PageUp", StepScene{-1}}, {"PageDown", StepScene{1}}, {" ", StepScene{1}}}},
      {"H", "Hide the times, or reveal them", {{"h", ToggleHidden{}}}},
      {"Z", "Freeze", {{"z", ToggleFrozen{}}}},
      {"I", "Light or dark", {{"i", ToggleTheme{}}}},
      {"+  -", "Larger, smaller type", {{"+", StepScale{1}}, {"=", StepScale{1}}, {"-", StepScale{-1}}}},
      {"F5  F11", "Full screen", {{"F5", ToggleFullScreen{}}, {"F11", ToggleFullScreen{}}}},
      {"F12", "Save a screenshot", {{"F12", RequestCapture{Capture::screenshot}}}},
      {"F9", "Start or stop recording", {{"F9", RequestCapture{Capture::recording}}}},
      {"W", "Save this as a scene", {{"w", RequestCapture{Capture::scene}}}},
      {"?  Esc  Q",
       "These keys, close, quit",
       {{"?", ToggleOverlay{Overlay::help}}, {"Escape", ToggleOverlay{Overlay::none}}, {"q", Quit{}}}},
  };
  return groups;
}

/// These come before the fixed groups, and take their keys.
std::vector<KeyGroup> get_presentation_key_groups(size_t scene_count) {
  using namespace action;
  const StepScene next{1};
  const StepScene previous{-1};
  return {
      {"→  ↓  PgDn",
       "Next bullet, answer or scene",
       {{"Right", next}, {"Down", next}, {"PageDown", next}, {" ", next}}},
      {"←  ↑  PgUp", "Back", {{"Left", previous}, {"Up", previous}, {"PageUp", previous}, {"Backspace", previous}}},
      {"G", "Go to a scene", {{"g", ToggleOverlay{Overlay::scenes}}}},
      {"Home  End", "First, last scene", {{"Home", GoToScene{0}}, {"End", GoToScene{scene_count - 1}}}},
      {"B  .", "Blank the screen", {{"b", ToggleBlank{}}, {".", ToggleBlank{}}}},
      {"Shift ←  →", "Smaller, larger", {{"Shift+Left", StepSize{-1}}, {"Shift+Right", StepSize{1}}}},
      {"Shift ↑  ↓", "Previous, next method", {{"Shift+Up", StepRow{-1}}, {"Shift+Down", StepRow{1}}}},
      {"<  >",
       "Operations per upload, or trace step",
       {{"<", StepOperations{-1}}, {",", StepOperations{-1}}, {">", StepOperations{1}}}},
      {"Enter", "Play or pause a trace", {{"Return", TogglePlayback{}}}},
  };
}

std::optional<Action> find_in_groups(std::span<const KeyGroup> groups, std::string_view key) {
  const std::string normalized_key = key.size() == 1 ? lower_case(key) : std::string(key);
  for (const KeyGroup& group : groups) {
    const auto binding = std::ranges::find(group.bindings, normalized_key, &KeyBinding::key);
    if (binding != group.bindings.end()) return binding->action;
  }
  constexpr std::string_view shift_prefix = "Shift+";
  return key.starts_with(shift_prefix) ? find_in_groups(groups, key.substr(shift_prefix.size())) : std::nullopt;
}

std::optional<Action> find_scene_list_action(const State& state, std::string_view key) {
  if (key.size() == 1 && key[0] >= '0' && key[0] <= '9')
    return action::TypeSceneDigit{static_cast<size_t>(key[0] - '0')};
  if (key == "Return" || key == "Keypad Enter") return action::GoToScene{state.scene_list_index};
  if (key == "Down" || key == "Right" || key == "PageDown") return action::StepSceneList{1};
  if (key == "Up" || key == "Left" || key == "PageUp") return action::StepSceneList{-1};
  return std::nullopt;
}

}  // namespace

std::vector<KeyGroup> get_key_groups(const BackendRegistry& registry) {
  KeyGroup operations;
  for (const OperationDescriptor* operation : registry.get_operations()) {
    const std::string_view key = operation->shortcut_key;
    if (key.empty() || find_in_groups(get_fixed_key_groups(), key)) continue;
    const bool is_first = operations.bindings.empty();
    operations.label += fmt::format("{}{:c}", is_first ? "" : "  ", std::toupper(key.front()));
    operations.description += is_first ? std::string(operation->title) : fmt::format(", {}", operation->name);
    operations.bindings.push_back({key, action::SetOperation{operation}});
  }
  std::vector<KeyGroup> groups{operations};
  std::ranges::copy(get_fixed_key_groups(), std::back_inserter(groups));
  return groups;
}

std::optional<Action> find_key_action(const BackendRegistry& registry, std::string_view key) {
  return find_in_groups(get_key_groups(registry), key);
}

std::vector<KeyGroup> get_key_groups(const State& state) {
  if (!state.presentation) return get_key_groups(*state.registry);
  const std::vector<KeyGroup> own_groups = get_presentation_key_groups(state.presentation->scenes.size());
  const auto is_taken = [&](const KeyBinding& binding) { return find_in_groups(own_groups, binding.key).has_value(); };
  std::vector<KeyGroup> groups = own_groups;
  for (const KeyGroup& group : get_key_groups(*state.registry)) {
    if (!std::ranges::all_of(group.bindings, is_taken)) groups.push_back(group);
  }
  return groups;
}

std::optional<Action> find_key_action(const State& state, std::string_view key) {
  if (state.overlay == Overlay::scenes) {
    if (auto list_action = find_scene_list_action(state, key)) return list_action;
  }
  return find_in_groups(get_key_groups(state), key);
}

bool opens_text_box(std::string_view key) {
  const auto bound = find_in_groups(get_fixed_key_groups(), key);
  const auto* view_action = bound ? std::get_if<action::ViewAction>(&*bound) : nullptr;
  const auto* toggle = view_action != nullptr ? std::get_if<action::ToggleOverlay>(view_action) : nullptr;
  return toggle != nullptr && (toggle->overlay == Overlay::size || toggle->overlay == Overlay::open);
}

}  // namespace gpuworth
