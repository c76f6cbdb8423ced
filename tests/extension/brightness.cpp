// The histogram of an image's bytes, with a method on the host, on the new backend and, in two passes, on OpenCL.

#include <algorithm>

#include "backends/cpu/call.h"
#include "backends/gpu/gpu_device.h"
#include "core/operations/common.h"
#include "tests/extension/extension.h"

namespace gpuworth::extension {
namespace {

constexpr size_t bin_count = 256;

void count_bytes(const Shape& /*shape*/, const Operands& operands) {
  auto* counts = data_as<uint32_t>(operands.outputs[0]);
  std::fill_n(counts, bin_count, 0);
  for (const std::byte value : operands.inputs[0]) ++counts[std::to_integer<size_t>(value)];
}

void count_all_but_the_last_byte(const Shape& shape, const Operands& operands) {
  count_bytes(shape, {{operands.inputs[0].first(operands.inputs[0].size() - 1)}, operands.outputs});
}

VerificationResult verify_counts(const Shape& shape, const Operands& operands, Subnormals /*subnormals*/) {
  std::array<uint32_t, bin_count> expected{};
  count_bytes(shape, {operands.inputs, {std::as_writable_bytes(std::span(expected))}});
  const auto* actual = data_as<uint32_t>(operands.outputs[0]);
  const size_t index = std::mismatch(expected.begin(), expected.end(), actual).first - expected.begin();
  return index == bin_count ? report_all_correct(bin_count, "count")
                            : report_mismatch(shape, index, expected[index], actual[index]);
}

gpu::Launch bind_opencl_passes(gpu::GpuDevice& device, const Partition& partition, const gpu::Buffers& buffers) {
  constexpr const char* source = R"(
    kernel void clear(global const uchar* bytes, global uint* counts, uint size) { counts[get_global_id(0)] = 0; }
    kernel void add(global const uchar* bytes, global uint* counts, uint size) {
      if (get_global_id(0) < size) atomic_inc(&counts[bytes[get_global_id(0)]]);
    })";
  const gpu::Arguments arguments = gpu::make_arguments(partition, buffers);
  const auto clear = device.compile({"clear", source})->bind(arguments, {bin_count, 1});
  const auto add =
      device.compile({"add", source})->bind(arguments, {64, divide_up(partition.shape.get_extent_bytes(), 64)});
  return {[clear, add] {
    clear();
    add();
  }};
}

const OperationDescriptor brightness_operation{
    .name = "brightness",
    .title = "Brightness",
    .result_noun = "histogram",
    .shortcut_key = "g",
    .element_types = {ElementType::rgb8, ElementType::rgba8},
    .size_syntax = "WIDTHxHEIGHT",
    .size_lengths = {2},
    .default_size = {160, 120},
    .self_test_size = {33, 17},
    .size_steps = {{160, 120}, {320, 240}},
    .make_shape = [](const ProblemSize& size) { return Shape{.m = size[1], .n = size[0]}; },
    .make_shape_from_inputs =
        [](std::span<const Extent> images) { return Shape{.m = images[0].rows, .n = images[0].columns}; },
    .get_size = [](const Shape& shape) { return ProblemSize{shape.n, shape.m}; },
    .describe_arrays =
        [](const Shape& shape) {
          return ArrayDescriptors{{{"Image", shape.type, shape.get_extent()}},
                                  {{"Counts", ElementType::u32, {1, 1, bin_count}}}};
        },
    .get_scalars =
        [](const Partition& partition) {
          return std::vector{make_size_scalar("size", partition.shape.get_extent_bytes())};
        },
    .count_flops = [](const Shape&) { return 0.0; },
    .verify = verify_counts,
};

}  // namespace

void register_brightness(BackendRegistry& registry) {
  const OperationDescriptor* operation = &brightness_operation;
  const cpu::Kernel on_host = [](const cpu::Call& call) { count_bytes(call.shape, call.operands); };
  registry.add_operation(*operation);
  registry.add_method("cpu", {operation, "cpu/loop", MethodRole::baseline, "One byte at a time.", "", on_host});
  registry.add_method("cpu", {operation, "cpu/tuned", MethodRole::tuned, "The same.", "", on_host});
  registry.add_method("opencl", {operation, "opencl/atomic", MethodRole::naive, "Clears, then adds atomically.", "",
                                 gpu::Binder(bind_opencl_passes)});
  const auto add_emulator_method = [&](MethodDescriptor method) {
    method.get_unavailable_reason = [] { return std::string(); };  // As if they needed one optional library.
    registry.add_method("emulator", std::move(method));
  };
  add_emulator_method(
      {operation, "emulator/best", MethodRole::tuned, "One byte at a time.", "", EmulatorKernel(count_bytes)});
  add_emulator_method({operation, "emulator/short", MethodRole::step, "Misses a byte.", "",
                       EmulatorKernel(count_all_but_the_last_byte)});
}

}  // namespace gpuworth::extension
