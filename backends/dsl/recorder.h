#pragma once

#include <string>
#include <vector>

#include "gpuworth/call.h"

namespace gpuworth::portable {

using detail::Argument;
using detail::Builtin;
using detail::Call;
using detail::Operator;
using detail::Role;
using detail::Type;

constexpr uint32_t no_step = ~0U;

/// One thing that a kernel's body did. A step that gives a value is also a variable, which later
/// steps may assign. `when`, `otherwise` and `loop` open blocks, which `end` closes.
struct Step {
  Operator op;
  Type type;
  std::array<uint32_t, 3> operands{no_step, no_step, no_step};
  uint32_t detail = 0;
  uint32_t block = no_step;  ///< The step that opened the innermost block around this one.
  std::string name{};

  [[nodiscard]] bool is_statement() const { return op >= Operator::store; }
  [[nodiscard]] bool is_atomic() const { return op >= Operator::atomic_add && op <= Operator::atomic_compare_exchange; }
  [[nodiscard]] bool opens_block() const { return is_statement() && op >= Operator::when && op != Operator::end; }
  bool operator==(const Step&) const = default;
};

using Steps = std::vector<Step>;

/// Calls the kernel's body with recording values. Throws `Error` if the record would not be true to it.
Steps record_steps(const Call& call);

}  // namespace gpuworth::portable
