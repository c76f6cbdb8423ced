#include "backends/dsl/dialect.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <cmath>
#include <map>

#include "backends/dsl/expression.h"

namespace gpuworth::portable {
namespace {

using enum Operator;

/// A function of ours. In its text, {int} and {uint} are casts and {U} is the unsigned type.
struct Helper {
  const char* name;
  const char* text;
};

// clang-format off
const std::map<std::pair<Operator, Type>, Helper> integer_helpers{
    {{add, Type::i32}, {"wrapping_add", "int {name}(int a, int b) {{ return {int}({uint}(a) + {uint}(b)); }}"}},
    {{subtract, Type::i32}, {"wrapping_subtract", "int {name}(int a, int b) {{ return {int}({uint}(a) - {uint}(b)); }}"}},
    {{multiply, Type::i32}, {"wrapping_multiply", "int {name}(int a, int b) {{ return {int}({uint}(a) * {uint}(b)); }}"}},
    {{negate, Type::i32}, {"wrapping_negate", "int {name}(int a) {{ return {int}(0u - {uint}(a)); }}"}},
    {{abs, Type::i32}, {"wrapping_abs", "int {name}(int a) {{ return {int}(a < 0 ? 0u - {uint}(a) : {uint}(a)); }}"}},
    {{divide, Type::u32}, {"divide_uint", "{U} {name}({U} a, {U} b) {{ return b == 0u ? 0u : a / b; }}"}},
    {{remainder, Type::u32}, {"remainder_uint", "{U} {name}({U} a, {U} b) {{ return b == 0u ? a : a % b; }}"}},
    {{divide, Type::i32}, {"divide_int", R"(int {name}(int a, int b) {{
  if (b == 0) return 0;
  {U} size = (a < 0 ? 0u - {uint}(a) : {uint}(a)) / (b < 0 ? 0u - {uint}(b) : {uint}(b));
  return {int}((a < 0) != (b < 0) ? 0u - size : size);
}})"}},
    {{remainder, Type::i32}, {"remainder_int", R"(int {name}(int a, int b) {{
  if (b == 0) return a;
  {U} size = (a < 0 ? 0u - {uint}(a) : {uint}(a)) % (b < 0 ? 0u - {uint}(b) : {uint}(b));
  return {int}(a < 0 ? 0u - size : size);
}})"}},
    {{shift_left, Type::u32}, {"shift_left_uint", "{U} {name}({U} a, {U} b) {{ return a << (b & 31u); }}"}},
    {{shift_right, Type::u32}, {"shift_right_uint", "{U} {name}({U} a, {U} b) {{ return a >> (b & 31u); }}"}},
    {{shift_left, Type::i32}, {"shift_left_int", "int {name}(int a, int b) {{ return {int}({uint}(a) << (b & 31)); }}"}},
    {{shift_right, Type::i32}, {"shift_right_int", "int {name}(int a, int b) {{ return a >> (b & 31); }}"}},
};

// GLSL leaves these undefined at the edges, and its compilers may assume that there is no NaN.
const std::map<std::pair<Operator, Type>, Helper> glsl_helpers{
    {{isnan, Type::boolean}, {"is_nan", "bool {name}(float a) {{ return floatBitsToUint(a) << 1 > 0xFF000000u; }}"}},
    {{convert, Type::i32}, {"to_int", R"(int {name}(float a) {{
  if (floatBitsToUint(a) << 1 > 0xFF000000u) return 0;  // NaN
  return a >= 2147483648.0f ? 2147483647 : int(max(a, -2147483648.0f));
}})"}},
    {{convert, Type::u32}, {"to_uint", R"(uint {name}(float a) {{
  if (floatBitsToUint(a) > 0x7F800000u) return 0u;  // Negative, or NaN
  return a >= 4294967296.0f ? 0xFFFFFFFFu : uint(a);
}})"}},
    {{round, Type::f32}, {"round_half_away", R"(float {name}(float a) {{
  precise float whole = trunc(a);
  precise bool is_far = abs(a - whole) >= 0.5f;
  return is_far ? whole + sign(a) : whole;
}})"}},
    {{pow, Type::f32}, {"power", R"(float {name}(float a, float b) {{
  precise bool is_whole = floor(b) == b;
  precise bool is_odd = is_whole && floor(b * 0.5f) != b * 0.5f;
  precise bool is_one = b == 0.0f || a == 1.0f || (a == -1.0f && is_whole);
  precise float size = is_one ? 1.0f : exp2(b * log2(abs(a)));
  precise bool is_complex = a < 0.0f && !isinf(a) && !is_whole;
  return is_complex ? uintBitsToFloat(0x7FC00000u) : is_odd && floatBitsToInt(a) < 0 ? -size : size;
}})"}},
};
// clang-format on

