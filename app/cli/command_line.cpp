#include "app/cli/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>

#include "app/cli/arguments.h"
#include "app/cli/plugin_arguments.h"
#include "core/base/text.h"

namespace gpuworth {
namespace {

constexpr const char* examples = R"(Examples:
  gpuworth                                      the window, flipping the sample image in the Live view
  gpuworth matmul --size 2048 --type u32        the window, on another problem
  gpuworth bench matmul --method '*/tuned'      a table of the fastest code on each backend
  gpuworth bench matmul class/*/matmul.cl --method 'user/*' --csv grades.csv
  gpuworth run flip photo.jpg --out flipped.png
  gpuworth sweep matmul a.csv b.csv             is the GPU worth it for these?
  gpuworth new add --backend opencl mine.cl && gpuworth --kernel mine.cl
  gpuworth new plugin mine.cpp && gpuworth sweep mine --plugin mine.cpp
  gpuworth present --replay h100                the stock talk, with an H100's figures
  gpuworth render --scenes stock --out talk.mp4)";

/// CLI11 hands the arguments after `--` back to the parent command, which parses them as options again. With this
/// prefix, they look like neither an option nor a command.
constexpr char operand_prefix = '\x1f';
constexpr std::string_view new_plugin_word = "plugin";

/// Without `--`, with the arguments after it prefixed, and in reverse order, as CLI11 takes them.
std::vector<std::string> escape_operands(int argc, char** argv) {
  std::vector<std::string> words(argv + std::min(argc, 1), argv + argc);
  if (auto word = std::ranges::find(words, "--"); word != words.end()) {
    for (word = words.erase(word); word != words.end(); ++word) word->insert(0, 1, operand_prefix);
  }
  std::ranges::reverse(words);
  return words;
}

std::string unescape_operand(std::string word) {
  if (word.starts_with(operand_prefix)) word.erase(0, 1);
  return word;
}

/// Declares options on one command, in the groups that commands share.
class Declarations {
 public:
  Declarations(CLI::App& command, Arguments& arguments, const BackendRegistry& registry)
      : command_(command), arguments_(arguments), options_(arguments.options), registry_(registry) {}

  Declarations& problem() {
    std::vector<std::string> size_syntaxes;
    for (const OperationDescriptor* operation : registry_.get_operations())
      size_syntaxes.push_back(fmt::format("{}: {}", operation->name, operation->size_syntax));
    std::vector<std::string_view> preset_names;
    for (const Preset& preset : registry_.get_presets()) preset_names.emplace_back(preset.name);
    command_
        .add_option("PROBLEM", arguments_.problem_words,
                    format_operation_names(registry_.get_operations()) + ", then its files if any")
        ->transform(unescape_operand);
    text("--size", arguments_.size, fmt::format("{}", fmt::join(size_syntaxes, "; ")));
    text("--type", arguments_.type, "f32 or u32");
    text("--batch", arguments_.batch, "How many independent batch entries");
    text("--seed", arguments_.seed, "For generated inputs");
    text("--header", arguments_.header, "yes or no: whether a text table has a header");
    text("--columns", arguments_.columns, "FIRST-LAST: the columns of a text table to read, counted from 1");
    text("--decimal", arguments_.decimal, "'.' or ',': the decimal mark of a text table");
    text("--preset", arguments_.preset, join_words(preset_names, "or"));
    return plugins();
  }
  Declarations& devices() {
    command_.add_option("--device", options_.device_settings.device_ids, "An id from `list`; one for each backend")
        ->allow_extra_args(false);
    text("--threads", arguments_.threads, "CPU threads (default: every core)");
    text("--gl-api", arguments_.gl_api, "core or es");
    return *this;
  }
  Declarations& methods(const char* help) {
    command_.add_option("--method", options_.methods, help)->allow_extra_args(false);
    text("--transfer", arguments_.transfer, "auto, pageable, staged, pinned, mapped or pipelined");
    return running();
  }
  Declarations& running() {
    command_
        .add_option("--kernel", arguments_.kernel_paths,
                    "Your own .cl, .comp or .cu file, as user/NAME; may be repeated")
        ->allow_extra_args(false);
    text("--timeout", arguments_.timeout, "Seconds that one run may take");
    command_.add_flag("--in-process", options_.runs_in_process, "Run methods in this process, for a debugger");
    return devices();
  }
  Declarations& plugins() {
    command_
        .add_option("--plugin", arguments_.plugin_paths,
                    "Adds the operations of your .cpp or .so file; may be repeated")
        ->allow_extra_args(false);
    return *this;
  }
  Declarations& one_method() { return methods("backend/name, from `list`, or auto"); }
  Declarations& operations() {
    return text("--operations", arguments_.operations, "Kernel runs per upload and download (default: 1)");
  }
  Declarations& traced_method() {
    command_.add_option("--method", options_.methods, "An OpenCL method, or a CUDA or GL one for its counterpart")
        ->allow_extra_args(false);
    command_.add_option("--kernel", arguments_.kernel_paths, "Your own .cl file")->allow_extra_args(false);
    return *this;
  }
  Declarations& json() {
    text("--json", options_.json_path, "Write JSON to this file; - is standard output");
    return flag("--force", options_.is_forced, "Let outputs replace inputs, and files that gpuworth did not write");
  }
  Declarations& include_previews() {
    return flag("--include-previews", options_.includes_previews,
                "Put previews and values of your files in the results");
  }
  Declarations& screen() {
    text("--window", arguments_.window, "WIDTHxHEIGHT in pixels");
    text("--theme", arguments_.theme, "dark or light");
    text("--scale", arguments_.scale, "The font size, from 70 to 150 per cent");
    return text("--replay", options_.replay_path, "Draw this result file, or the built-in h100, instead of measuring");
  }
  Declarations& new_kernel() {
    std::vector<std::string> operation_names{std::string(new_plugin_word)};
    for (const OperationDescriptor* operation : registry_.get_operations())
      operation_names.emplace_back(operation->name);
    std::vector<std::string_view> backend_names;
    for (const BackendDescriptor* backend : get_kernel_backends(registry_)) backend_names.push_back(backend->name);
    command_
        .add_option("OP", arguments_.problem_words,
                    format_operation_names(registry_.get_operations()) + " for a kernel; plugin for a new operation")
        ->required()
        ->expected(1)
        ->allow_extra_args(false)
        ->transform(unescape_operand)
        ->check(CLI::IsMember(operation_names).description(""));
    command_.add_option("FILE", options_.out_path, "A .cl, .comp, .cu or .cpp file that is not there yet")
        ->required()
        ->transform(unescape_operand);
    command_.add_option("--backend", options_.new_kernel_backend, join_words(backend_names, "or") + ", for a kernel");
    return *this;
  }
  Declarations& result_files() {
    command_.add_option("RESULTS", options_.result_paths, "Files from --json or render, or the built-in h100")
        ->required()
        ->transform(unescape_operand);
    text("--out", options_.out_path, "A .md or .html file (default: tables on standard output)");
    return flag("--force", options_.is_forced, "Let --out replace a file that is not an unedited report");
  }
  Declarations& view() { return text("--view", arguments_.view, "race, sweep, source, limits, live or explain"); }
  Declarations& live_stats() {
    return text("--live-stats", arguments_.live_stats,
                "Run the Live view for this many seconds, print its rate, and quit");
  }
  Declarations& csv() { return text("--csv", options_.csv_path, "Write CSV to this file; - is standard output"); }
  Declarations& text(const char* name, std::optional<std::string>& value, const std::string& help) {
    const auto check_value = [](const std::string& given) {
      if (given.starts_with(operand_prefix)) return "the value must come before --";
      return given.empty() ? "the value is empty" : "";
    };
    CLI::Option* option = command_.add_option(name, value, help)->check(check_value)->type_name("VALUE");
    if (option->get_positional()) option->transform(unescape_operand);
    return *this;
  }
  Declarations& flag(const char* name, bool& value, const char* help) {
    command_.add_flag(name, value, help);
    return *this;
  }

 private:
  CLI::App& command_;
  Arguments& arguments_;
  Options& options_;
  const BackendRegistry& registry_;
};

Invocation make_invocation(Command* command, Arguments arguments, const BackendRegistry& registry) {
  if (command == new_command && arguments.problem_words.front() == new_plugin_word) {
    arguments.problem_words.clear();
    command = new_plugin_command;
  }
  const BackendRegistry with_plugins = add_plugins(arguments, registry);
  Options options = parse_options(arguments, with_plugins, command == bench_command || command == sweep_command);
  const bool is_bare = options.problems.empty() && options.get_named_methods().empty() && !options.replay_path;
  if (command == window_command && is_bare && !arguments.view) options.page = Page::live;
  return {command, std::move(options)};
}

/// Parsing sets `chosen` to the command that is given.
void declare_commands(CLI::App& app, Arguments& arguments, const BackendRegistry& registry, Command*& chosen) {
  Options& options = arguments.options;
  const auto command = [&](const char* name, Command* function, const char* help) {
    return Declarations(
        *app.add_subcommand(name, help)->footer("")->callback([&chosen, function] { chosen = function; }), arguments,
        registry);
  };

  command("run", run_command, "Compute once, check, and save the output")
      .problem()
      .one_method()
      .operations()
      .json()
      .include_previews()
      .text("--out", options.out_path, "A .png, .bmp, .npy, .csv or .mtx file");
  command("bench", bench_command, "Measure methods, and any kernel files given, side by side")
      .problem()
      .methods("A method or a glob such as 'cuda/*'; may be repeated")
      .operations()
      .flag("--cold", options.flushes_caches, "Evict the caches before each sample")
      .json()
      .include_previews()
      .csv();
  command("sweep", sweep_command, "Measure many sizes, and say whether the GPU is worth it at yours")
      .problem()
      .methods("A method or a glob; may be repeated (default: '*/tuned')")
      .operations()
      .json()
      .include_previews()
      .csv();
  command("report", report_command, "Summarize result files and compare them, as tables, Markdown or HTML")
      .result_files();
  command("explain", explain_command, "Trace a kernel's memory accesses in a simulator; needs no GPU")
      .problem()
      .traced_method()
      .json();
  command("present", present_command, "Give a talk in the window; PageDown and PageUp step through it")
      .text("FILE", options.scenes_path, "A TOML file of scenes (default: the stock talk)")
      .running()
      .plugins()
      .screen();
  command("render", render_command, "Draw the window or a talk into a video, frames or a still, with no display")
      .problem()
      .one_method()
      .screen()
      .view()
      .json()
      .text("--scenes", options.scenes_path, "A talk's TOML file, or stock")
      .text("--scene", arguments.scene, "For a still: which scene of the talk, counted from 1")
      .text("--frames", arguments.frames, "How many (default: the talk's length, or 60)")
      .text("--fps", arguments.fps, "Frames a second of the playback (default: 30)")
      .text("--out", options.out_path, "An .mp4, a .gif, a still .png or .svg, or a directory for frames");
  command("new", new_command, "Write a starting point for your own kernel or operation").new_kernel();
  command("list", list_command, "Show the devices and methods").devices().plugins().json();
  command("doctor", doctor_command, "Say what works here, what does not, and how to fix it").devices();
  command("judge", judge_command, "Read lines of 'N seedA seedB' and print each product's signature").one_method();
}

}  // namespace

