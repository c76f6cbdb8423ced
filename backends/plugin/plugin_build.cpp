#include "backends/plugin/plugin_build.h"

#include "backends/plugin/compiler_command.h"
#include "backends/plugin/compiler_output.h"
#include "backends/plugin/plugin_cache.h"
#include "backends/plugin/plugin_library.h"
#include "backends/plugin/plugin_module.h"
#include "backends/plugin/plugin_process.h"
#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "core/base/units.h"

namespace gpuworth {
namespace fs = std::filesystem;
namespace {

constexpr size_t max_plugin_source_bytes = 4 * mebibyte;
constexpr size_t max_plugin_library_bytes = 512 * mebibyte;
constexpr std::string_view embedded_header_prefix = "backends/dsl/include/";
/// File times come from a clock that can lag by a scheduler tick.
constexpr std::chrono::milliseconds file_time_resolution{20};

std::string read_plugin_file(const std::string& path, size_t max_byte_count) {
  const InputFile file(path);
  if (file.size() > max_byte_count)
    throw InputError("its size of {} exceeds the limit of {}", format_bytes(file.size()), format_bytes(max_byte_count));
  return file.head(file.size());
}

/// The program's own copies, so that they match it wherever it is installed.
void extract_plugin_headers(const fs::path& directory) {
  fs::create_directories(directory / "gpuworth");
  for (const std::string_view name : list_embedded_files(embedded_header_prefix))
    write_file(directory / name.substr(embedded_header_prefix.size()), embedded_file(name));
  write_file(directory / "gpuworth/plugin_version.h",
             "#define GPUWORTH_PLUGIN_VERSION \"" GPUWORTH_PLUGIN_VERSION "\"\n");
}

/// 0, which forces another build, if a file has been written since `start` and so may have been read before that.
uint64_t compute_dependency_fingerprint(const std::vector<std::string>& paths, fs::file_time_type start) {
  const uint64_t fingerprint = stamp_of(paths);
  const auto was_written = [&](const std::string& path) {
    std::error_code ignored;
    const fs::file_time_type time = fs::last_write_time(path, ignored);
    return time > start - file_time_resolution && time <= fs::file_time_type::clock::now();
  };
  return std::ranges::any_of(paths, was_written) ? 0 : fingerprint;
}

/// Returns the library's bytes. The preprocessed source is both the cache's key and the compiler's input, so an entry
/// cannot be stale, whichever file changes and whenever it does.
std::string compile_plugin(const std::string& path, PluginBuild& build, const PluginCache& cache,
                           const CompilerCommand& compiler, const std::function<void()>& on_compile) {
  const auto start = fs::file_time_type::clock::now();
  build.source = read_plugin_file(path, max_plugin_source_bytes);
  const std::string directory = build.directory->get_path();
  const std::string source_path = path.starts_with('-') || path.starts_with('@') ? "./" + path : path;
  const auto require_success = [&](const CompilerOutput& output) {
    if (!output.is_success) throw InputError("{}", normalize_cxx_log(output.log, source_path, directory));
  };

  extract_plugin_headers(directory);
  const CompilerOutput preprocessed = compiler.run({"-I", directory, "-x", "c++", "-E", source_path});
  for (const std::string& included_path : find_included_files(preprocessed.standard_output)) {
    if (!included_path.starts_with(directory)) build.dependency_paths.push_back(included_path);
  }
  build.dependency_fingerprint = compute_dependency_fingerprint(build.dependency_paths, start);
  require_success(preprocessed);

  // Line markers contain the directory's random name.
  std::string key_text = preprocessed.standard_output;
  const std::string random_name = fs::path(directory).filename();
  for (size_t position = 0; (position = key_text.find(random_name, position)) != std::string::npos;)
    key_text.replace(position, random_name.size(), random_name.size(), '?');
  build.key = std::hash<std::string>{}(key_text + compiler.get_identity() + GPUWORTH_PLUGIN_ABI);
  if (std::optional<std::string> cached = cache.find_library(build.key)) return std::move(*cached);

  on_compile();
  write_file(directory + "/plugin.ii", preprocessed.standard_output);
  // By default, the compiler omits the middle of an instantiation backtrace, which has the user's line.
  require_success(
      compiler.run({"-ftemplate-backtrace-limit=0", "-shared", directory + "/plugin.ii", "-o", build.library_path}));
  fs::remove(directory + "/plugin.ii");
  std::string library_bytes = read_plugin_file(build.library_path, max_plugin_library_bytes);
  cache.store_library(build.key, library_bytes);
  return library_bytes;
}

}  // namespace

PluginBuild build_plugin(const std::string& path, const std::function<bool()>& is_cancelled,
                         const std::function<void()>& on_compile) {
  PluginBuild build;
  build.dependency_paths = {path};
  build.dependency_fingerprint = stamp_of({path});
  try {
    const bool is_library = lower_case_extension(path) == ".so";
    if (!is_library && !is_plugin_source_path(path)) throw InputError("a plugin ends in .cpp, .cc, .cxx or .so");
    const PluginCache cache;
    build.directory = std::make_shared<TemporaryDirectory>(cache.get_temporary_parent());
    build.library_path = build.directory->get_path() / "plugin.so";
    const std::string library_bytes =
        is_library ? read_plugin_file(path, max_plugin_library_bytes)
                   : compile_plugin(path, build, cache, {build.directory->get_path(), is_cancelled}, on_compile);
    if (is_library) build.key = std::hash<std::string>{}(library_bytes);
    require_plugin_version(library_bytes);
    write_file(build.library_path, library_bytes);
    build.signatures = query_signatures(build.library_path, is_cancelled);
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    const std::string_view message = error.what();
    build.errors = message.substr(message.starts_with(path + ": ") ? path.size() + 2 : 0);
  }
  return build;
}

}  // namespace gpuworth
