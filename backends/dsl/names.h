#pragma once

#include <set>
#include <string>
#include <vector>

#include "backends/dsl/plan.h"

namespace gpuworth::portable {

/// What `Builtin`s are called, in their order.
constexpr std::array builtin_names{
    "x",     "y",           "z",           "index",         "width",         "height",
    "depth", "local_index", "group_index", "group_count_x", "group_count_y", "group_count_z"};

/// The identifiers of one generated kernel: all different, and none a word of any dialect.
class Names {
 public:
  explicit Names(const Plan& plan);

  /// `wanted`, or the nearest to it that is free and legal.
  std::string claim(std::string_view wanted);

  std::string entry;
  std::vector<std::string> arguments;  ///< And then the shared arrays, as in `Plan::get_arrays`.
  std::vector<std::string> sizes;      ///< Of the arguments that are arrays.

 private:
  std::set<std::string> taken_;
};

}  // namespace gpuworth::portable
