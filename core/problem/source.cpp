#include "core/problem/source.h"

#include <cstring>

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/system.h"
#include "core/base/units.h"

namespace gpuworth {

void Source::read_in_parallel(size_t first, std::span<std::byte> into) const {
  if (reads_on_every_core) return read(first, into);
  const size_t size = size_of(type);
  parallel_ranges(into.size() / size, mebibyte / 2, [&](size_t begin, size_t end) {
    read(first + begin, into.subspan(begin * size, (end - begin) * size));
  });
}

Source source_viewing(std::string name, ElementType type, Extent extent, std::span<const std::byte> bytes) {
  return {std::move(name), type, extent, [=](size_t first, std::span<std::byte> into) {
            std::memcpy(into.data(), &bytes[first * size_of(type)], into.size());
          }};
}

Source source_owning(std::string name, ElementType type, Extent extent, HostMemory memory) {
  Source source = source_viewing(std::move(name), type, extent, memory.bytes());
  source.read = [view = source.read, kept = std::make_shared<HostMemory>(std::move(memory))](
                    size_t first, std::span<std::byte> into) { view(first, into); };
  return source;
}

Source in_memory(const Source& source) {
  HostMemory memory(source.bytes());
  source.read_in_parallel(0, memory.bytes());
  return source_owning(source.name, source.type, source.extent, std::move(memory));
}

void require_fits(std::string_view name, ElementType type, Extent extent) {
  const std::string size =
      is_pixel(type) ? fmt::format("{}x{} pixels", extent.columns, extent.rows) : to_string(extent);
  // In floating point, where the product cannot wrap around.
  const double count = static_cast<double>(extent.batch) * static_cast<double>(extent.rows) *
                       static_cast<double>(extent.columns) * static_cast<double>(is_pixel(type) ? size_of(type) : 1);
  if (count == 0) throw InputError("{} is empty ({})", name, size);
  if (count > static_cast<double>(max_operand_size)) {
    throw InputError("{} is {}, past the limit of {} {}", name, size, format_count(max_operand_size),
                     is_pixel(type) ? "bytes a picture" : "numbers an array");
  }
  const size_t bytes = extent.elements() * size_of(type);
  if (bytes > 16 * mebibyte && bytes > system::available_memory()) {
    throw InputError("{} is {}, which takes {}; {} of memory is free", name, size, format_bytes(bytes),
                     format_bytes(system::available_memory()));
  }
}

std::string to_string(Extent extent) {
  if (extent.batch == 1) return fmt::format("{}x{}", extent.rows, extent.columns);
  return fmt::format("{}x{}x{}", extent.batch, extent.rows, extent.columns);
}

std::string format_place(Extent extent, size_t index) {
  const std::string matrix =
      extent.batch == 1 ? "" : fmt::format("matrix {}, ", index / (extent.rows * extent.columns));
  return fmt::format("{}row {}, column {}", matrix, index / extent.columns % extent.rows, index % extent.columns);
}

std::string format_element(ElementType type, double value) {
  return type == ElementType::f32 ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{:.0f}", value);
}

}  // namespace gpuworth