/// In OpenCL C. CUDA adds an f; GLSL drops the f of fmin, fmax and fabs.
const std::map<Operator, std::string> float_functions{
    {min, "fmin"}, {max, "fmax"}, {abs, "fabs"},    {sqrt, "sqrt"}, {exp, "exp"},     {log, "log"},    {sin, "sin"},
    {cos, "cos"},  {pow, "pow"},  {floor, "floor"}, {ceil, "ceil"}, {trunc, "trunc"}, {round, "round"}};

Function defined(Dialect dialect, const Helper& helper) {
  return {helper.name,
          (dialect == Dialect::cuda ? "__device__ " : "") +
              fmt::format(fmt::runtime(helper.text), fmt::arg("name", helper.name),
                          fmt::arg("U", type_name(dialect, Type::u32)), fmt::arg("int", cast_to(dialect, Type::i32)),
                          fmt::arg("uint", cast_to(dialect, Type::u32)))};
}

/// NVIDIA's GLSL turns !(a < b) into a >= b, even where it is `precise`, which is wrong for NaN.
Function glsl_comparison(Operator op) {
  constexpr std::array names{"is_less", "is_at_most", "is_greater", "is_at_least"};
  const char* name = names.at(static_cast<size_t>(op) - static_cast<size_t>(less));
  return {name, fmt::format(R"(bool {}(float a, float b) {{
  bool has_nan = max(floatBitsToUint(a) << 1, floatBitsToUint(b) << 1) > 0xFF000000u;
  return !has_nan && a {} b;
}})",
                            name, infix_sign(op))};
}

/// On the bits, because NVIDIA's GLSL miscompiles some float equalities in loops.
Function get_glsl_equality_function(Operator op) {
  const char* name = op == equal ? "is_equal" : "is_unequal";
  return {name, fmt::format(R"(bool {}(float a, float b) {{
  uint a_bits = floatBitsToUint(a), b_bits = floatBitsToUint(b);
  return {}((a_bits == b_bits && a_bits << 1 <= 0xFF000000u) || (a_bits | b_bits) << 1 == 0u);
}})",
                            name, op == equal ? "" : "!")};
}

/// NVIDIA's own functions spend three more instructions on subnormal operands.
Function get_rsqrt_function(Dialect dialect) {
  if (dialect == Dialect::glsl) return {"inversesqrt"};
  constexpr std::string_view instruction = R"(  asm("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(a));
  return a;)";
  if (dialect == Dialect::cuda)
    return {"rsqrt_ftz", fmt::format("__device__ float rsqrt_ftz(float a) {{\n{}\n}}", instruction)};
  return {
      "rsqrt_ftz",
      fmt::format("float rsqrt_ftz(float a) {{\n#ifdef __NV_CL_C_VERSION\n{}\n#else\n  return rsqrt(a);\n#endif\n}}",
                  instruction)};
}

Function get_fma_function(Dialect dialect) {
  if (dialect != Dialect::glsl) return {dialect == Dialect::cuda ? "fmaf" : "fma"};
  return {"fma", "#if defined(GL_ES) && !defined(GL_EXT_gpu_shader5)\n#define fma(a, b, c) ((a) * (b) + (c))\n#endif"};
}

