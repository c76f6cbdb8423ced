#include "backends/plugin/plugin_library.h"

#include <dlfcn.h>

#include "backends/plugin/formula.h"
#include "backends/plugin/plugin_module.h"
#include "core/base/error.h"
#include "core/problem/array_descriptor.h"

namespace gpuworth {
namespace {

using plugin::internal::ArraySignature;
using plugin::internal::Definition;

constexpr size_t max_abi_text_length = 100;

void validate_definition(const Definition& definition) {
  const auto& [name, size, arrays, flop_count, relative_tolerance, absolute_tolerance] = definition.signature;
  if (name != make_operation_name(name) || name.empty())
    throw InputError("the operation name '{}' is not a letter followed by up to 31 letters, digits, '_' or '-'", name);
  if (!definition.run_loop) throw InputError("operation {} has no loop: call set_loop()", name);
  if (!definition.add_passes) throw InputError("operation {} has no kernel: call set_passes()", name);
  if (arrays.empty() || !arrays.back().is_output || !std::ranges::is_sorted(arrays, {}, &ArraySignature::is_output))
    throw InputError("operation {} must list its inputs, and then at least one output", name);
  if (std::min({size.m, size.n, size.k}) == 0 || std::max({size.m, size.n, size.k}) > max_operand_size)
    throw InputError("each dimension of the default size of {} must be from 1 to {}", name, max_operand_size);
  if (!(relative_tolerance >= 0 && absolute_tolerance >= 0))
    throw InputError("the tolerances of {} must be 0 or more", name);
  for (const ArraySignature& array : arrays) {
    if (!array.has_range) continue;
    const double high = evaluate_formula(array.range_high, size);
    const bool is_u32 = array.kind == plugin::internal::ArrayKind::u32;
    if (!(array.range_low < high && array.range_low >= (is_u32 ? 0 : -0x1p127) && high <= (is_u32 ? 0x1p32 : 0x1p127)))
      throw InputError("the range [{}, {}) of {} is empty or exceeds its type", array.range_low, high, array.label);
  }
}

}  // namespace

void require_plugin_version(std::string_view library_bytes) {
  constexpr std::string_view marker = "gpuworth plugin ABI: ";
  const size_t position = library_bytes.find(marker);
  if (position == std::string_view::npos) throw InputError("not a plugin: it has no GPUWORTH_PLUGIN function");
  std::string_view abi = library_bytes.substr(position + marker.size(), max_abi_text_length);
  abi = {abi.begin(), std::ranges::find_if(abi, [](char character) { return character < ' ' || character > '~'; })};
  if (abi != GPUWORTH_PLUGIN_ABI)
    throw InputError("built for gpuworth {}, and this is gpuworth {}: compile it again", abi, GPUWORTH_PLUGIN_ABI);
}

std::deque<Definition> load_plugin_library(const std::string& library_path) {
  void* handle = dlopen(library_path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry_point = handle != nullptr ? dlsym(handle, "gpuworth_define_plugin") : nullptr;
  if (entry_point == nullptr) {
    std::string_view reason = dlerror();
    if (reason.starts_with(library_path + ": ")) reason.remove_prefix(library_path.size() + 2);
    throw InputError("cannot be loaded: {}", reason);
  }
  plugin::Plugin loaded;
  reinterpret_cast<void (*)(plugin::Plugin&)>(entry_point)(loaded);
  if (loaded.definitions.empty()) throw InputError("defines no operation: call add_operation()");
  std::ranges::for_each(loaded.definitions, validate_definition);
  return std::move(loaded.definitions);
}

}  // namespace gpuworth
