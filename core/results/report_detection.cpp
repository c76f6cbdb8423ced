#include <algorithm>
#include <sstream>

#include "core/base/file.h"
#include "core/results/report_file.h"
#include "core/results/report_limits.h"

namespace gpuworth {
namespace {

/// An older release's header has fewer columns. A column that we never write is the user's own data.
bool has_result_csv_header(const std::string& head) {
  if (!head.starts_with("op,size,type,batch,method,device,device_kind,transfer,status,")) return false;
  std::string known_columns = ',' + report_to_csv({});
  known_columns.back() = ',';
  std::istringstream header(head.substr(0, head.find_first_of("\r\n")));
  for (std::string column; std::getline(header, column, ',');) {
    if (!known_columns.contains(fmt::format(",{},", column))) return false;
  }
  return true;
}

bool has_array_members(const ParsedJson& json, std::initializer_list<const char*> keys) {
  return std::ranges::all_of(keys, [&](const char* key) { return json.contains(key) && json[key].is_array(); });
}

}  // namespace

bool is_result_file(const std::string& path) {
  try {
    if (has_result_csv_header(InputFile(path).head(4 * kibibyte))) return true;
    const ParsedJson json = parse_json_file(path, max_report_bytes);
    const bool is_report = json.contains("format") && json.contains("machine") &&
                           has_array_members(json, {"results", "problems", "previews"});
    const bool is_listing = json.size() == 3 && has_array_members(json, {"devices", "methods", "presets"});
    const bool is_explanation = json.contains("traced_method") && has_array_members(json, {"races", "steps"});
    return is_report || is_listing || is_explanation;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace gpuworth
