#pragma once

#include <filesystem>

#include "core/base/enum_names.h"

namespace gpuworth {

enum class Theme { dark, light };
constexpr auto names_of(Theme /*tag*/) { return name_list("dark", "light"); }

/// How the screen looks. The window keeps these from one run to the next.
struct Settings {
  static constexpr int min_scale = 70;
  static constexpr int max_scale = 150;

  Theme theme = Theme::dark;
  int scale = 100;  ///< Per cent.

  bool operator==(const Settings&) const = default;
};

/// From --theme and --scale.
struct SettingsOverrides {
  std::optional<Theme> theme;
  std::optional<int> scale;

  [[nodiscard]] Settings apply_to(Settings settings) const {
    return {theme.value_or(settings.theme), scale.value_or(settings.scale)};
  }
};

/// Where XDG says; empty if the user has no home.
std::filesystem::path settings_path();
/// The defaults if there is no file. Throws `InputError` if it is damaged, past a limit or from a newer release.
Settings read_settings(const std::filesystem::path& path);
void write_settings(const std::filesystem::path& path, const Settings& settings);

}  // namespace gpuworth
