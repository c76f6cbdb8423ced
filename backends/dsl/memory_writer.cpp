#include "backends/dsl/memory_writer.h"

#include <fmt/format.h>

#include <bit>

namespace gpuworth::portable {
namespace {

// Float addition by atomic exchange: take the element, add to it, put it back, and repeat with whatever another thread
// put there meanwhile. Contending threads merge their values, whereas with compare-exchange all but one start again.
constexpr std::string_view opencl_float_add = R"(void atomic_add_{0}(volatile {0} float* element, float value) {{
  do {{
    value = atomic_xchg(element, atomic_xchg(element, 0.0f) + value);
  }} while (as_uint(value) << 1 != 0u);
}})";
constexpr std::string_view glsl_float_add = R"(void {name}(uint i, float value) {{
  uint bits = floatBitsToUint(value);
  do {{
    value = uintBitsToFloat(atomicExchange({array}[i], 0u)) + uintBitsToFloat(bits);
    bits = atomicExchange({array}[i], floatBitsToUint(value));
  }} while (bits << 1 != 0u);
}})";

constexpr std::string_view glsl_byte_load =
    "uint {name}(uint i) {{ return ({array}[i / 4u] >> (i % 4u * 8u)) & 0xFFu; }}";
// Other threads may store the other bytes of the word.
constexpr std::string_view glsl_byte_store = R"(void {name}(uint i, uint value) {{
  atomicAnd({array}[i / 4u], ~((~value & 0xFFu) << (i % 4u * 8u)));
  atomicOr({array}[i / 4u], (value & 0xFFu) << (i % 4u * 8u));
}})";

std::string get_access_type(Dialect dialect, Type element_type, uint32_t access_size) {
  const Type type = element_type == Type::u8 && access_size > 1 ? Type::u32 : element_type;
  if (access_size <= 4) return std::string(type_name(dialect, type));
  const std::array names =
      dialect == Dialect::glsl ? std::array{"vec", "ivec", "uvec"} : std::array{"float", "int", "uint"};
  return fmt::format("{}{}", names.at(static_cast<size_t>(type)), access_size / 4);
}

/// GLSL cannot alias shared memory, so a shared array has a vector type only if every access has that type.
bool is_declared_as_vectors(const ArrayInfo& array) {
  return array.access_sizes > 4 && std::has_single_bit(array.access_sizes);
}

const char* get_address_space(const ArrayInfo& array) { return array.is_shared ? "local" : "global"; }

}  // namespace

const ArrayInfo& MemoryWriter::get_array(const Access& access) const {
  return plan_.get_arrays()[plan_.get_array_index(access.subscript)];
}

/// GLSL has atomic operations only on integers.
Type MemoryWriter::get_storage_type(const ArrayInfo& array) const {
  const bool holds_words = array.type == Type::u8 || (array.type == Type::f32 && array.has_atomic_access);
  return dialect_ == Dialect::glsl && holds_words ? Type::u32 : array.type;
}

bool MemoryWriter::is_scalarized(const Access& access) const {
  const ArrayInfo& array = get_array(access);
  return dialect_ == Dialect::glsl && array.is_shared && access.subscript.detail > 4 && !is_declared_as_vectors(array);
}

std::string MemoryWriter::get_vector_type(const Step& subscript) const {
  return get_access_type(dialect_, plan_.get_arrays()[plan_.get_array_index(subscript)].type, subscript.detail);
}

const std::string& MemoryWriter::get_derived_name(uint32_t array_index, const std::string& suffix) {
  std::string& name = derived_names_[{array_index, suffix}];
  if (name.empty()) name = names_.claim(names_.arguments[array_index] + "_" + suffix);
  return name;
}

std::string MemoryWriter::call_glsl_function(const Access& access, const std::string& suffix,
                                             std::string_view definition, std::string_view value) {
  const uint32_t array_index = plan_.get_array_index(access.subscript);
  const std::string& name = get_derived_name(array_index, suffix);
  functions_[name] =
      fmt::format(fmt::runtime(definition), fmt::arg("name", name), fmt::arg("array", names_.arguments[array_index]));
  const Expression index = access.subscript.type == Type::u32 ? access.index : call_of("uint", {&access.index, 1});
  return fmt::format("{}({}{}{})", name, index.text, value.empty() ? "" : ", ", value);
}

