#pragma once

#include <map>
#include <span>

#include "backends/dsl/dialect.h"
#include "backends/dsl/expression.h"
#include "backends/dsl/names.h"

namespace gpuworth::portable {

/// Generates the declarations of a kernel's arrays, and its loads, stores and atomic operations. GLSL has neither
/// pointers nor bytes, so there a byte array holds words, and each vector type is another block at the same binding.
class MemoryWriter {
 public:
  MemoryWriter(const Plan& plan, Dialect dialect, Names& names) : plan_(plan), dialect_(dialect), names_(names) {}

  /// One access to the element or vector `index` of the array that `subscript` refers to.
  struct Access {
    const Step& subscript;
    Expression index;
  };

  [[nodiscard]] std::string get_vector_type(const Step& subscript) const;
  std::string format_load(const Access& access);
  /// Without the semicolon. `values` are one element, or the components of a vector.
  std::string format_store(const Access& access, std::span<const Expression> values);
  std::string format_atomic(Operator op, const Access& access, std::span<const Expression> operands);

  // These describe the accesses formatted so far.

  [[nodiscard]] std::string format_shared_declaration(uint32_t array_index) const;
  /// A parameter of the kernel, or in GLSL the blocks at `binding`.
  [[nodiscard]] std::string format_argument_declaration(uint32_t array_index, size_t binding) const;
  /// Definitions by name.
  [[nodiscard]] const std::map<std::string, std::string>& get_functions() const { return functions_; }

 private:
  [[nodiscard]] const ArrayInfo& get_array(const Access& access) const;
  [[nodiscard]] Type get_storage_type(const ArrayInfo& array) const;
  [[nodiscard]] bool is_scalarized(const Access& access) const;
  [[nodiscard]] std::string format_scalar_load(uint32_t array_index, std::string_view index) const;
  [[nodiscard]] std::string format_scalar_store(uint32_t array_index, std::string_view index,
                                                std::string_view value) const;
  std::string format_lvalue(const Access& access);
  const std::string& get_derived_name(uint32_t array_index, const std::string& suffix);
  std::string call_glsl_function(const Access& access, const std::string& suffix, std::string_view definition,
                                 std::string_view value = {});

  const Plan& plan_;
  Dialect dialect_;
  Names& names_;
  std::map<std::pair<uint32_t, std::string>, std::string> derived_names_;  ///< By array index and suffix.
  std::map<std::string, std::string> functions_;
};

}  // namespace gpuworth::portable
