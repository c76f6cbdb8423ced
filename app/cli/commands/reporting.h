#pragma once

#include "app/cli/commands/commands.h"

/// How commands end: their files, their output and their exit code.
namespace gpuworth {

/// For a method that the user named in full.
ExitCode get_exit_code(Status status);
/// Prints each failure that counts, and returns the worst one's code. Wrong results and crashes count always; a method
/// that could not run counts only if it was named.
ExitCode report_failures(const Report& report, const std::vector<std::string>& named_methods);

/// Writes the files that the options ask for, and only then, since a pipe may have closed, prints: JSON or CSV if the
/// options send one to standard output, and else `summary`. Without --include-previews, neither has the user's data.
void publish_report(const Options& options, const Report& report, std::string_view summary);

/// Throws `InputError` if --json would hold more results than `report` and --replay can read.
void require_json_capacity(const Options& options, size_t method_count, size_t problem_count);

}  // namespace gpuworth
