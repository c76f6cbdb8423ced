#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "core/operations/operation_descriptor.h"

/// Building blocks for operations.
namespace gpuworth {

/// Splits `item_count` items into up to `range_count` ranges that start on `partition_alignment` in every array;
/// `item_bytes` has an item's size in each.
std::vector<Range> split_aligned(size_t item_count, size_t range_count, std::initializer_list<size_t> item_bytes);

constexpr Range to_byte_range(Range items, size_t item_bytes) {
  return {items.offset * item_bytes, items.size * item_bytes};
}

inline Scalar make_size_scalar(const char* name, size_t value) { return {name, static_cast<uint32_t>(value)}; }

/// The batch size that two arrays make, where a single matrix serves every batch entry.
std::optional<size_t> find_common_batch(Extent a, Extent b);

/// The lowest index that `search(begin, end)` finds in [0, count), searching `step` at a time on every core.
std::optional<size_t> find_first(size_t count, size_t step,
                                 const std::function<std::optional<size_t>(size_t, size_t)>& search);

/// A failed verification that names element `index` of the first output.
VerificationResult report_mismatch(const Shape& shape, size_t index, double expected, double actual);
/// "all 12 pixels correct".
VerificationResult report_all_correct(size_t count, std::string_view noun);

}  // namespace gpuworth
