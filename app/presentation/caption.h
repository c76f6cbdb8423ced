#pragma once

#include "core/results/result.h"

/// A talk's text gets its figures from the measurements, through fields in braces:
///
///     {cuda/tuned}               0.65 ms
///     {cuda/tuned vs cpu/loop}   "15× as fast as", "2.0× as slow as" or "level with"
///     {flip: gpu vs cpu}         The same, from the scene named "flip"
///     {flip: verdict}            "The GPU loses by 3.5×."
///
/// `gpu` and `cpu` stand for the fastest of their kind, and {{ for a brace.
namespace gpuworth {

struct Field {
  std::string scene_name{};          ///< Empty for the scene that has the text.
  std::vector<std::string> names{};  ///< One or two.

  [[nodiscard]] bool is_verdict() const { return !scene_name.empty() && names == std::vector<std::string>{"verdict"}; }
};

/// Text with its fields replaced.
struct FilledText {
  std::string text{};
  std::vector<std::pair<size_t, size_t>> field_ranges{};  ///< The begin and end offset of each replacement.
};

using FieldFormatter = std::function<std::string(const Field&)>;
using TimeGetter = std::function<Milliseconds(const Result&)>;

/// Throws `InputError` for a malformed field.
FilledText replace_fields(std::string_view pattern, const FieldFormatter& format);
/// Throws `InputError` unless the field names only `methods`.
void check_field(const Field& field, const std::vector<MethodConfig>& methods);
/// For a time or a comparison. Nothing if the field names a method that has no time in `result_set`.
std::optional<std::string> format_field(const Field& field, const ResultSet& result_set, const TimeGetter& get_time);

/// Throws `InputError` unless each field is well formed, and names only these methods and no other scene.
void check_caption(std::string_view caption, const std::vector<MethodConfig>& methods);
/// Empty if a field names a method that has no time in `result_set`.
std::string fill_caption(std::string_view caption, const ResultSet& result_set, const TimeGetter& get_time);

}  // namespace gpuworth
