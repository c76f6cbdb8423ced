#include "backends/plugin/loop_verifier.h"

#include <cmath>
#include <cstring>
#include <limits>

#include "backends/plugin/plugin_operation.h"
#include "core/backend/guarded.h"
#include "core/base/error.h"
#include "core/measurement/output_verifier.h"
#include "core/operations/common.h"
#include "core/problem/source.h"

namespace gpuworth {
namespace {

using Reference = LoopVerifier::Reference;

/// A worker keeps the reference after its benchmarks have been released, so a larger one is not kept.
constexpr size_t max_bytes_to_keep_reference = 512 * mebibyte;
constexpr size_t max_median_sample_count = 4096;
constexpr std::byte reference_guard_pattern{0xA5};
/// The NaN that `OutputVerifier` leaves in an element that is never written.
constexpr uint32_t poisoned_float_bits = 0xFFFFFFFF;

double estimate_median_magnitude(std::span<std::byte> bytes) {
  const std::span values(data_as<float>(bytes), bytes.size() / sizeof(float));
  std::vector<float> magnitudes;
  // An odd stride, so that the sample does not stay in one column.
  for (size_t index = 0; index < values.size(); index += (values.size() / max_median_sample_count) | 1) {
    if (std::isnormal(values[index])) magnitudes.push_back(std::abs(values[index]));
  }
  if (magnitudes.empty()) return 0;
  const auto median = magnitudes.begin() + (std::ssize(magnitudes) - 1) / 2;
  std::ranges::nth_element(magnitudes, median);
  return *median;
}

Reference compute_reference(const Shape& shape, const Operands& operands, std::byte initial_value) {
  Reference reference{shape};
  const std::vector<ArrayDescriptor> outputs = describe_arrays(shape).outputs;
  for (const ArrayDescriptor& output : outputs) {
    const std::span<std::byte> guarded = reference.memory.emplace_back(with_guards(output.get_byte_count())).bytes();
    std::ranges::fill(guarded.first(guard_bytes), reference_guard_pattern);
    std::ranges::fill(guarded.last(guard_bytes), reference_guard_pattern);
    parallel_fill(reference.outputs.emplace_back(between_guards(guarded)), initial_value);
  }
  get_plugin_operation(shape).run_loop(shape, {operands.inputs, reference.outputs});
  for (size_t index = 0; index < outputs.size(); ++index) {
    if (!guards_equal(reference.memory[index].bytes(), reference_guard_pattern))
      throw MethodError(Status::failed, "the plugin's loop wrote outside {}", outputs[index].label);
    const bool is_float = outputs[index].type == ElementType::f32;
    reference.median_magnitudes.push_back(is_float ? estimate_median_magnitude(reference.outputs[index]) : 0);
  }
  return reference;
}

/// Compares one output with the reference's. An item is an element, or one channel of a pixel.
class OutputComparator {
 public:
  OutputComparator(const Reference& reference, const Operands& operands, size_t output_index, Subnormals subnormals)
      : signature_(get_plugin_operation(reference.shape).get_signature()),
        array_(describe_arrays(reference.shape).outputs[output_index]),
        expected_(reference.outputs[output_index]),
        actual_(operands.outputs[output_index]),
        median_magnitude_(reference.median_magnitudes[output_index]),
        item_bytes_(is_pixel(array_.type) ? 1 : size_of(array_.type)),
        subnormals_(subnormals) {}

  [[nodiscard]] size_t get_element_index(size_t item) const { return item * item_bytes_ / size_of(array_.type); }

