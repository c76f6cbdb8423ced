#include "backends/dsl/names.h"

#include <fmt/core.h>

#include <algorithm>

namespace gpuworth::portable {
namespace {

/// What the generated source uses itself, and what a dialect reserves that C++ does not. A name that
/// ends in a digit or has an underscore is checked by its first word, which covers float4 and wrapping_add.
constexpr std::string_view reserved_words =
    " abs active alignas alignof and as asm atomic attribute auto barrier bitand bitor bool break buffer bvec case "
    "cast catch"
    " ceil ceilf centroid char checked cl class clk co coherent common compl complex concept const constant consteval"
    " constexpr constinit continue convert cos cosf decltype default defined delete discard divide dmat do double dvec"
    " dynamic else enum event exp expf explicit export extern external fabs fabsf false filter fixed flat float floor"
    " floorf fma fmaf fmax fmaxf fmin fminf for friend fvec generic get gl global goto half highp hvec if image "
    "imaginary in"
    " inline inout input int interface invariant inversesqrt is isinf isnan ivec kernel layout linux local log logf "
    "long lowp main make"
    " mat max mediump min mutable namespace new noexcept noinline noperspective not nullptr operator or out output"
    " packed partition patch pipe pow power powf precise precision private protected public quad read readonly register"
    " reinterpret remainder requires resource restrict return round roundf rsqrt sample sampler shared shift short sign"
    " signed sin sinf size sizeof smooth sqrt sqrtf static stray struct subroutine superp switch template this thread"
    " throw to true trunc truncf try typedef typeid typename typeof uchar uint ulong uniform union unix unsigned ushort"
    " using uvec varying vec virtual void volatile wchar while wrapping write writeonly xor zero ";

bool is_letter(char c) { return c >= 'a' && c <= 'z'; }

/// Lower-case words joined by single underscores, which no dialect uses for its macros.
std::string tidied(std::string_view wanted) {
  std::string name;
  for (char c : wanted) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
    if (is_letter(c) || (c >= '0' && c <= '9' && !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "value" : name.substr(0, 64);
}

bool is_reserved(const std::string& name) {
  const std::string word(name.begin(), std::ranges::find_if_not(name, is_letter));
  const bool names_a_role = word != name && (word == "in" || word == "out" || word == "inout" || word == "local");
  return !names_a_role && reserved_words.find(" " + word + " ") != std::string_view::npos;
}

}  // namespace

Names::Names(const Plan& plan) {
  const auto* first_grid_name = &builtin_names.at(static_cast<size_t>(Builtin::local_index));
  plan.call().grid ? taken_.insert(first_grid_name, builtin_names.end())
                   : taken_.insert(builtin_names.begin(), first_grid_name);
  entry = claim(plan.call().name + "_kernel");
  for (const ArrayInfo& array : plan.get_arrays()) {
    // The GLSL functions that access an array have these local names, which would hide it.
    const bool is_hidden = (array.access_sizes & ~4U) != 0 || array.has_atomic_access;
    std::string name = claim(array.name);
    if (is_hidden && (name == "i" || name == "value" || name == "bits")) name = claim(array.name);
    arguments.push_back(std::move(name));
  }
  for (const std::string& argument : arguments) sizes.push_back(claim(argument + "_size"));
}

std::string Names::claim(std::string_view wanted) {
  std::string stem = tidied(wanted);
  if (is_reserved(stem)) stem = "my_" + stem;
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number) name = fmt::format("{}{}", stem, number);
  return name;
}

}  // namespace gpuworth::portable
