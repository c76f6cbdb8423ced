#pragma once

#include "app/cli/options.h"
#include "core/base/output_guard.h"

namespace gpuworth {

/// The path, for --json and --csv, of standard output.
constexpr std::string_view standard_output_path = "-";

/// Its inputs are the files that `options` name, and those that the scenes of `presentation` name.
OutputGuard make_output_guard(const Options& options, const std::optional<Presentation>& presentation = std::nullopt);
/// Throws `InputError` if --json or --csv would replace a file that it must not.
void require_result_files_replaceable(const Options& options, const OutputGuard& guard);

/// Checks --out, --json and --csv against each other, the inputs and existing files. Rewrites a path of standard
/// output, such as /dev/stdout, as `standard_output_path`.
void validate_output_options(Options& options);

}  // namespace gpuworth
