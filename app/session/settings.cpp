#include "app/session/settings.h"

#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/json_limits.h"
#include "core/base/user_directories.h"
#include "core/results/json.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr int settings_format = 1;
constexpr size_t max_settings_bytes = 64 * kibibyte;

}  // namespace

fs::path settings_path() {
  const fs::path directory = find_user_directory("XDG_CONFIG_HOME", ".config");
  return directory.empty() ? directory : directory / "settings.json";
}

Settings read_settings(const fs::path& path) {
  if (std::error_code ignored; !fs::exists(path, ignored)) return {};
  const ParsedJson json = parse_json_file(path, max_settings_bytes);
  const auto has = [&](const char* key, Json::value_t type) { return json.contains(key) && json[key].type() == type; };
  if (has("format", Json::value_t::number_unsigned) && json["format"] > settings_format) {
    throw InputError("{} is from a newer gpuworth", path.string());
  }
  const auto theme =
      has("theme", Json::value_t::string) ? enum_named<Theme>(json["theme"].get<std::string>()) : std::nullopt;
  if (!theme || !has("scale", Json::value_t::number_unsigned) || json["scale"] < Settings::min_scale ||
      json["scale"] > Settings::max_scale) {
    throw InputError("{} is damaged", path.string());
  }
  return {*theme, json["scale"]};
}

void write_settings(const fs::path& path, const Settings& settings) {
  read_settings(path);  // Throws if a newer release or an editor has changed the file since it was read.
  fs::create_directories(path.parent_path());
  write_file(path,
             to_text({{"format", settings_format}, {"theme", name_of(settings.theme)}, {"scale", settings.scale}}));
}

}  // namespace gpuworth
