#include "core/problem/generate.h"

#include <fmt/core.h>

#include "core/base/random.h"
#include "core/problem/operands.h"
#include "core/problem/sample_picture.h"

namespace gpuworth {
namespace {

/// `value(i)` gives item number i; a pixel is several items.
template <class Value>
Source computed(std::string name, ElementType type, Extent extent, Value value) {
  using Item = decltype(value(0));
  return {std::move(name), type, extent, [=](size_t first, std::span<std::byte> into) {
            const size_t first_item = first * size_of(type) / sizeof(Item);
            auto* items = data_as<Item>(into);
            for (size_t i = 0; i < into.size() / sizeof(Item); ++i) items[i] = value(first_item + i);
          }};
}

Source generate_judge_matrix(size_t side, uint32_t seed) {
  const auto n = static_cast<uint32_t>(side);
  HostMemory memory(side * side * sizeof(uint32_t));
  auto* values = data_as<uint32_t>(memory.bytes());
  uint32_t x = 2;
  for (uint32_t i = 0; i < n; ++i) {
    for (uint32_t j = 0; j < n; ++j) {
      x = (x * x + seed + i + j) % (n * n);
      *values++ = x;
    }
  }
  return source_owning(fmt::format("judge, seed {}", seed), ElementType::u32, {1, side, side}, std::move(memory));
}

}  // namespace

Source generate(ElementType type, Extent extent, Fill fill, uint64_t seed, unsigned position) {
  if (fill == Fill::judge && type == ElementType::u32 && extent == Extent{1, extent.rows, extent.rows})
    return generate_judge_matrix(extent.rows, static_cast<uint32_t>(seed >> (32 * position)));
  if (fill == Fill::standard && is_pixel(type)) return sample_picture(type, extent, seed);

  const uint64_t stream = random_bits(seed, position);
  const std::string name = format_random_source_name(seed);
  if (is_pixel(type)) {
    return computed(name, type, extent, [=](size_t i) { return static_cast<uint8_t>(random_bits(stream, i)); });
  }
  if (type == ElementType::u32) {
    return computed(name, type, extent, [=](size_t i) { return static_cast<uint32_t>(random_bits(stream, i)); });
  }
  if (fill == Fill::exact) {
    return computed(name, type, extent, [=](size_t i) { return static_cast<float>(random_bits(stream, i) % 17) - 8; });
  }
  return computed(name, type, extent, [=](size_t i) { return random_float(stream, i); });
}

std::string format_random_source_name(uint64_t seed) { return fmt::format("random, seed {}", seed); }

bool is_generated_source_name(std::string_view name) {
  return name == sample_picture_name || name == default_values_name || name.starts_with("random, seed ") ||
         name.starts_with("judge, seed ");
}

}  // namespace gpuworth
