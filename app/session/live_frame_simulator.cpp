#include "app/session/live_frame_simulator.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/operations/problem_shape.h"
#include "core/problem/generate.h"

namespace gpuworth {
namespace {

// Enough for a 1920x1080 flip, a matmul of size 512 and a 1280x720 Mandelbrot set.
constexpr size_t max_simulated_bytes = 16 * mebibyte;
constexpr double max_simulated_flops = 6e8;

/// One batch entry, with its longer sides halved until it is quick to compute.
Shape reduce_simulated_shape(const Shape& recorded) {
  for (ProblemSize size = recorded.operation->get_size(recorded);;) {
    Shape shape = make_shape(*recorded.operation, size);
    shape.type = recorded.type;
    const size_t longest = std::ranges::max(size);
    if (longest <= 1 || (count_total_bytes(shape) <= max_simulated_bytes && count_flops(shape) <= max_simulated_flops))
      return shape;
    for (size_t& length : size) length = 2 * length > longest ? divide_up(length, 2) : length;
  }
}

Source make_preview_source(const SharedPreview& preview) {
  return {"preview",
          preview->type,
          {1, preview->rows, preview->columns},
          [preview](size_t first, std::span<std::byte> into) {
            const size_t element_bytes = size_of(preview->type);
            for (size_t index = 0; index < into.size() / element_bytes; ++index)
              std::memcpy(&into[index * element_bytes], &preview->cells.at(first + index), element_bytes);
          }};
}

/// A plugin's integers may be indices into its arrays, which they would leave once those are subsampled.
bool may_have_stale_indices(const OperationDescriptor& operation, const std::vector<SharedPreview>& previews) {
  const auto has_integers = [](const SharedPreview& preview) { return preview->type == ElementType::u32; };
  const auto is_subsampled = [](const SharedPreview& preview) {
    return preview->cells.size() != preview->source.elements();
  };
  return operation.plugin_file != nullptr && std::ranges::any_of(previews, has_integers) &&
         std::ranges::any_of(previews, is_subsampled);
}

/// Empty if the previews are missing, or are not valid inputs.
std::optional<Inputs> make_inputs_from_previews(const ProblemInfo& problem) {
  const OperationDescriptor& operation = *problem.shape.operation;
  Inputs inputs;
  std::vector<Extent> extents;
  for (const SharedPreview& preview : problem.input_previews) {
    if (!preview) return std::nullopt;
    extents.push_back(inputs.sources.emplace_back(make_preview_source(preview)).extent);
  }
  if (extents.size() != count_inputs(operation) || may_have_stale_indices(operation, problem.input_previews))
    return std::nullopt;
  try {
    inputs.shape = operation.make_shape_from_inputs(extents);
  } catch (const InputError&) {
    return std::nullopt;  // The previews of inputs that fit together need not.
  }
  inputs.shape.operation = &operation;
  inputs.shape.type = problem.shape.type;
  const bool matches_arrays = std::ranges::equal(describe_arrays(inputs.shape).inputs, inputs.sources,
                                                 [](const ArrayDescriptor& array, const Source& source) {
                                                   return array.type == source.type && array.extent == source.extent;
                                                 });
  // A result file can hold previews of any size.
  return matches_arrays && reduce_simulated_shape(inputs.shape) == inputs.shape ? std::optional(inputs) : std::nullopt;
}

const MethodDescriptor* find_simulating_method(const BackendDescriptor& host, const OperationDescriptor& operation) {
  if (const MethodDescriptor* tuned = find_tuned_method(host, operation)) return tuned;
  const auto method = std::ranges::find(host.methods, &operation, &MethodDescriptor::operation);
  return method == host.methods.end() ? nullptr : &*method;
}

}  // namespace

LiveFrameSimulator::LiveFrameSimulator(const BackendRegistry& registry, const ProblemInfo& problem) {
  const BackendDescriptor& host = registry.get_host_backend();
  const MethodDescriptor* method = find_simulating_method(host, *problem.shape.operation);
  if (method == nullptr) return;
  const bool has_files = !std::ranges::all_of(problem.input_names, is_generated_source_name);
  try {
    if (has_files) inputs_ = make_inputs_from_previews(problem);
    has_substitute_inputs_ = has_files && !inputs_;
    if (!inputs_) inputs_ = generate_inputs(reduce_simulated_shape(problem.shape), Fill::standard, Problem{}.seed);
  } catch (const InputError&) {
    return;  // A plugin's formulas may allow no smaller size.
  }
  device_ = host.open_device(0, {});
  instance_ = std::make_unique<BenchmarkInstance>(*device_, *method, *inputs_, RunConfig{Transfer::none});
}

std::shared_ptr<const LiveFrame> LiveFrameSimulator::get_frame(LiveFramePool& pool, const MethodConfig& row,
                                                               Milliseconds round_trip, Seconds now,
                                                               ImageSize display_size) {
  if (!instance_ || !inputs_) return nullptr;
  const Seconds period = std::clamp<Seconds>(round_trip, Seconds(1e-6), Seconds(1e6));
  const Seconds time = period * std::floor(now / period);
  if (frame_ && frame_->row == row && frame_time_ == time) return frame_;
  LiveFrame frame = pool.acquire_frame(row, inputs_->shape);
  frame.has_substitute_inputs = has_substitute_inputs_;
  try {
    frame.images = instance_->collect_live_sample(*inputs_, {time, display_size}, frame.buffer->get_pixels()).images;
  } catch (const MethodError&) {
    instance_.reset();  // A plugin's loop has crashed or timed out, and would again.
  }
  frame_time_ = time;
  return frame_ = frame.images.empty() ? nullptr : std::make_shared<const LiveFrame>(std::move(frame));
}

}  // namespace gpuworth
