#include "app/presentation/caption.h"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "core/results/comparison.h"

namespace gpuworth {
namespace {

Field parse_field(std::string_view text) {
  std::istringstream stream{std::string(text)};
  Field field{.names = {std::istream_iterator<std::string>(stream), {}}};
  std::vector<std::string>& words = field.names;
  if (words.size() > 1 && words.front().ends_with(':')) {
    field.scene_name = words.front().substr(0, words.front().size() - 1);
    words.erase(words.begin());
  }
  if (words.size() == 3 && words[1] == "vs") {
    words.erase(words.begin() + 1);
  } else if (words.size() != 1) {
    throw InputError("{{{}}} should be {{METHOD}} or {{METHOD vs METHOD}}; for a brace, write {{{{", text);
  }
  return field;
}

std::string format_comparison(const Result& one, const Result& other, const TimeGetter& get_time) {
  if (is_tie(one, get_time(one), other, get_time(other))) return "level with";
  const double ratio = get_time(other) / get_time(one);
  return ratio > 1 ? format_ratio(ratio) + " as fast as" : format_ratio(1 / ratio) + " as slow as";
}

}  // namespace

FilledText replace_fields(std::string_view pattern, const FieldFormatter& format) {
  FilledText filled;
  while (!pattern.empty()) {
    const bool is_doubled = pattern.starts_with("{{") || pattern.starts_with("}}");
    if (is_doubled || pattern.front() != '{') {
      filled.text += pattern.front();
      pattern.remove_prefix(is_doubled ? 2 : 1);
      continue;
    }
    const size_t end = pattern.find('}');
    if (end == std::string_view::npos) throw InputError("a {{ is never closed; for a brace, write {{{{");
    const size_t begin_offset = filled.text.size();
    filled.text += format(parse_field(pattern.substr(1, end - 1)));
    filled.field_ranges.emplace_back(begin_offset, filled.text.size());
    pattern.remove_prefix(end + 1);
  }
  return filled;
}

void check_field(const Field& field, const std::vector<MethodConfig>& methods) {
  if (field.is_verdict()) return;
  for (const std::string& name : field.names) {
    if (enum_named<DeviceKind>(name) || contains_method(methods, parse_method_config(name))) continue;
    throw InputError("'{}' in braces is not gpu, cpu or one of the scene's methods; for a brace, write {{{{", name);
  }
}

std::optional<std::string> format_field(const Field& field, const ResultSet& result_set, const TimeGetter& get_time) {
  std::vector<const Result*> results;
  for (const std::string& name : field.names) {
    const auto kind = enum_named<DeviceKind>(name);
    const Result* result =
        kind ? find_fastest(result_set, *kind, get_time) : find_result(result_set, parse_method_config(name));
    if (result == nullptr || !result->is_ranked()) return std::nullopt;
    results.push_back(result);
  }
  return results.size() == 1 ? format_time(get_time(*results[0]))
                             : format_comparison(*results[0], *results[1], get_time);
}

void check_caption(std::string_view caption, const std::vector<MethodConfig>& methods) {
  replace_fields(caption, [&](const Field& field) {
    if (!field.scene_name.empty())
      throw InputError("only a slide or speaker_notes can take a figure from scene '{}'", field.scene_name);
    check_field(field, methods);
    return "";
  });
}

std::string fill_caption(std::string_view caption, const ResultSet& result_set, const TimeGetter& get_time) {
  bool is_measured = true;
  const FilledText filled = replace_fields(caption, [&](const Field& field) {
    const std::optional<std::string> figure = format_field(field, result_set, get_time);
    is_measured = is_measured && figure.has_value();
    return figure.value_or("");
  });
  return is_measured ? filled.text : "";
}

}  // namespace gpuworth