std::optional<Function> float_function(Dialect dialect, const Step& step) {
  if (step.op == rsqrt) return get_rsqrt_function(dialect);
  if (step.op == fma) return get_fma_function(dialect);
  if (dialect == Dialect::glsl && step.op >= less && step.op <= greater_equal) return glsl_comparison(step.op);
  if (dialect == Dialect::glsl && (step.op == equal || step.op == not_equal))
    return get_glsl_equality_function(step.op);
  const bool is_cuda = dialect == Dialect::cuda;
  if (const auto helper = glsl_helpers.find({step.op, step.type}); helper != glsl_helpers.end()) {
    if (dialect == Dialect::glsl) return defined(dialect, helper->second);
    if (step.op == isnan) return Function{"isnan"};
    if (step.type == Type::i32) return Function{is_cuda ? "__float2int_rz" : "convert_int_sat"};
    if (step.type == Type::u32) return Function{is_cuda ? "__float2uint_rz" : "convert_uint_sat"};
  }
  if (step.op == multiply && is_cuda) return Function{"__fmul_rn"};  // Never fused with a sum.
  const auto found = float_functions.find(step.op);
  if (found == float_functions.end()) return std::nullopt;
  if (dialect == Dialect::glsl) return Function{found->second.substr(step.op <= abs ? 1 : 0)};
  return Function{found->second + (is_cuda ? "f" : "")};
}

std::string float_literal(Dialect dialect, uint32_t bits) {
  const auto value = std::bit_cast<float>(bits);
  if (bits != 0 && !std::isnormal(value)) {
    return fmt::format("{}(0x{:08X}u)", get_bit_cast_function(dialect, Type::f32, Type::u32), bits);
  }
  std::string text = fmt::format("{}", value);
  // A compiler may read it as a double first, which can round the shortest text the wrong way.
  double read = 0;
  std::from_chars(text.data(), text.data() + text.size(), read);
  if (static_cast<float>(read) != value) text = fmt::format("{:.9g}", value);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0f" : "f");
}

}  // namespace

std::string_view type_name(Dialect dialect, Type type) {
  const std::array names{"float", "int", dialect == Dialect::cuda ? "unsigned" : "uint", "bool",
                         dialect == Dialect::cuda ? "unsigned char" : "uchar"};
  return names.at(static_cast<size_t>(type));
}

std::string_view get_shared_qualifier(Dialect dialect) {
  return std::array{"__shared__", "local", "shared"}.at(static_cast<size_t>(dialect));
}

std::string_view get_barrier_statement(Dialect dialect, bool orders_global_memory) {
  if (dialect == Dialect::cuda) return "__syncthreads();";
  // Mesa moves a load from shared memory across a barrier() that no memory barrier precedes.
  if (dialect == Dialect::glsl)
    return orders_global_memory ? "groupMemoryBarrier(); barrier();" : "memoryBarrierShared(); barrier();";
  return orders_global_memory ? "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
                              : "barrier(CLK_LOCAL_MEM_FENCE);";
}

std::string get_bit_cast_function(Dialect dialect, Type to, Type from) {
  constexpr std::array to_float{"__uint_as_float", "as_float", "uintBitsToFloat"};
  constexpr std::array from_float{"__float_as_uint", "as_uint", "floatBitsToUint"};
  if (to != Type::f32 && from != Type::f32) return cast_to(dialect, to);
  return (to == Type::f32 ? to_float : from_float).at(static_cast<size_t>(dialect));
}

std::string cast_to(Dialect dialect, Type type) {
  const std::string name(type_name(dialect, type));
  return dialect == Dialect::opencl ? "(" + name + ")" : name;
}

std::string literal_text(Dialect dialect, Type type, uint32_t bits) {
  if (type == Type::f32) return float_literal(dialect, bits);
  if (type == Type::boolean) return bits != 0 ? "true" : "false";
  if (type == Type::i32) return bits == 1U << 31 ? "(-2147483647 - 1)" : std::to_string(static_cast<int32_t>(bits));
  const bool looks_like_a_mask = bits >= 0xFF && (std::has_single_bit((bits | (bits - 1)) + 1) || bits > 0xFFFFFF);
  return looks_like_a_mask && !std::has_single_bit(bits) ? fmt::format("0x{:X}u", bits) : fmt::format("{}u", bits);
}

std::optional<Function> function_for(Dialect dialect, const Step& step, Type operand, bool is_safe) {
  if (step.op == bit_cast) return Function{get_bit_cast_function(dialect, step.type, operand)};
  if (operand == Type::f32) return float_function(dialect, step);
  if (step.op == min || step.op == max) return Function{step.op == min ? "min" : "max"};
  const auto helper = integer_helpers.find({step.op, step.type});
  // OpenCL's own abs would change the type.
  if (helper == integer_helpers.end() || (is_safe && step.op != abs)) return std::nullopt;
  return defined(dialect, helper->second);
}

}  // namespace gpuworth::portable
