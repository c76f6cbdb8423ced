#include "core/backend/user_kernel.h"

#include <gmock/gmock.h>

#include "app/ui/listing.h"
#include "core/backend/backend_registry.h"
#include "core/backend/launch_directive.h"
#include "core/base/embedded.h"
#include "core/base/error.h"
#include "core/base/file.h"
#include "tests/support/scratch_directory.h"
#include "tests/support/test_registry.h"

namespace gpuworth {
namespace {

TEST(UserKernel, EveryCompilersLogGivesItsLines) {
  for (const char* log :
       {"add does not compile: error: add.cl:10:35: no q\n1 error generated.\n",
        "add does not compile: add.cl:10:35: error: no q\n  x = q[0];\n  ^\n",
        "add does not compile: 0:10(34): error: no q\n",
        "add does not compile: Compute info\n------------\n0(10) : error C1503: no q\n",
        "add does not compile: add.cu(10): error: no q\n\n1 error detected in the compilation of \"add.cu\".\n"}) {
    EXPECT_THAT(parse_diagnostics(normalize_compiler_log(log)), testing::ElementsAre(Diagnostic{10, "no q"})) << log;
  }
  EXPECT_THAT(parse_diagnostics(normalize_compiler_log("no main\n")), testing::ElementsAre(Diagnostic{0, "no main"}));
}

TEST(UserKernel, ReadsItsLaunchLineHoweverItIsSpaced) {
  const Operations operations = get_test_registry().get_operations();
  const LaunchDirective directive =
      parse_launch_directive("\n//GPUworth:MatMul group=64,  Tile 8X4\r\n// each 3", operations);
  EXPECT_EQ(directive.operation_name, "matmul");
  EXPECT_EQ(directive.group_width, 64);
  EXPECT_EQ(directive.tile, (std::array<size_t, 2>{8, 4}));
  EXPECT_FALSE(directive.items_per_thread || directive.group_height);
  EXPECT_EQ(parse_launch_directive("// gpuworth: group 16x8", operations).group_height, 8);
  for (const std::string words : {"group", "group 0", "group 2x2x2", "group -1", "tile 4", "tile 4x", "each 2x2",
                                  "grope 4", "each 99999999999999999999"}) {
    EXPECT_THAT([&] { parse_launch_directive("\n// gpuworth: " + words, operations); },
                testing::ThrowsMessage<MethodError>(testing::StartsWith("line 2: ")))
        << words;
  }
}

TEST(UserKernel, IdsAreDistinctAndHaveDirectoriesOnlyIfNamesRepeat) {
  const auto get_ids = [](const std::vector<std::string>& paths) {
    std::vector<std::string> ids;
    for (const UserKernel& kernel : read_user_kernels(get_test_registry(), paths, &add_operation))
      ids.push_back(kernel.id);
    return ids;
  };
  using testing::ElementsAre;
  EXPECT_THAT(get_ids({"a/x.cl", "b/y.cl", "c/y.comp", "./a/x.cl"}), ElementsAre("user/x", "user/y.cl", "user/y.comp"));
  EXPECT_THAT(get_ids({"c/a b/x.cl", "c/a-b/x.cl", "c/d/e/x.cl", "c/y\x1b.cl"}),
              ElementsAre("user/a-b/x", "user/a-b/x-2", "user/d/e/x", "user/y-"));
  EXPECT_THAT(get_ids({"/a/x.cl", "/x.cl", "/x.cu"}), ElementsAre("user/a/x", "user/x.cl", "user/x.cu"));
}

TEST(UserKernel, IncludesAreBoundedAndSkippedInComments) {
  const ScratchDirectory directory;
  const auto expand = [&](const std::string& source) { return expand_includes(directory.path / "x.cl", source).text; };
  for (int depth = 0; depth < 40; ++depth) {
    write_file(directory.path / fmt::format("{}.h", depth),
               fmt::format("#include \"{0}.h\"\n#include \"{0}.h\"\n", depth + 1));
  }
  EXPECT_THAT(expand("#include \"0.h\""), testing::HasSubstr("over 256 includes"));
  write_file(directory.path / "large.h", std::string(mebibyte, ';'));
  std::string repeated_includes;
  for (int count = 0; count < 9; ++count) repeated_includes += "#include <large.h>\n";
  EXPECT_LT(expand(repeated_includes).size(), 5 * mebibyte);
  EXPECT_THAT(expand(repeated_includes), testing::HasSubstr("over 4 MiB"));
  const std::string unchanged = "/*\n#include \"0.h\"\n*/ // #include \"0.h\"\n#include <cuda_fp16.h>\n";
  EXPECT_EQ(expand(unchanged), unchanged);
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

TEST(Source, EveryMethodHasOneAndWrappingLosesNoneOfIt) {
  for (const BackendDescriptor& backend : get_test_registry().get_backends()) {
    for (const MethodDescriptor& method : backend.methods) {
      for (const KernelVariant& variant : method.variants)
        EXPECT_TRUE(is_embedded(variant.source_path)) << variant.name;
      const std::string source(embedded_file(method.source_path));
      ASSERT_FALSE(source.empty()) << method.id;
      std::string shown;
      for (const ListingRow& row : make_listing(source, 40, {}).rows) {
        for (const auto& piece : row.pieces) {
          shown += piece.text;
          EXPECT_LE(piece.column + piece.text.size(), 40);
        }
      }
      EXPECT_EQ(without_spaces(shown), without_spaces(source)) << method.id;
    }
  }
}

TEST(Source, AStoredRouteNamesItsKernelVariant) {
  const auto describe = [](const char* method, const char* route) {
    const KernelVariant* variant = get_test_registry().find_method(matmul_operation, method)->find_variant(route);
    return variant == nullptr ? "none" : variant->source_path + (variant->uses_tensor_cores ? ", tensor" : "");
  };
  EXPECT_EQ(describe("cuda/tuned", "tensor cores, wgmma, K in slices"), "backends/cuda/matmul_wgmma.cu, tensor");
  EXPECT_EQ(describe("cuda/tuned", "tensor cores, fused, K in slices"), "backends/cuda/tensor/fused_block.cuh, tensor");
  EXPECT_EQ(describe("cuda/tuned", "tensor cores, one operand streamed"), "backends/cuda/matmul_thin.cu, tensor");
  EXPECT_EQ(describe("cuda/tuned", "FP32 kernel: the values are beyond the FP16 split's range"),
            "backends/cuda/register_tile.cuh");
  EXPECT_EQ(describe("gl/tuned", "matmul_4x4"), "shaders/gl/matmul_4x4.comp");
  EXPECT_EQ(describe("gl/tuned", ""), "none");
}

}  // namespace
}  // namespace gpuworth
