// Every shader, as the driver gets it, against Khronos's reference compiler. Drivers accept much that it rejects.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>
#include <set>

#include "backends/gl/shader_text.h"
#include "core/base/embedded.h"
#include "core/base/file.h"
#include "tests/support/fake_gpu_device.h"
#include "tests/support/scratch_directory.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// Compiles each source for GL 4.3 and GLES 3.1, with and without dispatch offsets. Returns the log if any fails.
std::string find_glslang_errors(const std::vector<KernelSource>& sources) {
  const ScratchDirectory directory;
  std::set<std::string> texts;
  for (const KernelSource& source : sources) {
    for (const GlApi api : {GlApi::core, GlApi::es}) {
      for (const bool is_splittable : {false, true}) {
        const auto [text, is_new] = texts.insert(gl::make_shader_text(source, api, is_splittable));
        if (is_new) std::ofstream(directory.path / fmt::format("{}_{}.comp", source.entry, texts.size())) << *text;
      }
    }
  }
  const std::string command = fmt::format("cd '{}' && glslangValidator *.comp >log 2>&1", directory.path.string());
  if (std::system(command.c_str()) == 0) return "";  // NOLINT(bugprone-command-processor)
  return "failed: " + InputFile(directory.path / "log").head(mebibyte);
}

void prepare_user_shader(FakeGpuDevice& device, const OperationDescriptor& operation, std::string_view text) {
  const MethodDescriptor method{.operation = &operation, .id = "user/mine", .user_source = std::string(text)};
  for (const ElementType type : operation.element_types) device.prepare(method, {&operation, type}, {Transfer::pinned});
}

void prepare_every_method(FakeGpuDevice& device) {
  // Between them, these sizes take each planner's every branch.
  const std::vector<std::array<size_t, 3>> sizes{{1, 1, 1},     {4, 4, 4},       {64, 64, 64},   {67, 67, 67},
                                                 {768, 768, 4}, {2048, 2048, 4}, {2047, 2047, 3}};
  for (const MethodDescriptor& method : get_test_registry().get_backend("gl").methods) {
    for (const ElementType type : method.get_element_types()) {
      for (const auto& [m, n, k] : sizes) device.prepare(method, {method.operation, type, m, n, k}, {Transfer::pinned});
    }
  }
}

TEST(GlslValidation, EveryShaderOnEveryKindOfDevice) {
  FakeGpuDevice device;
  for (const gpu::GroupLimits limits : {gpu::GroupLimits{DeviceKind::gpu, 1024, 48 * kibibyte, 8},
                                        gpu::GroupLimits{DeviceKind::gpu, 128, 16 * kibibyte, 8},
                                        gpu::GroupLimits{DeviceKind::cpu, 1024, 32 * kibibyte, 8}}) {
    device.limits = limits;
    prepare_every_method(device);
  }
  device.flush_caches();
  for (const ElementType type : {ElementType::f32, ElementType::u32}) device.measure_peak_rates(type);
  device.compile_shader({"loop_probe", {}}, ElementType::u32, {{"count", 0U}});
  for (const OperationDescriptor* operation : get_test_registry().get_operations())
    prepare_user_shader(device, *operation, embedded_file(fmt::format("assets/kernels/{}.comp", operation->name)));
  EXPECT_EQ(find_glslang_errors(device.sources), "");

  const auto shader_directory = std::filesystem::path(GPUWORTH_SOURCE_DIRECTORY) / "shaders/gl";
  for (const auto& file : std::filesystem::directory_iterator(shader_directory)) {
    if (file.path().extension() != ".comp") continue;
    EXPECT_TRUE(std::ranges::contains(device.sources, file.path().stem().string(), &KernelSource::entry)) << file;
  }
}

TEST(GlslValidation, AUsersExtensionsComeBeforeEveryDeclaration) {
  const std::string extension = "#extension GL_EXT_control_flow_attributes : require\n";
  for (const std::string& header :
       {extension, "#version 430\n/* A; */\n#define WIDE 1\n#if WIDE // B;\n" + extension + "#endif\n",
        "#ifdef GROUP_SIZE\n#ifndef NARROW\n" + extension + "#endif\n#endif\n"}) {
    FakeGpuDevice device;
    prepare_user_shader(device, add_operation, header + "void main() { [[unroll]] for (int i = 0; i < 2; ++i) {} }\n");
    const KernelSource& source = device.sources.front();
    EXPECT_LT(source.get_full_text().rfind("#extension"), source.get_full_text().find("layout"));
    EXPECT_EQ(std::ranges::count(source.text, '\n'), std::ranges::count(header, '\n') + 1);
    EXPECT_EQ(find_glslang_errors({source}), "") << header;
  }
}

TEST(GlslValidation, AShaderThatOnlyDesktopGlAcceptsFails) {
  FakeGpuDevice device;
  prepare_user_shader(device, add_operation, "void main() { float converted = count; }");
  EXPECT_THAT(find_glslang_errors({device.sources.front()}), testing::HasSubstr("cannot convert"));
}

}  // namespace
}  // namespace gpuworth
