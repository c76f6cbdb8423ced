#pragma once

#include "app/cli/options.h"
#include "app/session/replay_session.h"
#include "core/runner/scheduler.h"

namespace gpuworth {

enum class ExitCode { success = 0, failure = 1, bad_input = 2, cannot_run = 3, interrupted = 130 };

using Command = ExitCode(const Options&);
Command new_plugin_command;
Command window_command, run_command, bench_command, sweep_command, present_command, render_command, new_command,
    list_command, doctor_command, judge_command, explain_command, report_command;

/// `bench`, with the given sampling budget and default timeouts.
ExitCode run_benchmarks(const Options& options, MeasurementOptions measurement_options);
/// Needs a display.
ExitCode show_window(const Options& options, State state);

// What the commands share.

/// A client that Ctrl-C cancels, with the options' devices known to exist.
std::unique_ptr<BenchmarkClient> open_client(const Options& options);
/// Throws `InputError`, naming `command`, unless the options state a problem.
void require_problem(const Options& options, std::string_view command);
/// The method that `name` stands for; for `auto_method`, says which and why.
std::string resolve_method(BenchmarkClient& client, const OperationDescriptor& operation, const std::string& name);
/// The options' methods, with `auto` resolved. Throws `InputError` for one that matches none of the problems.
std::vector<std::string> resolve_patterns(BenchmarkClient& client, const Options& options,
                                          const std::vector<Problem>& problems);
/// What the patterns select; with none, the preset's methods or every method.
std::vector<MethodConfig> select_methods(const Options& options, const std::vector<std::string>& patterns,
                                         const OperationDescriptor& operation);
/// What the window starts with. Throws `InputError` for a method that the operation lacks.
MeasurementRequest make_initial_request(const Options& options);
ReplayOptions make_replay_options(const Options& options);
/// The presentation that the options name, or the stock one, checked and with its images.
Presentation load_presentation(const Options& options);
/// Prints a notice for each text, of one scene or of all, that this machine's fonts cannot draw.
void report_undrawable_texts(const Presentation& presentation, std::optional<size_t> scene_index = {});

/// These show a progress bar, and print the inputs' warnings. If interrupted, they return what they have.
ResultSet measure_with_progress(BenchmarkClient& client, const Problem& problem,
                                const std::vector<MethodConfig>& configs, const MeasurementOptions& options);
Sweep sweep_with_progress(BenchmarkClient& client, const Options& options, const std::vector<MethodConfig>& configs);

}  // namespace gpuworth
