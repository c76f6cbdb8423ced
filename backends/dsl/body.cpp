#include "backends/dsl/body.h"

#include <fmt/format.h>

#include "backends/dsl/expression.h"

namespace gpuworth::portable {
namespace {

using enum Operator;

/// Turns steps back into expressions: one that is used once, by the next statement, needs no variable.
class Writer {
 public:
  Writer(const Plan& plan, Dialect dialect, Names& names, MemoryWriter& memory, size_t unrolled)
      : plan_(plan), steps_(plan.steps()), dialect_(dialect), names_(names), memory_(memory), unrolled_(unrolled) {
    for (auto i = static_cast<uint32_t>(steps_.size()); i-- > 0;) {
      if (!is_needed(i)) continue;
      for (const uint32_t operand : steps_[i].operands) {
        if (operand != no_step) users_[plan.origin(operand)].push_back(i);
      }
    }
  }

  Body write() && {
    for (uint32_t i = 0; i < steps_.size(); ++i) {
      if (is_needed(i)) steps_[i].is_statement() ? write_statement(i) : write_value(i);
    }
    return std::move(body_);
  }

 private:
  [[nodiscard]] bool is_check(uint32_t i) const { return steps_[i].op == subscript && !plan_.facts(i).is_safe; }
  [[nodiscard]] bool is_needed(uint32_t i) const {
    return steps_[i].is_statement() || is_check(i) || !users_[i].empty();
  }

  /// GLSL does float arithmetic as written only where it ends in a `precise` variable.
  [[nodiscard]] bool is_precise(uint32_t i) const { return dialect_ == Dialect::glsl && steps_[i].type == Type::f32; }

  /// Being `precise` reaches back through operators, but not into the arguments of our own functions, nor, on
  /// NVIDIA, through ?:.
  [[nodiscard]] bool makes_operands_precise(uint32_t i) const {
    const Operator op = steps_[i].op;
    return is_precise(i) && op != round && op != pow && op != choose && (op == assign || !steps_[i].is_statement());
  }

  [[nodiscard]] bool needs_variable(uint32_t i, const Expression& expression) const {
    const Step& step = steps_[i];
    if (plan_.facts(i).is_assigned || !step.name.empty() || is_check(i)) return true;
    if (step.op <= scalar || (step.op == load && get_vector_width(step) > 1)) return false;
    constexpr size_t longest = 72;
    if (users_[i].size() > 1 || expression.text.size() > longest) return true;
    const uint32_t user = users_[i].front();
    if (steps_[user].op == for_loop) return true;  // Its bounds are read once.
    if (is_precise(i) && step.op != load && !makes_operands_precise(user)) return true;
    // The stores of one vector become a single statement.
    const uint32_t statement = steps_[user].op == store ? user - steps_[user].detail : user;
    return std::any_of(&steps_[i], &steps_[statement], std::mem_fn(&Step::is_statement));
  }

  std::vector<Expression> operands_of(const Step& step) const {
    std::vector<Expression> operands;
    for (const uint32_t operand : step.operands) {
      if (operand != no_step) operands.push_back(values_[plan_.origin(operand)]);
    }
    return operands;
  }

  /// For a load, a store or an atomic operation.
  [[nodiscard]] MemoryWriter::Access get_access(const Step& step) const {
    return {steps_[step.operands[0]], values_[plan_.origin(step.operands[0])]};
  }
  [[nodiscard]] uint32_t get_vector_width(const Step& step) const {
    return std::max(steps_[step.operands[0]].detail / 4, 1U);
  }

  /// Loads a whole vector into a variable at the first of its components that is used.
  Expression format_load(const Step& step) {
    if (get_vector_width(step) == 1) {
      std::string text = memory_.format_load(get_access(step));
      return {text, text.starts_with('(') ? Binding::unary : Binding::atom};
    }
    std::string& name = loaded_vectors_[step.operands[0]];
    if (name.empty()) {
      name = claim_temporary_name();
      write_line(fmt::format("{}{} {} = {};", dialect_ == Dialect::glsl ? "" : "const ",
                             memory_.get_vector_type(steps_[step.operands[0]]), name,
                             memory_.format_load(get_access(step))));
    }
    return {fmt::format("{}.{}", name, "xyzw"[step.detail])};
  }

