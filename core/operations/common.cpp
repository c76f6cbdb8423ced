#include "core/operations/common.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/base/parallel.h"
#include "core/base/units.h"
#include "core/problem/source.h"

namespace gpuworth {

std::vector<Range> split_aligned(size_t item_count, size_t range_count, std::initializer_list<size_t> item_bytes) {
  size_t divisor = partition_alignment;
  for (const size_t bytes : item_bytes) divisor = std::gcd(divisor, bytes);
  const size_t length = round_up(divide_up(item_count, range_count), partition_alignment / divisor);
  std::vector<Range> ranges;
  for (size_t first = 0; first < item_count; first += length)
    ranges.push_back({first, std::min(length, item_count - first)});
  return ranges;
}

std::optional<size_t> find_common_batch(Extent a, Extent b) {
  if (a.batch != b.batch && a.batch != 1 && b.batch != 1) return std::nullopt;
  return std::max(a.batch, b.batch);
}

std::optional<size_t> find_first(size_t count, size_t step,
                                 const std::function<std::optional<size_t>(size_t, size_t)>& search) {
  std::vector<std::optional<size_t>> found(divide_up(count, step));
  parallel_ranges(count, step, [&](size_t begin, size_t end) { found[begin / step] = search(begin, end); });
  const auto first = std::ranges::find_if(found, [](const auto& index) { return index.has_value(); });
  return first == found.end() ? std::nullopt : *first;
}

VerificationResult report_mismatch(const Shape& shape, size_t index, double expected, double actual) {
  const ArrayDescriptor output = describe_arrays(shape).outputs.front();
  return {false, 0,
          fmt::format("{}: expected {}, got {}", format_place(output.extent, index),
                      format_element(output.type, expected), format_element(output.type, actual)),
          index};
}

VerificationResult report_all_correct(size_t count, std::string_view noun) {
  return {true, 0, fmt::format("{}{} correct", count == 1 ? "" : "all ", format_count(count, noun))};
}

}  // namespace gpuworth
