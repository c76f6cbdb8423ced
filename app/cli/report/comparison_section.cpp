#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "app/cli/report/sections.h"
#include "core/results/comparison.h"

namespace gpuworth {
namespace {

/// A longer chart says no more than its table.
constexpr size_t max_ratio_chart_row_count = 40;

struct ComparedResult {
  const ReportedFile* file;
  const Result* result;
};

/// One method on one problem, in each file that has it.
struct ComparedRow {
  std::string problem;
  std::string method;
  std::vector<ComparedResult> results;
};

struct ComparedGroup {
  std::string title;
  std::vector<ComparedRow> rows;
};

std::string format_compared_problem(const ResultSet& result_set) {
  const Shape& shape = result_set.problem.shape;
  return fmt::format("{}{}{}{}", format_problem_title(shape), shape.shared_a ? ", shared A" : "",
                     shape.shared_b ? ", shared B" : "", format_conditions(result_set));
}

/// The problems and methods for which a result set has several transfer modes. Only these are matched by mode too.
std::set<std::pair<std::string, std::string>> find_methods_with_several_modes(std::span<const ReportedFile> files) {
  std::set<std::pair<std::string, std::string>> methods;
  for (const ReportedFile& file : files) {
    for (const ResultSet* result_set : file.summary.report.get_all_result_sets()) {
      for (const MethodConfig& config : get_method_configs(*result_set)) {
        if (config.transfer != Transfer::automatic)
          methods.emplace(format_compared_problem(*result_set), config.method);
      }
    }
  }
  return methods;
}

/// A group for each problem, and one for the other sizes of all the sweeps of an operation. If a file has a row twice,
/// its second matches the second of another file.
std::vector<ComparedGroup> match_results(std::span<const ReportedFile> files) {
  const auto methods_with_several_modes = find_methods_with_several_modes(files);
  std::vector<ComparedGroup> groups;
  std::map<std::string, size_t> group_indices;
  std::map<std::tuple<std::string, std::string, size_t>, std::pair<size_t, size_t>> row_indices;
  for (const ReportedFile& file : files) {
    const Report& report = file.summary.report;
    std::map<std::pair<std::string, std::string>, size_t> occurrence_counts;
    const auto add_results = [&](const ResultSet& result_set, bool is_requested) {
      const std::string problem = format_compared_problem(result_set);
      const std::string title =
          is_requested ? problem : fmt::format("Other sizes of {}", result_set.problem.shape.operation->name);
      const auto [group, is_new_group] = group_indices.emplace(title, groups.size());
      if (is_new_group) groups.push_back({title, {}});
      for (const Result& result : result_set.results) {
        const bool has_modes = methods_with_several_modes.contains({problem, result.method});
        const std::string method = has_modes ? to_string({result.method, result.transfer}) : result.method;
        std::vector<ComparedRow>& rows = groups[group->second].rows;
        const auto [row, is_new_row] = row_indices.try_emplace(
            {problem, method, occurrence_counts[{problem, method}]++}, group->second, rows.size());
        if (is_new_row) rows.push_back({problem, method, {}});
        groups[row->second.first].rows[row->second.second].results.push_back({&file, &result});
      }
    };
    for (const ResultSet& result_set : report.result_sets) add_results(result_set, true);
    for (const Sweep& sweep : report.sweeps) add_results(*sweep.find_requested_point(), true);
    for (const Sweep& sweep : report.sweeps) {
      for (const ResultSet& point : sweep.points) {
        if (&point != sweep.find_requested_point()) add_results(point, false);
      }
    }
  }
  return groups;
}

enum class Change { none, faster, slower };

Change classify_change(const Result& reference, const Result& other) {
  if (is_tie(reference, reference.round_trip, other, other.round_trip)) return Change::none;
  return other.round_trip < reference.round_trip ? Change::faster : Change::slower;
}

std::string format_change(const Result& reference, const Result& other) {
  const Change change = classify_change(reference, other);
  if (change == Change::none) return "no difference";
  const double ratio = other.round_trip / reference.round_trip;
  return fmt::format("{}× {}", format_number(std::max(ratio, 1 / ratio)),
                     change == Change::faster ? "faster" : "slower");
}

std::string format_time_or_status(const Result& result) {
  return result.is_ranked() ? format_time(result.round_trip) : std::string(name_of(result.status));
}

/// Adds the number of each kind of `Change` to `change_counts`.
void append_group(document::Document& document, const ComparedGroup& group, std::span<const ReportedFile> files,
                  std::array<size_t, 3>& change_counts) {
  const bool has_two_files = files.size() == 2;
  std::vector<std::string> titles{"method",
                                  "change",
                                  '>' + (has_two_files ? files[0].label : "reference time"),
                                  ">spread",
                                  '>' + (has_two_files ? files[1].label : "time"),
                                  ">spread"};
  if (!has_two_files) titles.insert(titles.begin() + 1, {"reference", "file"});
  const bool has_one_problem = group.rows.front().problem == group.title;
  if (!has_one_problem) titles.insert(titles.begin(), "problem");
  Table table(titles);
  document::DotChart chart{
      "Speed-up over the reference (log scale)", document::Unit::ratio, {"no difference", "faster", "slower"}, {}};
  for (const ComparedRow& row : group.rows) {
    const Result& reference = *row.results.front().result;
    for (const auto& [file, other] : std::span(row.results).subspan(1)) {
      const bool has_times = reference.is_ranked() && other->is_ranked();
      const std::string change = has_times                           ? format_change(reference, *other)
                                 : reference.status == other->status ? ""
                                                                     : "status differs";
      std::vector<std::string> cells{row.method,
                                     change,
                                     format_time_or_status(reference),
                                     reference.is_ranked() ? format_spread(reference) : "",
                                     format_time_or_status(*other),
                                     other->is_ranked() ? format_spread(*other) : ""};
      if (!has_two_files) cells.insert(cells.begin() + 1, {row.results.front().file->label, file->label});
      if (!has_one_problem) cells.insert(cells.begin(), row.problem);
      table.add(std::move(cells));
      if (!has_times) continue;
      const auto change_index = static_cast<size_t>(classify_change(reference, *other));
      ++change_counts.at(change_index);
      chart.rows.push_back({has_two_files ? row.method : fmt::format("{}, {}", row.method, file->label), change,
                            reference.round_trip / other->round_trip, reference.relative_iqr + other->relative_iqr,
                            change_index});
    }
  }
  if (table.get_rows().size() == 1) return;
  document.emplace_back(document::Heading{3, group.title});
  if (has_one_problem && chart.rows.size() <= max_ratio_chart_row_count)
    document.emplace_back(document::Chart(std::move(chart)));
  document.emplace_back(std::move(table));
}

Table make_files_table(std::span<const ReportedFile> files) {
  Table table({"file", "date", "GPU", "processor", ">threads"});
  for (const ReportedFile& file : files) {
    const Machine& machine = file.summary.report.machine;
    const auto gpu = std::ranges::find(machine.devices, DeviceKind::gpu, &DeviceInfo::kind);
    table.add({file.label, machine.date, gpu == machine.devices.end() ? "none used" : gpu->name, machine.processor,
               format_count(machine.thread_count)});
  }
  return table;
}

}  // namespace

void append_comparison_section(document::Document& document, std::span<const ReportedFile> files) {
  document.emplace_back(document::Heading{2, "Comparison"});
  const size_t summary_index = document.size();
  document.emplace_back(document::Paragraph{});
  document.emplace_back(document::Paragraph{
      "Each round trip is compared with its reference: the same problem and method in the first file that has them. "
      "A difference under 5%, or within the spread, is no difference."});
  document.emplace_back(make_files_table(files));

  std::array<size_t, 3> change_counts{};
  Table unmatched({"only in", "problem", "method", ">round trip"});
  for (const ComparedGroup& group : match_results(files)) {
    if (group.rows.empty()) continue;
    append_group(document, group, files, change_counts);
    for (const ComparedRow& row : group.rows) {
      if (row.results.size() == 1)
        unmatched.add(
            {row.results[0].file->label, row.problem, row.method, format_time_or_status(*row.results[0].result)});
    }
  }
  const size_t unmatched_count = unmatched.get_rows().size() - 1;
  const auto [same_count, faster_count, slower_count] = change_counts;
  document[summary_index] = document::Paragraph{
      fmt::format("{}: {} faster, {} slower, {} with no difference; {}.",
                  files.size() == 2 ? fmt::format("Round trips in {} against {}", files[1].label, files[0].label)
                                    : "Round trips against their references",
                  format_count(faster_count), format_count(slower_count), format_count(same_count),
                  format_count(unmatched_count, "unmatched row")),
      true};
  if (unmatched_count == 0) return;
  document.emplace_back(document::Heading{3, "Unmatched rows"});
  document.emplace_back(std::move(unmatched));
}

}  // namespace gpuworth