  Expression check(const Step& step, Expression index) {
    const uint32_t array_index = plan_.get_array_index(step);
    const ArrayInfo& array = plan_.get_arrays()[array_index];
    body_.checked_arrays.insert(array_index);
    if (step.type != Type::u32) index = call_of(cast_to(dialect_, Type::u32), {&index, 1});
    std::string limit = array.is_shared ? fmt::format("{}u", array.size) : names_.sizes[array_index];
    if (step.detail > array.get_element_size()) limit += fmt::format(" / {}u", step.detail / array.get_element_size());
    return {fmt::format("checked({}, {}, {}u{})", index.text, limit, array_index + 1,
                        dialect_ == Dialect::glsl ? "" : ", stray")};
  }

  Expression expression_of(uint32_t i) {
    const Step& step = steps_[i];
    if (step.op == literal && step.type == Type::f32 && step.detail == 0 && dialect_ == Dialect::glsl) {
      body_.uses_zero = true;
      return {"zero"};
    }
    if (step.op == literal) {
      std::string text = literal_text(dialect_, step.type, step.detail);
      return {text, text.starts_with('-') ? Binding::unary : Binding::atom};
    }
    if (step.op == builtin) body_.builtins.insert(static_cast<Builtin>(step.detail));
    if (step.op == builtin) return {builtin_names.at(step.detail)};
    if (step.op <= scalar) return {names_.arguments[step.detail]};
    if (step.op == load) return format_load(step);

    const std::vector<Expression> operands = operands_of(step);
    const Type operand = steps_[step.operands[0]].type;
    if (is_check(i)) return check(step, operands[0]);
    const bool does_nothing = step.op == copy || step.op == subscript || (step.op == convert && operand == step.type) ||
                              (step.op == abs && operand == Type::u32);
    if (does_nothing) return operands[0];
    if (const auto function = function_for(dialect_, step, operand, plan_.facts(i).is_safe)) {
      if (!function->definition.empty()) body_.functions.emplace(function->name, function->definition);
      return call_of(function->name, operands);
    }
    return step.op == convert ? call_of(cast_to(dialect_, step.type), operands) : combine(step.op, operands);
  }

  void write_value(uint32_t i) {
    values_[i] = expression_of(i);
    if (needs_variable(i, values_[i])) write_variable(i);
  }

  std::string claim_temporary_name() { return names_.claim(fmt::format("v{}", ++variables_)); }

  /// Stores the step's expression in a variable, which its users then refer to.
  void write_variable(uint32_t i) {
    const Step& step = steps_[i];
    const std::string name = step.name.empty() ? claim_temporary_name() : names_.claim(step.name);
    const bool is_const = dialect_ != Dialect::glsl && !plan_.facts(i).is_assigned;
    write_line(fmt::format("{}{} {} = {};",
                           is_const        ? "const "
                           : is_precise(i) ? "precise "
                                           : "",
                           type_name(dialect_, is_check(i) ? Type::u32 : step.type), name, values_[i].text));
    values_[i] = {name};
  }

  /// `a += b` where that says the same.
  [[nodiscard]] std::string assignment(const Step& step) const {
    const std::vector<Expression> sides = operands_of(step);
    const Step& source = steps_[plan_.origin(step.operands[1])];
    const bool updates = sides[1].op >= add && sides[1].op <= shift_right && sides[1].op == source.op &&
                         !infix_sign(source.op).empty() && source.operands[0] == step.operands[0];
    if (!updates) return fmt::format("{} = {};", sides[0].text, sides[1].text);
    return fmt::format("{} {}= {};", sides[0].text, infix_sign(source.op), operands_of(source)[1].text);
  }

  /// Writes a vector at the store of its last component.
  void write_store(uint32_t i) {
    const Step& step = steps_[i];
    if (step.detail + 1 < get_vector_width(step)) return;
    std::vector<Expression> components;
    for (uint32_t index = i - step.detail; index <= i; ++index) components.push_back(operands_of(steps_[index])[1]);
    write_line(memory_.format_store(get_access(step), components) + ";");
  }

  void write_atomic(uint32_t i, std::span<const Expression> operands) {
    values_[i] = {memory_.format_atomic(steps_[i].op, get_access(steps_[i]), operands.subspan(1))};
    users_[i].empty() ? write_line(values_[i].text + ";") : write_variable(i);
  }

