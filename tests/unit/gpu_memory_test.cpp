// How much fits on integrated and discrete GPUs, and how GL tells them apart.

#include <gmock/gmock.h>

#include <fstream>

#include "backends/gl/render_node.h"
#include "core/base/error.h"
#include "core/base/system.h"
#include "tests/support/fake_gpu_device.h"
#include "tests/support/scratch_directory.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

/// Why an add whose operands take `fraction` of the host's available memory is refused, or "fits".
std::string check_capacity(bool is_integrated, Transfer transfer, double fraction) {
  FakeGpuDevice device;
  device.is_integrated = is_integrated;
  const auto count = static_cast<size_t>(fraction * static_cast<double>(system::available_memory()) / 12);
  const MethodDescriptor method{.operation = &add_operation,
                                .id = "fake/nothing",
                                .kernel = gpu::Binder([](auto&, auto&, auto&) { return gpu::Launch{}; })};
  try {
    device.prepare(method, {&add_operation, ElementType::f32, 1, count}, {transfer});
    return "fits";
  } catch (const MethodError& error) {
    return error.what();
  }
}

TEST(GpuMemory, SharedMemoryIsOnePoolAndMappedOperandsCountOnce) {
  EXPECT_EQ(check_capacity(true, Transfer::mapped, 0.75), "fits");
  EXPECT_THAT(check_capacity(true, Transfer::mapped, 1.5), testing::HasSubstr("of host memory"));
  EXPECT_EQ(check_capacity(true, Transfer::pinned, 0.3), "fits");
  EXPECT_THAT(check_capacity(true, Transfer::pinned, 0.75), testing::HasSubstr("of host memory"));
  EXPECT_THAT(check_capacity(false, Transfer::mapped, 0.75), testing::HasSubstr("of pinned memory"));
}

TEST(GpuMemory, SysfsTellsIntegratedGpusFromCards) {
  const ScratchDirectory sysfs;
  const auto is_integrated = [&](const char* address, const char* bus, const char* vendor, const char* voltage_label) {
    const std::filesystem::path device = sysfs.path / vendor / address;
    create_directories(device / "hwmon/hwmon3");
    create_directories(sysfs.path / bus);
    create_directory_symlink(sysfs.path / bus, device / "subsystem");
    std::ofstream(device / "vendor") << vendor << '\n';
    if (voltage_label != nullptr) std::ofstream(device / "hwmon/hwmon3/in1_label") << voltage_label << '\n';
    std::filesystem::remove(sysfs.path / "device");
    create_directory_symlink(device, sysfs.path / "device");
    return gl::is_integrated_gpu(sysfs.path / "device");
  };
  EXPECT_TRUE(is_integrated("1002000000.v3d", "platform", "none", nullptr));
  EXPECT_TRUE(is_integrated("0000:00:02.0", "pci", "0x8086", nullptr));
  EXPECT_FALSE(is_integrated("0000:03:00.0", "pci", "0x8086", nullptr));
  EXPECT_TRUE(is_integrated("0000:05:00.0", "pci", "0x1002", "vddnb"));
  EXPECT_FALSE(is_integrated("0000:03:00.0", "pci", "0x1002", nullptr));
  EXPECT_FALSE(gl::is_integrated_gpu(sysfs.path / "absent"));
}

TEST(GpuMemory, ARenderNodeWithoutAGlDeviceIsDiagnosed) {
  const ScratchDirectory nodes;
  const auto get_fix = [&] { return gl::diagnose_render_nodes(nodes.path).value_or(InstallationFault{}).fix; };
  std::ofstream(nodes.path / "card0").close();
  EXPECT_EQ(get_fix(), "");
  std::ofstream(nodes.path / "renderD128").close();
  EXPECT_THAT(get_fix(), testing::HasSubstr("libgl1-mesa-dri"));
  std::filesystem::create_symlink("absent", nodes.path / "renderD129");  // Even root cannot open this one.
  EXPECT_THAT(get_fix(), testing::HasSubstr("usermod"));
}

}  // namespace
}  // namespace gpuworth
