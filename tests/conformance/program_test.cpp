// Compiling and launching given source text.

#include <gtest/gtest.h>

#include <map>
#include <regex>

#include "backends/gpu/gpu_device.h"
#include "core/base/error.h"
#include "tests/conformance/subject.h"

namespace gpuworth::conformance {
namespace {

/// Each has `statement` as its third line.
KernelSource source_with(const gpu::GpuDevice& device, const std::string& statement) {
  const std::map<std::string_view, std::string> openings{
      {"cuda", "__global__ void fill(T* to, unsigned count, int step, float start) {\nint i = threadIdx.x;\n"},
      {"opencl", "kernel void fill(global T* to, uint count, int step, float start) {\nint i = get_global_id(0);\n"},
      {"gl",
       "layout(std430, binding = 0) buffer To { T to[]; }; uniform int step; uniform float start;\n"
       "void main() { int i = int(thread_index());\n"}};
  return {"fill", openings.at(subject().backend.name) + statement + "\n}\n",
          gpu::generate_preamble(device.get_dialect(), {"fill", {8, 1}}, ElementType::f32, {{"count", 0U}})};
}

void for_each_gpu_device(const std::function<void(gpu::GpuDevice&)>& test) {
  if (subject().backend.name == "cpu") GTEST_SKIP();
  for (size_t index = 0; index < subject().device_count; ++index)
    test(static_cast<gpu::GpuDevice&>(*subject().backend.open_device(index, subject().options)));
}

TEST(Program, TakesBufferRangesAndScalarsOfEachType) {
  for_each_gpu_device([](gpu::GpuDevice& device) {
    const auto on_device = device.allocate(gpu::Memory::device, 2 * partition_alignment);
    const auto on_host = device.allocate(gpu::Memory::pinned, 2 * partition_alignment);
    device.fill(*on_device, 2 * partition_alignment, std::byte{0});
    const char* statement = subject().backend.name == "opencl" ? "if (i < count) to[i] = start + i * step;"
                                                               : "if (i < int(count)) to[i] = start + float(i * step);";
    device.compile(source_with(device, statement))
        ->bind({{{on_device.get(), {partition_alignment, 32}}}, {{"count", 3U}, {"step", -2}, {"start", 0.5F}}},
               {8, 1})();
    device.copy(gpu::QueueKind::compute, *on_device, *on_host, {0, 2 * partition_alignment});
    device.wait_for_queue(gpu::QueueKind::compute);
    const auto* got = reinterpret_cast<const float*>(on_host->get_host_address() + partition_alignment);
    EXPECT_EQ(std::vector(got - 1, got + 4), (std::vector<float>{0, 0.5, -1.5, -3.5, 0}));
  });
}

TEST(Program, ErrorsHaveTheSourcesOwnLineNumbers) {
  for_each_gpu_device([](gpu::GpuDevice& device) {
    const size_t before = device.get_compilation_count();
    try {
      device.compile(source_with(device, "to[i] = misspelt;"));
      ADD_FAILURE() << "it compiled";
    } catch (const MethodError& error) {
      EXPECT_TRUE(std::regex_search(error.what(), std::regex(R"([:(]3[:()].*misspelt)"))) << error.what();
    }
    EXPECT_EQ(device.get_compilation_count(), before);
  });
}

TEST(Program, KnowsItsKernelsNameAndSignature) {
  if (subject().backend.name == "gl") GTEST_SKIP() << "GLSL has neither";
  for_each_gpu_device([](gpu::GpuDevice& device) {
    KernelSource source = source_with(device, "");
    EXPECT_EQ(device.compile(source)->get_parameter_count(), 4);
    source.entry = "another";
    EXPECT_THROW(device.compile(source), MethodError);
  });
}

TEST(Program, NoResultSurvivesInAGlobalVariable) {
  if (subject().backend.name != "cuda") GTEST_SKIP() << "only CUDA kernels can have mutable global variables";
  constexpr std::string_view source = R"(// gpuworth: add, group 32
    __device__ unsigned visit_counts[32];
    __global__ void add(const T* a, const T* b, T* sum, unsigned count) {
      static unsigned next_run = 1;
      const unsigned i = threadIdx.x;
      const unsigned run = __shfl_sync(~0u, i == 0 ? atomicAdd(&next_run, 1) : 0, 0);
      sum[i] = visit_counts[i]++ == 0 && run == 1 ? a[i] + b[i] : 42;
    })";
  for_each_gpu_device([&](gpu::GpuDevice& device) {
    const Inputs inputs =
        generate_inputs({.operation = &add_operation, .type = ElementType::f32, .n = 32}, Fill::standard, 1);
    const MethodDescriptor method{.operation = &add_operation,
                                  .id = "user/stateful",
                                  .role = MethodRole::user,
                                  .user_source = std::string(source)};
    const VerificationResult check = BenchmarkInstance(device, method, inputs, {Transfer::pageable})
                                         .collect_samples({.min_run_count = 5})
                                         .verification;
    EXPECT_TRUE(check.is_correct) << check.summary;
  });
}

TEST(Program, OnlyTheLastUsedAreKept) {
  if (subject().backend.name != "gl") GTEST_SKIP() << "the cache is common to all, and GL compiles fastest";
  for_each_gpu_device([](gpu::GpuDevice& device) {
    const auto compile = [&](int value) {
      return device.compile(source_with(device, fmt::format("to[i] = {}.0;", value)));
    };
    const std::weak_ptr abandoned = compile(0);
    const std::weak_ptr favourite = compile(1);
    for (int value = 2; value < 70; ++value) {
      compile(value);
      ASSERT_EQ(compile(1), favourite.lock());
    }
    EXPECT_TRUE(abandoned.expired());
  });
}

}  // namespace
}  // namespace gpuworth::conformance