std::string MemoryWriter::format_lvalue(const Access& access) {
  const ArrayInfo& array = get_array(access);
  const uint32_t array_index = plan_.get_array_index(access.subscript);
  const uint32_t access_size = access.subscript.detail;
  std::string base = names_.arguments[array_index];
  if (dialect_ == Dialect::glsl) {
    if (access_size > 4 && !array.is_shared) base = get_derived_name(array_index, fmt::format("x{}", access_size / 4));
  } else if (access_size != array.get_element_size()) {
    base = fmt::format("(({}{}{}*){})", dialect_ == Dialect::opencl ? fmt::format("{} ", get_address_space(array)) : "",
                       array.role == Role::in ? "const " : "", get_vector_type(access.subscript), base);
  }
  return fmt::format("{}[{}]", base, access.index.text);
}

std::string MemoryWriter::format_scalar_load(uint32_t array_index, std::string_view index) const {
  const ArrayInfo& array = plan_.get_arrays()[array_index];
  const std::string element = fmt::format("{}[{}]", names_.arguments[array_index], index);
  if (array.type == Type::u8) return fmt::format("{}({})", cast_to(dialect_, Type::u32), element);
  return get_storage_type(array) == array.type ? element : fmt::format("uintBitsToFloat({})", element);
}

std::string MemoryWriter::format_scalar_store(uint32_t array_index, std::string_view index,
                                              std::string_view value) const {
  const ArrayInfo& array = plan_.get_arrays()[array_index];
  if (get_storage_type(array) == array.type)
    return fmt::format("{}[{}] = {}", names_.arguments[array_index], index, value);
  return fmt::format("{}[{}] = floatBitsToUint({})", names_.arguments[array_index], index, value);
}

std::string MemoryWriter::format_load(const Access& access) {
  const uint32_t array_index = plan_.get_array_index(access.subscript);
  const uint32_t access_size = access.subscript.detail;
  if (access_size == 1 && dialect_ == Dialect::glsl) return call_glsl_function(access, "load", glsl_byte_load);
  if (access_size == get_array(access).get_element_size()) return format_scalar_load(array_index, access.index.text);
  if (!is_scalarized(access)) return format_lvalue(access);
  const uint32_t width = access_size / 4;
  std::vector<std::string> components;
  components.reserve(width);
  for (uint32_t offset = 0; offset < width; ++offset)
    components.push_back(format_scalar_load(array_index, fmt::format("i * {}u + {}u", width, offset)));
  return call_glsl_function(access, fmt::format("load{}", width),
                            fmt::format("{0} {{name}}(uint i) {{{{ return {0}({1}); }}}}",
                                        get_vector_type(access.subscript), fmt::join(components, ", ")));
}

std::string MemoryWriter::format_store(const Access& access, std::span<const Expression> values) {
  const uint32_t array_index = plan_.get_array_index(access.subscript);
  const uint32_t access_size = access.subscript.detail;
  std::string value = values[0].text;
  if (access_size == 1 && dialect_ == Dialect::glsl) return call_glsl_function(access, "store", glsl_byte_store, value);
  if (access_size == get_array(access).get_element_size())
    return format_scalar_store(array_index, access.index.text, value);
  const std::string type = get_vector_type(access.subscript);
  if (values.size() > 1) {
    const std::array constructors{"make_" + type, "(" + type + ")", type};
    value = call_of(constructors.at(static_cast<size_t>(dialect_)), values).text;
  }
  if (!is_scalarized(access)) return fmt::format("{} = {}", format_lvalue(access), value);
  std::string definition = fmt::format("void {{name}}(uint i, {} value) {{{{\n", type);
  for (size_t offset = 0; offset < values.size(); ++offset) {
    const std::string index = fmt::format("i * {}u + {}u", values.size(), offset);
    definition += fmt::format("  {};\n", format_scalar_store(array_index, index, fmt::format("value[{}]", offset)));
  }
  return call_glsl_function(access, fmt::format("store{}", values.size()), definition + "}}", value);
}