  /// The first mismatching item of the elements [begin, end).
  [[nodiscard]] std::optional<size_t> find_mismatch(size_t begin, size_t end) const {
    const size_t element_bytes = size_of(array_.type);
    const size_t offset = begin * element_bytes;
    if (std::memcmp(&expected_[offset], &actual_[offset], (end - begin) * element_bytes) == 0) return std::nullopt;
    for (size_t item = offset / item_bytes_; item < end * element_bytes / item_bytes_; ++item) {
      if (!is_match(item)) return item;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::string format_mismatch(size_t item) const {
    const ElementType item_type = array_.type == ElementType::f32 ? ElementType::f32 : ElementType::u32;
    const size_t index = get_element_index(item);
    std::string text = fmt::format("{}[{}]", array_.label, item);
    if (array_.extent.rows > 1) text += fmt::format(" ({})", format_place(array_.extent, index));
    text += fmt::format(": expected {}, got {}", format_element(item_type, get_item(expected_, item)),
                        format_element(item_type, get_item(actual_, item)));
    const double tolerance = get_tolerance(get_item(expected_, item));
    return tolerance > 0 ? fmt::format("{}; the tolerance is {:.2g}", text, tolerance) : text;
  }

 private:
  [[nodiscard]] double get_item(std::span<std::byte> bytes, size_t item) const {
    if (array_.type == ElementType::f32) return data_as<float>(bytes)[item];
    return item_bytes_ == 1 ? data_as<uint8_t>(bytes)[item] : data_as<uint32_t>(bytes)[item];
  }

  /// The median bounds the error of an element that is near zero because its terms cancel.
  [[nodiscard]] double get_tolerance(double expected) const {
    if (array_.type != ElementType::f32) return signature_.absolute_tolerance;
    if (!std::isfinite(expected)) return 0;
    return signature_.relative_tolerance * std::max(std::abs(expected), median_magnitude_) +
           signature_.absolute_tolerance;
  }

  [[nodiscard]] bool is_match(size_t item) const {
    const double expected = get_item(expected_, item);
    const double actual = get_item(actual_, item);
    if (std::isnan(expected)) {
      const uint32_t actual_bits = data_as<uint32_t>(actual_)[item];
      return std::isnan(actual) &&
             (actual_bits != poisoned_float_bits || actual_bits == data_as<uint32_t>(expected_)[item]);
    }
    return actual == expected || std::abs(actual - expected) <= get_tolerance(expected) ||
           (subnormals_ == Subnormals::may_flush && actual == 0 &&
            std::abs(expected) < std::numeric_limits<float>::min());
  }

  const plugin::internal::Signature& signature_;
  ArrayDescriptor array_;
  std::span<std::byte> expected_;
  std::span<std::byte> actual_;
  double median_magnitude_;
  size_t item_bytes_;
  Subnormals subnormals_;
};

}  // namespace

const Reference& LoopVerifier::get_reference(const Shape& shape, const Operands& operands) {
  const size_t input_digest = compute_digest(operands.inputs);
  if (reference_.shape == shape && reference_.input_digest == input_digest) return reference_;
  reference_ = {};
  Reference reference = compute_reference(shape, operands, std::byte{0});
  if (compute_digest(operands.inputs) != input_digest)
    throw MethodError(Status::failed, "the plugin's loop wrote to its inputs");
  reference.input_digest = input_digest;
  return reference_ = std::move(reference);
}

VerificationResult LoopVerifier::verify(const Shape& shape, const Operands& operands, Subnormals subnormals) {
  const Reference& reference = get_reference(shape, operands);
  const std::vector<ArrayDescriptor> outputs = describe_arrays(shape).outputs;
  size_t element_count = 0;
  for (size_t index = 0; index < outputs.size(); ++index) {
    const OutputComparator comparator(reference, operands, index, subnormals);
    element_count += outputs[index].extent.elements();
    const std::optional<size_t> item =
        find_first(outputs[index].extent.elements(), 1 << 16,
                   [&](size_t begin, size_t end) { return comparator.find_mismatch(begin, end); });
    if (!item) continue;
    VerificationResult result{false, 0, comparator.format_mismatch(*item)};
    result.mismatch_index = comparator.get_element_index(*item);
    result.mismatch_output_index = index;
    // The loop may be at fault: it is, if its output depends on what the array held before.
    const Reference repeated = compute_reference(shape, operands, std::byte{0x3F});
    if (OutputComparator(reference, {{}, repeated.outputs}, index, subnormals)
            .find_mismatch(0, outputs[index].extent.elements())) {
      result.summary = fmt::format(
          "the plugin's loop must assign every element of {} before it reads it, and give the same result each time; "
          "{}",
          outputs[index].label, result.summary);
    }
    return result;
  }
  if (count_total_bytes(shape) > max_bytes_to_keep_reference) reference_ = {};
  return report_all_correct(element_count, is_pixel(outputs.front().type) && outputs.size() == 1 ? "pixel" : "element");
}

void LoopVerifier::find_mismatches(const Shape& shape, const Operands& operands, Subnormals subnormals, size_t row,
                                   const ColumnListener& on_mismatch) const {
  if (reference_.shape != shape) return;
  const OutputComparator comparator(reference_, operands, 0, subnormals);
  const size_t column_count = describe_arrays(shape).outputs.front().extent.columns;
  for (size_t column = 0; column < column_count; ++column) {
    const size_t index = row * column_count + column;
    if (comparator.find_mismatch(index, index + 1)) on_mismatch(column);
  }
}

void LoopVerifier::copy_expected_outputs(const Shape& shape, const Operands& operands) {
  const Reference& reference = get_reference(shape, operands);
  for (size_t index = 0; index < operands.outputs.size(); ++index)
    parallel_copy(reference.outputs[index], operands.outputs[index].data());
}

}  // namespace gpuworth
