#pragma once

#include <functional>
#include <span>
#include <string>

#include "core/base/host_memory.h"
#include "core/problem/array_descriptor.h"

namespace gpuworth {

/// An array that can be read piece by piece, so that it can go straight into whatever memory a method
/// wants it in, with no second copy alive.
struct Source {
  std::string name;
  ElementType type = ElementType::f32;
  Extent extent;
  /// Fills `into` with whole elements, from element number `first`. Any thread may call it.
  std::function<void(size_t first, std::span<std::byte> into)> read;
  /// Whether `read` shares out its own work, and is faster the more it is asked for at once.
  bool reads_on_every_core = false;

  [[nodiscard]] size_t bytes() const { return extent.elements() * size_of(type); }
  /// `read`, on every core.
  void read_in_parallel(size_t first, std::span<std::byte> into) const;
};

/// The caller keeps `bytes` alive.
Source source_viewing(std::string name, ElementType type, Extent extent, std::span<const std::byte> bytes);
Source source_owning(std::string name, ElementType type, Extent extent, HostMemory memory);
/// A copy that is quick to read in small pieces.
Source in_memory(const Source& source);

/// Refuses an operand that is empty, past the stated limit or larger than the memory at hand.
void require_fits(std::string_view name, ElementType type, Extent extent);

/// "3x4", or "5x3x4" for a batch.
std::string to_string(Extent extent);
/// "row 1, column 2", after "matrix 3, " in a batch.
std::string format_place(Extent extent, size_t index);
/// The shortest text that reads back as this f32 or u32.
std::string format_element(ElementType type, double value);

}  // namespace gpuworth
