#pragma once

#include <string>
#include <vector>

/// Parsers for the output of GCC and Clang.
namespace gpuworth {

/// The first errors, as `normalize_compiler_log` formats them. An error inside a header is reported at the line of
/// `source_path` that includes or instantiates it. Headers under `library_directory` are not named.
std::string normalize_cxx_log(const std::string& log, const std::string& source_path,
                              const std::string& library_directory);

/// The files that preprocessed source was read from, except system headers.
std::vector<std::string> find_included_files(const std::string& preprocessed_source);

}  // namespace gpuworth