  /// OpenCL 1.2 and GLSL 4.30 have no subgroups, so there the values pass through shared memory.
  void write_shuffle(uint32_t i, std::span<const Expression> operands) {
    if (dialect_ == Dialect::cuda) {
      values_[i] = {fmt::format("__shfl_sync(0xFFFFFFFFu, {}, {})", operands[0].text, operands[1].text)};
      return write_variable(i);
    }
    if (body_.shuffle_array.empty()) body_.shuffle_array = names_.claim("lanes");
    const Type type = steps_[i].type;
    const std::string wait(get_barrier_statement(dialect_, false));
    write_line(fmt::format("{}[local_index] = {}({});", body_.shuffle_array,
                           get_bit_cast_function(dialect_, Type::u32, type), operands[0].text));
    write_line(wait);
    values_[i] = {fmt::format("{}({}[(local_index & ~{}u) + ({})])", get_bit_cast_function(dialect_, type, Type::u32),
                              body_.shuffle_array, subgroup_size - 1, operands[1].text)};
    write_variable(i);
    write_line(wait);
  }

  [[nodiscard]] std::string format_increment(uint32_t loop) const {
    const std::string& counter = values_[loop].text;
    const std::vector<Expression> operands = operands_of(steps_[loop]);
    if (operands.size() < 3) return "++" + counter;
    if (plan_.facts(loop).is_safe) return fmt::format("{} += {}", counter, operands[2].text);
    // Stops at the limit instead of wrapping.
    return fmt::format("{0} = {1}({2}({0}) + min({2}({3}), {2}({4}) - {2}({0})))", counter,
                       cast_to(dialect_, steps_[loop].type), cast_to(dialect_, Type::u32), operands[2].text,
                       operands[1].text);
  }

  void write_statement(uint32_t i) {
    const Step& step = steps_[i];
    const std::vector<Expression> operands = operands_of(step);
    if (step.op == store) write_store(i);
    if (step.is_atomic()) write_atomic(i, operands);
    if (step.op == shuffle) write_shuffle(i, operands);
    if (step.op == barrier) write_line(std::string(get_barrier_statement(dialect_, plan_.has_global_barriers())));
    if (step.op == break_unless) write_line(fmt::format("if ({}) break;", combine(opposite, operands).text));
    if (step.op == assign) write_line(assignment(step));
    if (step.op == when) write_line(fmt::format("if ({}) {{", operands[0].text));
    if (step.op == otherwise) body_.text.replace(body_.text.size() - 1, 1, " else {\n");
    if (step.op == for_loop) {
      values_[i] = {names_.claim(std::string(1, "ijkl"[loops_++ % 4]))};
      write_line(fmt::format("for ({0} {1} = {2}; {1} < {3}; {4}) {{", type_name(dialect_, step.type), values_[i].text,
                             operands[0].text, operands[1].text, format_increment(i)));
    }
    if (step.opens_block()) block_starts_.push_back(body_.text.size());
    if (step.op != end) return;
    if (steps_[step.block].op == for_loop && plan_.is_innermost(step.block)) repeat_body(step.block);
    block_starts_.pop_back();
    write_line("}");
  }

  void repeat_body(uint32_t opener) {
    const std::string once = body_.text.substr(block_starts_.back());
    for (size_t copies = 1; copies < unrolled_; ++copies) {
      write_line(fmt::format("if (({}) >= {}) break;", format_increment(opener), operands_of(steps_[opener])[1].text));
      write_line("{");
      body_.text += once;
      write_line("}");
    }
  }

  void write_line(const std::string& line) {
    body_.text += std::string(2 * (block_starts_.size() + 1), ' ') + line + '\n';
  }

  const Plan& plan_;
  const Steps& steps_;
  Dialect dialect_;
  Names& names_;
  MemoryWriter& memory_;
  size_t unrolled_;
  std::vector<std::vector<uint32_t>> users_{steps_.size()};
  std::vector<Expression> values_{steps_.size()};
  std::vector<size_t> block_starts_;                ///< Where in the text the open blocks begin.
  std::map<uint32_t, std::string> loaded_vectors_;  ///< Variable names, by subscript.
  size_t variables_ = 0;
  size_t loops_ = 0;
  Body body_;
};

}  // namespace

Body write_body(const Plan& plan, Dialect dialect, Names& names, MemoryWriter& memory, size_t unrolled) {
  return Writer(plan, dialect, names, memory, unrolled).write();
}

}  // namespace gpuworth::portable
