#pragma once

#include <array>

#include "app/cli/options.h"

namespace gpuworth {

struct ClassicFlag {
  const char* flag;
  const char* method;
};
constexpr std::array<ClassicFlag, 4> classic_flags{
    {{"-c", "cpu/loop"}, {"-C", "cpu/memcpy"}, {"-g", "cuda/row-loop"}, {"-G", "cuda/row-memcpy"}}};

/// The command line as typed. What needs no parsing goes straight into `options`.
struct Arguments {
  using Text = std::optional<std::string>;

  Options options;
  std::vector<std::string> problem_words;
  std::vector<std::string> plugin_paths;
  std::vector<std::string> classic_methods;
  std::vector<std::string> kernel_paths;  ///< From --kernel. A file that cannot be read is an `InputError`.
  bool accepts_kernel_operands = false;   ///< Kernel files among `problem_words`. One that cannot be read is a row.
  Text size, type, batch, seed, preset;
  Text header, columns, decimal;
  Text transfer, timeout, threads, gl_api, operations;
  Text window, scene, frames, fps, view, theme, scale;
  Text live_stats;
};

/// Throws `InputError`, naming the option at fault.
Options parse_options(Arguments arguments, const BackendRegistry& registry, bool allows_many_methods);

/// Throws `InputError`, naming `option`, unless `text` is a whole number from `min` to `max`.
uint64_t parse_whole_number(std::string_view option, std::string_view text, uint64_t min, uint64_t max);

}  // namespace gpuworth