std::optional<Invocation> parse_command_line(int argc, char** argv, const BackendRegistry& registry) {
  CLI::App app(
      "Is the GPU worth it? Runs flip, add, matmul and more on the CPU, CUDA, OpenCL and GL, verifies the outputs,\n"
      "and shows where the time goes. With no command, opens the window.\n",
      "gpuworth");
  app.set_version_flag("--version", "gpuworth " GPUWORTH_VERSION);
  app.footer(examples);
  app.require_subcommand(0, 1);

  Arguments arguments;
  Command* chosen = window_command;
  Declarations(app, arguments, registry).problem().one_method().screen().view().live_stats();
  for (const ClassicFlag& flip : classic_flags) {
    app.add_flag_callback(
        flip.flag, [&] { arguments.classic_methods.emplace_back(flip.method); },
        fmt::format("The classic flip by {}", flip.method));
  }
  declare_commands(app, arguments, registry, chosen);

  try {
    app.parse(escape_operands(argc, argv));
  } catch (const CLI::Success& request) {
    app.exit(request);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    std::string message = error.what();
    std::erase(message, operand_prefix);
    throw InputError("{} (see --help)", message);
  }
  arguments.accepts_kernel_operands = chosen == bench_command;
  return make_invocation(chosen, arguments, registry);
}

}  // namespace gpuworth
