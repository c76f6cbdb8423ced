// Usage: conformance (cpu | cpu-avx2 | cpu-baseline | cuda | opencl | gl | gl-es) [GoogleTest options]
// A backend with no device fails, except CUDA, which has no software device to fall back on.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "backends/registry/builtin_registry.h"
#include "core/backend/backend_registry.h"
#include "core/base/error.h"
#include "tests/conformance/subject.h"

int main(int argc, char** argv) {
  using namespace gpuworth;
  testing::InitGoogleTest(&argc, argv);
  const std::string target = argc > 1 ? argv[1] : "cpu";
  // Lower bits are better instruction sets.
  if (target == "cpu-avx2") hwy::DisableTargets(HWY_AVX2 - 1);
  if (target == "cpu-baseline") hwy::DisableTargets(HWY_STATIC_TARGET - 1);

  setenv("GPUWORTH_STAGING_RING", "1", 1);
  conformance::Subject& subject = conformance::subject();
  subject.options.gl_api = target == "gl-es" ? GlApi::es : GlApi::core;
  try {
    subject.backend = get_test_registry().get_backend(target.substr(0, target.find('-')));
    for (const DeviceInfo& device : subject.backend.find_devices(subject.options)) {
      fmt::print("{}: {}, {}\n", device.id, device.name, device.driver);
      ++subject.device_count;
    }
  } catch (const std::exception& error) {
    fmt::print("{}: {}\n", target, error.what());
    constexpr int skipped = 77;
    return target == "cuda" ? skipped : 1;
  }
  return RUN_ALL_TESTS();
}
