#include "backends/dsl/translate.h"

#include <fmt/format.h>

#include <bit>

#include "backends/dsl/body.h"

namespace gpuworth::portable {
namespace {

struct Signature {
  std::vector<std::string> arrays;  ///< Parameter declarations, or in GLSL blocks.
  std::vector<gpuworth::Scalar> scalars;
  std::vector<std::string> shared_arrays;
};

gpuworth::Scalar scalar_of(const std::string& name, const Argument& argument) {
  if (argument.type == Type::f32) return {name, std::bit_cast<float>(argument.bits)};
  if (argument.type == Type::i32) return {name, static_cast<int32_t>(argument.bits)};
  return {name, argument.bits};
}

std::string declaration(Dialect dialect, const gpuworth::Scalar& scalar) {
  const Type type = std::visit([]<class T>(T) { return detail::type_of<T>; }, scalar.value);
  return fmt::format("{} {}", type_name(dialect, type), scalar.name);
}

std::string format_error_word_declaration(Dialect dialect, size_t binding) {
  if (dialect != Dialect::glsl) return dialect == Dialect::cuda ? "unsigned* stray" : "global uint* stray";
  return fmt::format("layout(std430, binding = {0}) writeonly buffer Array{0} {{ uint stray[]; }};\n", binding);
}

Signature make_signature(const Plan& plan, Dialect dialect, const Names& names, const MemoryWriter& memory,
                         const Body& body) {
  const Call& call = plan.call();
  Signature signature;
  for (uint32_t index = 0; index < plan.get_arrays().size(); ++index) {
    const ArrayInfo& array = plan.get_arrays()[index];
    if (array.is_shared) {
      signature.shared_arrays.push_back(memory.format_shared_declaration(index));
    } else if (array.role == Role::scalar) {
      signature.scalars.push_back(scalar_of(names.arguments[index], call.arguments[index]));
    } else {
      signature.arrays.push_back(memory.format_argument_declaration(index, signature.arrays.size()));
    }
  }
  if (!body.checked_arrays.empty())
    signature.arrays.push_back(format_error_word_declaration(dialect, signature.arrays.size()));
  for (const size_t index : body.checked_arrays) {
    if (index < call.arguments.size())
      signature.scalars.push_back({names.sizes[index], static_cast<uint32_t>(call.arguments[index].size)});
  }
  const Range& counts = call.grid ? call.grid->group_count : call.range;
  const auto first_name = static_cast<size_t>(call.grid ? Builtin::group_count_x : Builtin::width);
  for (size_t axis = 0; axis < counts.dimensions; ++axis)
    signature.scalars.push_back({builtin_names.at(first_name + axis), static_cast<uint32_t>(counts.sides.at(axis))});
  if (body.uses_zero) signature.scalars.push_back({"zero", 0.0F});
  return signature;
}

std::string glsl_interface(const Signature& signature, size_t group_size) {
  std::string text = fmt::format("layout(local_size_x = {}) in;\n", group_size);
  for (const std::string& block : signature.arrays) text += block;
  for (const gpuworth::Scalar& scalar : signature.scalars)
    text += "uniform " + declaration(Dialect::glsl, scalar) + ";\n";
  for (const std::string& array : signature.shared_arrays) text += array + "\n";
  return text + "\n";
}

std::string heading(Dialect dialect, const std::string& entry, const Signature& signature,
                    const std::optional<LaunchGrid>& grid) {
  if (dialect == Dialect::glsl) return "void main() {\n";
  std::vector<std::string> parameters = signature.arrays;
  for (const gpuworth::Scalar& scalar : signature.scalars) parameters.push_back(declaration(dialect, scalar));

  constexpr size_t line_length = 88;
  std::string text = fmt::format("{} void {}(", dialect == Dialect::cuda ? "__global__" : "kernel", entry);
  const std::string new_line = "\n" + std::string(text.size(), ' ');
  for (const std::string& parameter : parameters) {
    const size_t column = text.size() - (text.rfind('\n') + 1);
    if (&parameter != &parameters.front()) text += "," + (column + parameter.size() > line_length ? new_line : " ");
    text += parameter;
  }
  text += ") {\n";
  for (const std::string& array : signature.shared_arrays) text += "  " + array + "\n";
  if (!grid) return text;
  if (dialect == Dialect::cuda) return fmt::format("__launch_bounds__({})\n{}", grid->group_size.threads(), text);
  return fmt::format("__attribute__((reqd_work_group_size({}, 1, 1)))\n{}", grid->group_size.threads(), text);
}

std::string subscript_check(Dialect dialect) {
  constexpr std::array headings{
      "__device__ unsigned checked(unsigned i, unsigned size, unsigned argument, unsigned* stray)",
      "uint checked(uint i, uint size, uint argument, global uint* stray)",
      "uint checked(uint i, uint size, uint argument)"};
  return headings.at(static_cast<size_t>(dialect)) +
         std::string(" {\n  if (i < size) return i;\n  stray[0] = argument;\n  return 0u;\n}\n\n");
}

/// Threads are launched along one line, which fits any range within every API's limits.
std::string format_thread_ids(Dialect dialect, size_t dimensions, const std::set<Builtin>& used_builtins) {
  constexpr std::array thread{"blockIdx.x * blockDim.x + threadIdx.x", "get_global_id(0)", "gl_GlobalInvocationID.x"};
  constexpr std::array threads{"width", "width * height", "width * height * depth"};
  const auto declare = [&](std::string_view name, std::string_view value) {
    return fmt::format("  {}{} {} = {};\n", dialect == Dialect::glsl ? "" : "const ", type_name(dialect, Type::u32),
                       name, value);
  };
  const char* number = dimensions == 1 ? "x" : "index";
  std::string text = declare(number, thread.at(static_cast<size_t>(dialect))) +
                     fmt::format("  if ({} >= {}) return;\n", number, threads.at(dimensions - 1));
  if (dimensions > 1 && used_builtins.contains(Builtin::x)) text += declare("x", "index % width");
  if (used_builtins.contains(Builtin::y))
    text += declare("y", dimensions == 2 ? "index / width" : "index / width % height");
  if (used_builtins.contains(Builtin::z)) text += declare("z", "index / (width * height)");
  return text + "\n";
}

/// Groups are launched along one line too.
const char* format_group_ids(Dialect dialect) {
  constexpr std::array declarations{
      "  const unsigned local_index = threadIdx.x;\n  const unsigned group_index = blockIdx.x;\n\n",
      "  const uint local_index = get_local_id(0);\n  const uint group_index = get_group_id(0);\n\n",
      "  uint local_index = gl_LocalInvocationID.x;\n  uint group_index = gl_WorkGroupID.x;\n\n"};
  return declarations.at(static_cast<size_t>(dialect));
}

}  // namespace

Translation translate(const Plan& plan, const Target& target) {
  const Dialect dialect = target.dialect;
  const Call& call = plan.call();
  const size_t group_size = call.grid ? call.grid->group_size.threads() : target.group_size;
  Names names(plan);
  MemoryWriter memory(plan, dialect, names);
  const Body body = write_body(plan, dialect, names, memory, target.unrolled);
  Signature signature = make_signature(plan, dialect, names, memory, body);
  size_t shared_byte_count = plan.get_shared_byte_count();
  if (!body.shuffle_array.empty()) {
    signature.shared_arrays.push_back(
        fmt::format("{} uint {}[{}];", get_shared_qualifier(dialect), body.shuffle_array, group_size));
    shared_byte_count += group_size * sizeof(uint32_t);
  }

  std::string text;
  if (dialect == Dialect::opencl) text += "#pragma OPENCL FP_CONTRACT OFF\n\n";
  if (dialect == Dialect::glsl) text += glsl_interface(signature, group_size);
  for (const auto& [name, definition] : body.functions) text += definition + "\n\n";
  for (const auto& [name, definition] : memory.get_functions()) text += definition + "\n\n";
  if (!body.checked_arrays.empty()) text += subscript_check(dialect);
  text += heading(dialect, names.entry, signature, call.grid);
  text += call.grid ? format_group_ids(dialect) : format_thread_ids(dialect, call.range.dimensions, body.builtins);
  return {{names.entry, text + body.text + "}\n"}, std::move(signature.scalars), shared_byte_count};
}

}  // namespace gpuworth::portable
