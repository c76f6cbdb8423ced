#pragma once

#include "backends/dsl/interval.h"

/// Static analysis of a recorded kernel, for the range, scalars and array sizes of one call.
namespace gpuworth::portable {

/// An array argument or a shared array.
struct ArrayInfo {
  std::string name;
  Type type;
  Role role;
  size_t size = 0;  ///< In elements.
  bool is_shared = false;
  uint32_t access_sizes = 0;  ///< The bitwise OR of the byte counts of its subscripts: 1, 4, 8 and 16.
  bool has_atomic_access = false;
  bool has_plain_access = false;

  [[nodiscard]] uint32_t get_element_size() const { return type == Type::u8 ? 1 : 4; }
  /// The exclusive upper bound of a subscript that accesses `access_size` bytes.
  [[nodiscard]] size_t get_subscript_limit(uint32_t access_size) const {
    return size * get_element_size() / access_size;
  }
  /// The length of a shared array as declared: whole vectors, since an out-of-bounds access is redirected to vector 0.
  [[nodiscard]] size_t get_padded_size() const { return access_sizes > 4 ? (size + 3) / 4 * 4 : size; }
};

struct StepFacts {
  Interval values;
  bool is_assigned = false;
  /// Nothing can overflow, divide by zero, shift too far or leave its array here, so it needs no guard.
  bool is_safe = true;
  /// `Plain::wide` equals the value, because no sum or product that leads to it wraps.
  bool has_exact_wide_value = true;
};

/// Interval analysis that uses the conditions of enclosing blocks. Throws `Error` if a loop's step can be below 1.
std::vector<StepFacts> analyze_intervals(const Call& call, const Steps& steps, const std::vector<ArrayInfo>& arrays);

/// Throws `Error` if some threads of a group can skip a barrier or shuffle that others execute.
void require_uniform_barriers(const Call& call, const Steps& steps);

}  // namespace gpuworth::portable
