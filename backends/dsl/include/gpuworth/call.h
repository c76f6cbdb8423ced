#pragma once

#include <algorithm>
#include <chrono>
#include <iosfwd>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "gpuworth/recording.h"

/// What goes into a kernel's execution, and what comes out of it.
namespace gpuworth::portable {

/// Everything that the library throws for a reason of its own.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The threads to run: one for each point of a line, a rectangle or a box.
struct Range {
  template <std::integral... Sides>
  explicit Range(Sides... lengths) : dimensions(sizeof...(Sides)) {
    static_assert(sizeof...(Sides) >= 1 && sizeof...(Sides) <= 3, "gpuworth: a range has one, two or three sides");
    size_t axis = 0;
    ((sides[axis++] = static_cast<size_t>(lengths)), ...);
  }

  [[nodiscard]] size_t threads() const { return sides[0] * sides[1] * sides[2]; }

  size_t dimensions;
  std::array<size_t, 3> sides{1, 1, 1};
};

/// The same on every device, so that a reduction adds in the same order everywhere.
constexpr uint32_t subgroup_size = 32;

/// The threads to run, in work-groups: `group_count` groups of `group_size` threads each.
struct LaunchGrid {
  /// The fewest groups that include every point of `range`.
  static LaunchGrid cover(Range range, const Range& group_size) {
    for (size_t axis = 0; axis < range.dimensions; ++axis) {
      // An invalid size is reported when the kernel is called.
      const size_t divisor = std::max<size_t>(group_size.sides[axis], 1);
      range.sides[axis] = range.sides[axis] / divisor + (range.sides[axis] % divisor != 0 ? 1 : 0);
    }
    return {range, group_size};
  }

  [[nodiscard]] Range get_thread_range() const {
    Range range = group_count;
    range.dimensions = std::max(group_count.dimensions, group_size.dimensions);
    for (size_t axis = 0; axis < range.dimensions; ++axis) range.sides[axis] *= group_size.sides[axis];
    return range;
  }

  Range group_count;
  Range group_size;
};

struct Report {
  using Time = std::chrono::duration<double, std::milli>;

  struct Refusal {
    std::string device;  ///< "opencl:0", or "opencl" if the backend has no device.
    std::string reason;
  };

  std::string device;  ///< "cuda:0".
  std::string device_name;
  bool on_gpu = false;
  std::vector<Refusal> refusals;  ///< The devices that were considered first, in order.

  std::string source;     ///< What the device compiled; nothing for the CPU's threads.
  bool compiled = false;  ///< False if the program was cached.
  size_t bytes_uploaded = 0;
  size_t bytes_downloaded = 0;

  /// By the host's clock. `total` also has recording the kernel, and finding and opening devices.
  Time compile{}, upload{}, kernel{}, download{}, total{};
};

/// A few lines for people: all but the source.
std::ostream& operator<<(std::ostream& stream, const Report& report);

namespace detail {

enum class Role : uint8_t { in, out, inout, scalar };

/// The numbers of a `DeviceArray`, wherever they are.
class Storage;

struct Argument {
  Role role;
  Type type;
  uint32_t bits = 0;           ///< A scalar's.
  size_t size = 0;             ///< An array's, in elements.
  void* data = nullptr;        ///< An array's, in the host's memory.
  Storage* storage = nullptr;  ///< Instead of `data`, for a `DeviceArray`.

  [[nodiscard]] size_t get_byte_count() const { return type == Type::u8 ? size : size * 4; }
};

/// A kernel with its range and arguments, and its C++ types forgotten.
struct Call {
  std::string name;
  std::vector<std::string> argument_names;
  Range range;
  std::vector<Argument> arguments;

  std::function<void()> record;
  /// Runs threads [begin, end) with plain numbers. `checked` tests every subscript. Empty if there is a `grid`.
  std::function<void(const Call& call, bool checked, size_t begin, size_t end)> run;

  std::optional<LaunchGrid> grid{};  ///< If set, `range` is its thread range.
  /// For a simulator, which reports an out-of-bounds access itself.
  bool omits_gpu_bounds_checks = false;
};

/// An empty `device` takes the first that can.
Report execute(std::string_view device, Call call);
std::string source_of(std::string_view backend, const Call& call);
[[noreturn]] void throw_stray_subscript(const Call& call, size_t argument);

}  // namespace detail
}  // namespace gpuworth::portable
