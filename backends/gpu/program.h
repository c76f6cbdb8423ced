#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "core/backend/kernel_source.h"
#include "core/operations/operation_descriptor.h"

/// Kernels that are compiled at run time, from text in a device's own dialect.
namespace gpuworth::gpu {

class Buffer;

struct Binding {
  Buffer* buffer;
  Range range;  ///< Widened by `widen_to_bindable`.
  /// Its binding number in GLSL, if not its index in the list.
  std::optional<unsigned> number{};
  size_t size_multiple = 16;  ///< To which GL rounds up the bound size.
};

/// The least range around `range` that an API can bind and a kernel can read in words of `word_bytes`.
constexpr Range widen_to_bindable(Range range, size_t word_bytes = 16) {
  const size_t lead = range.offset % partition_alignment;
  return {range.offset - lead, (lead + range.size + word_bytes - 1) / word_bytes * word_bytes};
}

/// OpenCL and CUDA kernels take the buffers and then the scalars, in order. GLSL has the buffers at
/// bindings 0, 1, ... and the scalars as uniforms, by name, and may leave any out.
struct Arguments {
  std::vector<Binding> buffers;
  std::vector<Scalar> scalars;
};

/// The work-groups of a launch. Only users' kernels have more than the x axis.
struct LaunchGeometry {
  size_t group_size = 1;
  size_t group_count = 1;
  size_t group_size_y = 1;
  size_t group_count_y = 1;
  size_t group_count_z = 1;
};

class Program : public std::enable_shared_from_this<Program> {
 public:
  virtual ~Program() = default;

  /// The most threads that a group of this kernel can have.
  [[nodiscard]] virtual size_t get_max_group_size() const = 0;
  /// Nothing where the API does not tell.
  [[nodiscard]] virtual std::optional<size_t> get_parameter_count() const { return std::nullopt; }
  /// Restores the program's own global variables, in which a result could outlive its run. Only CUDA has any.
  virtual void reset_state() {}
  /// Returns what enqueues a launch on the compute queue. That keeps the program alive, but not the buffers. GLSL
  /// states the group size itself.
  virtual std::function<void()> bind(const Arguments& arguments, LaunchGeometry geometry) = 0;
};

}  // namespace gpuworth::gpu
