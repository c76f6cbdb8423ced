#pragma once

#include <span>

#include "app/cli/report/document.h"
#include "core/results/report_file.h"

/// What `gpuworth report` says.
namespace gpuworth {

struct ReportedFile {
  std::string label;  ///< Distinct among the files.
  ReportSummary summary;
};

/// The machine, and each problem's and sweep's verdict, times and charts.
void append_file_section(document::Document& document, const ReportedFile& file);
/// The rows that two or more files share, and then the others.
void append_comparison_section(document::Document& document, std::span<const ReportedFile> files);

/// What must be equal, besides the shape, for two times to be comparable: ", cold caches". Usually empty.
std::string format_conditions(const ResultSet& result_set);
/// "12%", or "12% (3 samples)" if they are few.
std::string format_spread(const Result& result);

}  // namespace gpuworth
