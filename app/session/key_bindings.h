#pragma once

#include "app/session/actions.h"

namespace gpuworth {

/// A key is the character typed, or SDL's name for one that types none. That name may follow "Shift+".
struct KeyBinding {
  std::string_view key;
  Action action;
};

/// One line of the help.
struct KeyGroup {
  std::string label;
  std::string description;
  std::vector<KeyBinding> bindings;
};

/// The first group has the keys of the registry's operations.
std::vector<KeyGroup> get_key_groups(const BackendRegistry& registry);
std::optional<Action> find_key_action(const BackendRegistry& registry, std::string_view key);
/// The same for what is on the screen. In a talk, the keys that clickers send are bound first.
std::vector<KeyGroup> get_key_groups(const State& state);
std::optional<Action> find_key_action(const State& state, std::string_view key);
bool opens_text_box(std::string_view key);

}  // namespace gpuworth
