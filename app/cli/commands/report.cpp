#include <libdeflate.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/cli/commands/commands.h"
#include "app/cli/output_options.h"
#include "app/cli/report/sections.h"
#include "app/cli/terminal/terminal.h"
#include "core/base/embedded.h"
#include "core/base/file.h"
#include "core/base/input_limit.h"
#include "core/results/report_limits.h"

namespace gpuworth {
namespace {

constexpr std::string_view report_marker_prefix = "<!-- gpuworth report, CRC-32 ";

/// The last line of a report, a comment in HTML and Markdown alike. It no longer matches once the report is edited.
std::string make_report_marker(std::string_view content) {
  return fmt::format("{}{:08x} -->\n", report_marker_prefix, libdeflate_crc32(0, content.data(), content.size()));
}

bool is_unedited_report(const std::string& path) {
  const InputFile file(path);
  const size_t marker_size = make_report_marker("").size();
  if (file.size() < marker_size) return false;
  const std::string marker = file.text(file.size() - marker_size, marker_size);
  return marker.starts_with(report_marker_prefix) && marker == make_report_marker(file.head(file.size() - marker_size));
}

/// A report is for sharing, so a label has directories only if they tell two files apart.
std::vector<std::string> make_file_labels(const std::vector<std::string>& paths) {
  const auto get_name = [](const std::string& path) { return std::filesystem::path(path).filename().string(); };
  std::map<std::string, std::set<std::string>> paths_by_name;
  for (const std::string& path : paths) paths_by_name[get_name(path)].insert(path);
  std::vector<std::string> labels;
  std::map<std::string, size_t> label_counts;
  for (const std::string& path : paths) {
    const std::string label = paths_by_name[get_name(path)].size() > 1 ? path : get_name(path);
    const size_t count = ++label_counts[label];
    labels.push_back(count == 1 ? label : fmt::format("{} ({})", label, count));
  }
  return labels;
}

ReportSummary load_report_summary(const std::string& path, const BackendRegistry& registry) {
  if (path == builtin_replay_name)
    return parse_report_summary(path, embedded_file("assets/results/h100-talk.json"), registry);
  const InputFile file(path);
  require_within_limit(path, "file size in bytes", file.size(), max_report_bytes);
  return parse_report_summary(path, file.head(file.size()), registry);
}

}  // namespace

ExitCode report_command(const Options& options) {
  const std::string extension = lower_case_extension(options.out_path.value_or(""));
  if (options.out_path && extension != ".md" && extension != ".html")
    throw InputError("--out {}: a report's file ends in .md or .html", *options.out_path);

  std::vector<ReportedFile> files;
  for (const std::string& label : make_file_labels(options.result_paths)) {
    if (was_interrupted()) throw Cancelled();
    files.emplace_back(label, load_report_summary(options.result_paths[files.size()], *options.registry));
  }
  document::Document document{document::Heading{1, "gpuworth report"}};
  if (files.size() > 1) append_comparison_section(document, files);
  for (const ReportedFile& file : files) append_file_section(document, file);

  if (!options.out_path) {
    print(document::render_text(document));
    return ExitCode::success;
  }
  const std::string& path = *options.out_path;
  const std::string content =
      extension == ".md" ? document::render_markdown(document) : document::render_html(document);
  make_output_guard(options).require_replaceable(
      "--out", path, [&] { return is_unedited_report(path); }, "is not an unedited gpuworth report");
  write_file(path, content + make_report_marker(content));
  return ExitCode::success;
}

}  // namespace gpuworth
