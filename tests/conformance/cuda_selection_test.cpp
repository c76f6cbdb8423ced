// How CUDA kernels are selected for each architecture. That needs no card, so it runs with every backend's tests.

#ifdef GPUWORTH_CUDA

#include <gmock/gmock.h>

#include <set>

#include "backends/cuda/diagnosis.h"
#include "backends/cuda/matmul_tuned.h"
#include "core/base/error.h"
#include "core/base/random.h"
#include "tests/conformance/subject.h"

namespace gpuworth::cuda {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using testing::ThrowsMessage;

cudaDeviceProp make_card(int architecture, size_t max_block_shared_kibibytes) {
  cudaDeviceProp card{};
  card.major = architecture / 10;
  card.minor = architecture % 10;
  card.multiProcessorCount = 132;
  card.sharedMemPerBlockOptin = max_block_shared_kibibytes * kibibyte;
  card.sharedMemPerMultiprocessor = card.sharedMemPerBlockOptin + kibibyte;
  return card;
}

GpuProperties make_hopper(std::string_view emulated_architecture = "") {
  return make_gpu_properties(make_card(90, 227), {90, true}, emulated_architecture, false);
}

std::vector<std::string> list_variant_names(const GpuProperties& gpu, size_t m, size_t n, size_t k, size_t batch = 1) {
  std::vector<std::string> names;
  for (const MatmulVariant& variant : list_matmul_variants({&matmul_operation, ElementType::f32, m, n, k, batch}, gpu))
    names.push_back(variant.name);
  return names;
}

TEST(CudaSelection, FollowsTheLoadedCodeAndNotTheCard) {
  EXPECT_TRUE(make_hopper().has_wgmma && !make_hopper().uses_jit);
  const GpuProperties forced = make_gpu_properties(make_card(90, 227), {80, false}, "", true);
  EXPECT_TRUE(forced.has_mma && !forced.has_wgmma && forced.uses_jit && forced.is_nvrtc_output_ptx);
  EXPECT_THAT(list_variant_names(forced, 256, 256, 256, 70), Not(Contains("split in the kernel")));
  EXPECT_THAT(list_variant_names(make_hopper(), 256, 256, 256, 70), Contains("split in the kernel"));
  EXPECT_TRUE(make_gpu_properties(make_card(120, 99), {80, false}, "", false).uses_jit);
  EXPECT_FALSE(make_gpu_properties(make_card(103, 227), {100, false}, "", false).uses_jit);
  EXPECT_FALSE(make_gpu_properties(make_card(86, 99), {75, false}, "", false).has_mma);
}

TEST(CudaSelection, DoctorNamesACardWithoutMachineCode) {
  EXPECT_THAT(get_compiled_architectures(), testing::IsSupersetOf({750, 800, 900}));
  constexpr std::array architectures{750, 860, 1000};
  EXPECT_TRUE(has_machine_code(architectures, 8, 9) && has_machine_code(architectures, 10, 3));
  EXPECT_FALSE(has_machine_code(architectures, 8, 0) || has_machine_code(architectures, 12, 0));
  const DeviceList found{{{"cuda:0", "Old", DeviceKind::gpu, "CUDA 13.0, sm_86"},
                          {"cuda:1", "New", DeviceKind::gpu, "CUDA 13.0, sm_120, from PTX"}}};
  EXPECT_THAT(diagnose_devices(found, {}),
              testing::ElementsAre(testing::Field(&InstallationFault::description, StartsWith("New runs"))));
}

TEST(CudaSelection, EmulatesOnlyWhatTheCardCanRun) {
  const GpuProperties geforce = make_hopper("86");
  EXPECT_TRUE(geforce.has_mma && !geforce.has_wgmma);
  EXPECT_EQ(geforce.sharedMemPerBlockOptin, 99 * kibibyte);
  EXPECT_EQ(std::pair(geforce.nvrtc_architecture, make_hopper("120").nvrtc_architecture), std::pair(86, 90));
  EXPECT_THAT([] { make_hopper("sm_86"); }, ThrowsMessage<MethodError>(HasSubstr("not 'sm_86'")));
  EXPECT_THAT([] { make_gpu_properties(make_card(89, 99), {89, false}, "100", false); },
              ThrowsMessage<MethodError>(HasSubstr("shared memory")));
  EXPECT_THAT([] { make_gpu_properties(make_card(75, 64), {75, false}, "86", false); },
              ThrowsMessage<MethodError>(HasSubstr("tensor cores")));
}

TEST(CudaSelection, TimesTensorCoresAgainstFp32WhereTheirRatioIsUnknown) {
  for (const std::string_view architecture : {"80", "86", "89", "100", "120"}) {
    EXPECT_THAT(list_variant_names(make_hopper(architecture), 4096, 4096, 4096),
                testing::AllOf(Contains("both packed in 1"), Contains(StartsWith("tiles"))));
  }
  EXPECT_THAT(list_variant_names(make_hopper("75"), 4096, 4096, 4096), testing::Each(StartsWith("tiles")));
  EXPECT_EQ(list_variant_names(make_hopper(), 4096, 4096, 4096).front(), "both packed in 1");
}

TEST(CudaSelection, AReducedSampleCannotIntroduceSplitK) {
  EXPECT_THAT(list_variant_names(make_hopper(), 65536, 16, 8192), testing::ElementsAre("fused 128x16 in 1"));
  EXPECT_THAT(list_variant_names(make_hopper("86"), 16384, 16384, 2048),
              testing::AllOf(testing::SizeIs(testing::Gt(1)), testing::Each(testing::EndsWith(" in 1"))));
}

TEST(CudaSelection, ThinProductsTryDirectLoads) {
  for (size_t side = 1; side <= 8; ++side) {
    EXPECT_THAT(list_variant_names(make_hopper(), 2203, side, 515), Contains(StartsWith("direct")));
    EXPECT_THAT(list_variant_names(make_hopper(), side, 2203, 515), Contains(StartsWith("direct")));
  }
  EXPECT_THAT(list_variant_names(make_hopper(), 9, 2203, 515), Not(Contains(StartsWith("direct"))));
}

TEST(CudaSelection, AnUntimedDirectKernelNeedsManyRows) {
  for (size_t column_count = 1; column_count <= 4; ++column_count) {
    EXPECT_THAT(list_variant_names(make_hopper(), 16384, column_count, 16384),
                testing::ElementsAre(StartsWith("direct")));
    for (const size_t row_count : {268, 536, 1072})
      EXPECT_THAT(list_variant_names(make_hopper(), row_count, column_count, 500'000),
                  Not(Contains(StartsWith("direct"))));
  }
}

TEST(CudaSelection, EveryShapeHasAFewDistinctVariants) {
  auto draw = [index = uint64_t{0}](size_t max_bits) mutable {
    const size_t limit = size_t{2} << random_bits(15, index++) % max_bits;
    return 1 + random_bits(15, index++) % limit;
  };
  for (size_t index = 0; index < 300; ++index) {
    const std::vector names = list_variant_names(make_hopper(std::array{"", "75", "86"}[index % 3]), draw(12), draw(12),
                                                 draw(12), index % 4 == 0 ? draw(5) : 1);
    EXPECT_TRUE(!names.empty() && names.size() <= 8);
    EXPECT_EQ(std::set(names.begin(), names.end()).size(), names.size());
  }
}

}  // namespace
}  // namespace gpuworth::cuda

#endif
