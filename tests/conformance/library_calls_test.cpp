// Ranges, arrays, devices and faults in the library, on every device.

#include <epoxy/egl.h>

#include <fstream>
#include <future>
#include <numeric>

#include "backends/runtime/llvm_clash.h"
#include "tests/conformance/library_devices.h"
#include "tests/support/test_registry.h"

namespace gpuworth::portable {
namespace {

using Uints = std::vector<uint32_t>;

const auto shift =
    kernel("shift", {"from", "to", "by"}, [](auto id, auto from, auto to, auto by) { to[id.x] = from[id.x] + by; });

bool is_host(const DeviceInfo& device) { return device.id == "cpu:0"; }

TEST(Library, EveryPointOfARangeRunsOnce) {
  const auto mark =
      kernel([](auto id, auto marks) { marks[(id.z * id.height + id.y) * id.width + id.x] += id.index + id.depth; });
  for_each_device([&](const DeviceInfo& device) {
    // The longest needs more groups than an axis of a grid is sure to have.
    const Range longest{1, 1, is_host(device) ? 170'003 : 17'000'003};
    for (const Range& range :
         {Range{1}, Range{257}, Range{0}, Range{3, 70'001}, Range{5, 0}, Range{7, 3, 1009}, longest}) {
      Uints marks(range.threads() + 300);
      Uints expected(marks.size());
      std::iota(expected.begin(), expected.end() - 300, range.sides[2]);
      mark.execute_on(device.id, range, inout(marks));
      EXPECT_TRUE(marks == expected) << range.threads();
    }
  });
}

TEST(Library, UnwrittenElementsKeepTheirValues) {
  const auto odd = kernel([](auto id, auto to) { when(id.x % 2 == 1, [&] { to[id.x] = 1; }); });
  for_each_device([&](const DeviceInfo& device) {
    Uints to{7, 7, 7, 7};
    odd.execute_on(device.id, Range{4}, out(to));
    EXPECT_EQ(to, (Uints{7, 1, 7, 1}));
    shift.execute_on(device.id, Range{2}, in(Uints{4, 5}), out(to), 1U);
    EXPECT_EQ(to, (Uints{5, 6, 7, 1}));
  });
}

TEST(Library, RepeatedCallsOnLargeVectorsSeeOnlyTheirOwnData) {
  constexpr size_t count = 1'200'001;  // Above the size from which transfers are staged.
  for_each_device([](const DeviceInfo& device) {
    for (const uint32_t first : {5U, 900U}) {
      Uints from(count);
      std::iota(from.begin(), from.end(), first);
      Uints to(count, first);
      shift.execute_on(device.id, Range{count - 1}, in(from), out(to), 1U);
      Uints expected(count, first);
      std::iota(expected.begin(), expected.end() - 1, first + 1);
      EXPECT_TRUE(to == expected);
    }
  });
}

TEST(Library, DataAndProgramsStayOnTheDevice) {
  for_each_device([](const DeviceInfo& device) {
    const size_t bytes = is_host(device) ? 0 : 12;
    DeviceArray a(Uints{1, 2, 3});
    DeviceArray<uint32_t> b(3);
    const Report first = shift.execute_on(device.id, Range{3}, in(a), out(b), 10U);
    EXPECT_EQ(first.device, device.id);
    EXPECT_EQ(first.bytes_uploaded, bytes);
    EXPECT_EQ(first.source.empty(), is_host(device));
    const Report second = shift.execute_on(device.id, Range{3}, in(b), out(a), 100U);
    EXPECT_FALSE(second.compiled);
    EXPECT_EQ(first.bytes_downloaded + second.bytes_uploaded + second.bytes_downloaded, 0);

    EXPECT_EQ(shift.execute_on("cpu", Range{2}, in(a), out(b), 1000U).bytes_downloaded, 2 * bytes);
    EXPECT_EQ(shift.execute_on(device.id, Range{3}, in(b), out(a), 0U).bytes_uploaded, bytes);
    EXPECT_EQ(a.read(), (Uints{1111, 1112, 13}));
  });
}

TEST(Library, CapturesAreReadAtEveryCall) {
  for_each_device([](const DeviceInfo& device) {
    uint32_t captured = 0;
    const auto put = kernel([&](auto, auto to) { to[0] = captured; });
    for (captured = 1; captured <= 2; ++captured) {
      Uints to(1);
      EXPECT_EQ(put.execute_on(device.id, Range{1}, out(to)).compiled, !is_host(device));
      EXPECT_EQ(to[0], captured);
    }
  });
}

TEST(Library, LongLoopsFinishOrAreRefused) {
  const auto count = kernel([](auto, auto total, auto outer, auto inner) {
    loop(outer, [&](auto i) { loop(inner, [&](auto j) { total[0] = total[0] * 3 + (i ^ j); }); });
  });
  for_each_device([&](const DeviceInfo& device) {
    for (const auto& sides : {std::pair{1U, 65'536U}, {300U, 301U}, {70'000U, 1U}}) {
      Uints total(1);
      const auto run = [&] { count.execute_on(device.id, Range{1}, inout(total), sides.first, sides.second); };
      if (device.name == "llvmpipe" && sides.first > 65'535) {
        EXPECT_HOLDS(error_of(run), "ends them early");
        continue;
      }
      run();
      uint32_t expected = 0;
      for (uint32_t turn = 0; turn < sides.first * sides.second; ++turn)
        expected = expected * 3 + (turn / sides.second ^ turn % sides.second);
      EXPECT_EQ(total[0], expected);
    }
  });
}

TEST(Library, AStraySubscriptIsAnError) {
  const auto gather = kernel("gather", {"places", "table", "to"},
                             [](auto id, auto places, auto table, auto to) { to[id.x] = table[places[id.x]]; });
  for_each_device([&](const DeviceInfo& device) {
    Uints to(2);
    const auto run = [&](const std::vector<int32_t>& places, const Uints& table) {
      gather.execute_on(device.id, Range{places.size()}, in(places), in(table), out(to));
    };
    for (const int32_t place : {2, -1, 1 << 30})
      EXPECT_EQ(error_of([&] { run({0, place}, {5, 6}); }), "a subscript is outside table, which has 2 elements");
    EXPECT_HOLDS(error_of([&] { run({0, 0}, {}); }), "outside table");
    EXPECT_HOLDS(error_of([&] { run({0, 0, 0}, {5}); }), "outside to");
    run({1, 0}, {5, 6});
    EXPECT_EQ(to, (Uints{6, 5}));
  });
}

TEST(Library, AnyNamesWillDo) {
  const auto awkward =
      kernel("main", {"x", "half", "__LINE__", "1 two", "uint4"}, [](auto id, auto a, auto b, auto c, auto d, auto e) {
        a[id.x] =
            id.variable(b + c, "x") + id.variable(min(d, e), "min") + id.variable(b, "v1") * id.variable(c, "gl_x");
      });
  for_each_device([&](const DeviceInfo& device) {
    Uints to(1);
    awkward.execute_on(device.id, Range{1}, out(to), 2U, 3U, 4U, 5U);
    EXPECT_EQ(to[0], 15);
  });
}

TEST(Library, ManyThreadsShareKernelsAndArrays) {
  const auto bump = kernel([](auto id, auto counts) { ++counts[id.x]; });
  for_each_device([&](const DeviceInfo& device) {
    DeviceArray<uint32_t> counts(1000);
    std::vector<std::future<void>> callers;
    for (const std::string& where : {device.id, device.id, device.id, std::string("cpu")}) {
      callers.push_back(std::async(std::launch::async, [&, where] {
        for (int i = 0; i < 25; ++i) bump.execute_on(where, Range{1000}, inout(counts));
      }));
    }
    for (auto& caller : callers) caller.get();
    EXPECT_EQ(counts.read(), Uints(1000, 100));
  });
}

TEST(Library, LeavesTheCallersGlContextAlone) {
  if (conformance::subject().backend.name != "gl") GTEST_SKIP();
  for_each_device([](const DeviceInfo& device) {
    const auto callers = conformance::subject().backend.open_device(0, {});
    EGLContext before = eglGetCurrentContext();
    Uints to(1);
    shift.execute_on(device.id, Range{1}, in(Uints{1}), out(to), 1U);
    EXPECT_EQ(to[0], 2);
    EXPECT_EQ(eglGetCurrentContext(), before);
  });
}

TEST(Library, RefusesWhatNoDeviceCouldDo) {
  Uints data(4);
  const auto refusal = [&](auto body) {
    return error_of([&] { kernel(body).execute_on("cpu", Range{4}, inout(data)); });
  };
  EXPECT_HOLDS(refusal([](auto id, auto to) {
                 int chosen = 0;
                 when(id.x > 1, [&] { chosen = 1; });
                 when(id.x > 0, [&] { to[id.x] = chosen; });
               }),
               "ordinary C++ variable");
  EXPECT_HOLDS(refusal([](auto id, auto to) {
                 when(id.x > 1, [] { return; });
                 to[id.x] = 1U;
               }),
               "leaves only that lambda");
  EXPECT_HOLDS(refusal([](auto id, auto to) {
                 int turns = 0;
                 loop(id.x, [&](auto) { to[id.x] += turns++; });
               }),
               "ordinary C++ variable");
  EXPECT_HOLDS(refusal([](auto id, auto to) {
                 std::vector<decltype(id.x)> kept;
                 loop(id.x, [&](auto i) { kept.push_back(i); });
                 to[id.x] = kept.at(0);
               }),
               "outside the when(), loop()");
  EXPECT_EQ(refusal([](auto id, auto) { when(id.x > 9, [] { throw Error("mine"); }); }), "mine");

  const auto shifting = [&](const char* device, const Range& range, std::span<uint32_t> to) {
    return error_of([&] { shift.execute_on(device, range, in(data), out(to), 1U); });
  };
  Uints other(4);
  EXPECT_HOLDS(shifting("cpu", Range{2}, std::span(data).subspan(2)), "from and to share memory");
  EXPECT_HOLDS(shifting("cpu", Range{4, -1}, other), "the range 4x-1");
  EXPECT_HOLDS(shifting("cpu", Range{65'536, 65'536}, other), "2,147,483,647 threads");
  EXPECT_HOLDS(shifting("cpu:1", Range{4}, other), "no such device");
  EXPECT_HOLDS(shifting("metal", Range{4}, other), "'metal' is no device");
  EXPECT_EQ(data, Uints(4));
  EXPECT_EQ(other, Uints(4));
}

TEST(Library, TellsWhenPoclAndMesaWouldClash) {
  const std::filesystem::path folder = testing::TempDir() + "gpuworth-llvm-" + std::to_string(getpid());
  std::filesystem::create_directories(folder / "dri");
  const auto needs = [&](const char* library, const char* llvm) {
    std::ofstream(folder / library) << '\0' << llvm << '\0';
  };
  needs("libpocl.so.2", "libLLVM-15.so.1");
  EXPECT_EQ(llvm_clash(folder), "");
  needs("dri/swrast_dri.so", "libLLVM-15.so.1");
  EXPECT_EQ(llvm_clash(folder), "");
  needs("libgallium-25.0.so", "libLLVM.so.19.1");
  EXPECT_HOLDS(llvm_clash(folder), "PoCL uses libLLVM-15.so.1 and Mesa libLLVM.so.19.1");
  std::filesystem::remove_all(folder);
  EXPECT_TRUE(exists(system_libraries() / "libc.so.6"));
}

TEST(Library, GeneratedSourceIsReadable) {
  const auto generate_source = [](const OperationDescriptor& operation, ElementType type, const std::string& backend) {
    const MethodDescriptor* method = get_test_registry().find_method(operation, backend + "/portable");
    return method->generate_source ? method->generate_source(type) : "";
  };
  EXPECT_HOLDS(generate_source(add_operation, ElementType::f32, "cuda"), "\n  sum[x] = a[x] + b[x];\n");
  for (const char* backend : {"cuda", "opencl", "gl"}) {
    EXPECT_HOLDS(generate_source(matmul_operation, ElementType::u32, backend),
                 " i = 0u; i < k; ++i) {\n    sum += a[a_row + i] * b[b_column + i * n];\n  }\n  c[index] = sum;\n");
  }
  EXPECT_EQ(generate_source(add_operation, ElementType::f32, "cpu"), "");
  const MethodDescriptor* tiled = get_test_registry().find_method(matmul_operation, "cuda/portable-tiled");
  EXPECT_HOLDS(tiled->generate_source(ElementType::f32), "__launch_bounds__(1024)");
  EXPECT_FALSE(tiled->generate_source(ElementType::f32).contains("checked("));
}

}  // namespace
}  // namespace gpuworth::portable