std::string MemoryWriter::format_atomic(Operator op, const Access& access, std::span<const Expression> operands) {
  constexpr std::array function_names{std::array{"atomicAdd", "atomicMin", "atomicMax", "atomicCAS"},
                                      std::array{"atomic_add", "atomic_min", "atomic_max", "atomic_cmpxchg"},
                                      std::array{"atomicAdd", "atomicMin", "atomicMax", "atomicCompSwap"}};
  std::string function = function_names.at(static_cast<size_t>(dialect_))
                             .at(static_cast<size_t>(op) - static_cast<size_t>(Operator::atomic_add));
  const ArrayInfo& array = get_array(access);
  if (array.type == Type::f32 && dialect_ == Dialect::glsl)
    return call_glsl_function(access, "atomic_add", glsl_float_add, operands[0].text);
  if (array.type == Type::f32 && dialect_ == Dialect::opencl) {
    function = fmt::format("atomic_add_{}", get_address_space(array));
    functions_[function] = fmt::format(opencl_float_add, get_address_space(array));
  }
  std::vector<Expression> arguments{{(dialect_ == Dialect::glsl ? "" : "&") + format_lvalue(access)}};
  arguments.insert(arguments.end(), operands.begin(), operands.end());
  return call_of(function, arguments).text;
}

std::string MemoryWriter::format_shared_declaration(uint32_t array_index) const {
  const ArrayInfo& array = plan_.get_arrays()[array_index];
  const uint32_t element_size = dialect_ == Dialect::glsl && is_declared_as_vectors(array) ? array.access_sizes : 4;
  constexpr std::array alignments{"__align__(16) ", "__attribute__((aligned(16))) ", ""};
  return fmt::format("{} {}{} {}[{}];", get_shared_qualifier(dialect_),
                     array.access_sizes > 4 ? alignments.at(static_cast<size_t>(dialect_)) : "",
                     get_access_type(dialect_, get_storage_type(array), element_size), names_.arguments[array_index],
                     array.get_padded_size() * 4 / element_size);
}

std::string MemoryWriter::format_argument_declaration(uint32_t array_index, size_t binding) const {
  const ArrayInfo& array = plan_.get_arrays()[array_index];
  const std::string& name = names_.arguments[array_index];
  const bool is_input = array.role == Role::in;
  if (dialect_ != Dialect::glsl) {
    // No written array overlaps an input, so loads may move across stores and barriers.
    const char* restrict_qualifier = dialect_ == Dialect::cuda ? " __restrict__" : " restrict";
    return fmt::format("{}{}{}*{} {}", dialect_ == Dialect::opencl ? "global " : "", is_input ? "const " : "",
                       type_name(dialect_, array.type), is_input && plan_.call().grid ? restrict_qualifier : "", name);
  }
  const char* qualifier = "";
  if (is_input) qualifier = "readonly ";
  if (array.role == Role::out && (array.access_sizes & 1) == 0) qualifier = "writeonly ";
  if (array.role == Role::inout && plan_.has_global_barriers()) qualifier = "coherent ";
  const auto format_block = [&](std::string_view suffix, std::string_view type, std::string_view member) {
    return fmt::format("layout(std430, binding = {0}) {1}buffer Array{0}{2} {{ {3} {4}[]; }};\n", binding, qualifier,
                       suffix, type, member);
  };
  std::string text;
  for (const uint32_t width : {2, 4}) {
    const std::string suffix = fmt::format("x{}", width);
    if (const auto view = derived_names_.find({array_index, suffix}); view != derived_names_.end())
      text += format_block(suffix, get_access_type(dialect_, array.type, 4 * width), view->second);
  }
  // GLES 3.1 guarantees only four blocks, so an unused one is omitted.
  const bool has_scalar_block = text.empty() || (array.access_sizes & (1 | 4)) != 0;
  return (has_scalar_block ? format_block("", type_name(dialect_, get_storage_type(array)), name) : "") + text;
}

}  // namespace gpuworth::portable
