#pragma once

#include <optional>
#include <string>

#include "backends/dsl/recorder.h"
#include "core/backend/kernel_source.h"

/// The words in which CUDA, OpenCL C and GLSL differ.
namespace gpuworth::portable {

std::string_view type_name(Dialect dialect, Type type);
std::string_view get_shared_qualifier(Dialect dialect);
std::string_view get_barrier_statement(Dialect dialect, bool orders_global_memory);
/// The function that reinterprets the bits of a number. One of the two types is `u32`.
std::string get_bit_cast_function(Dialect dialect, Type to, Type from);
/// What goes before `(value)` to convert it.
std::string cast_to(Dialect dialect, Type type);
/// Reads back as the very same bits.
std::string literal_text(Dialect dialect, Type type, uint32_t bits);

struct Function {
  std::string name;
  std::string definition{};  ///< Nothing if the dialect has it already.
};

/// The function that does the step as the CPU does, or nothing if the dialect's operator will.
/// `operand` is the type of the first operand, and `is_safe` is the plan's word.
std::optional<Function> function_for(Dialect dialect, const Step& step, Type operand, bool is_safe);

}  // namespace gpuworth::portable
