// What the library's operators give, on every device, against arithmetic that owes nothing to it.

#include <fmt/core.h>

#include <cfloat>
#include <climits>

#include "core/base/random.h"
#include "tests/conformance/library_devices.h"
#include "tests/conformance/random_kernel.h"

#ifdef GPUWORTH_CUDA
#include "backends/cuda/nvrtc.h"
#endif

namespace gpuworth::portable {
namespace {

/// Each thread applies every formula to one pair of the operands. Results are indexed [a][b][formula].
template <class Result, class T, class Formulas>
std::vector<Result> on_all_pairs(const DeviceInfo& device, const std::vector<T>& operands, uint32_t count,
                                 Formulas formulas) {
  std::vector<Result> results(operands.size() * operands.size() * count);
  kernel([=](auto id, auto given, auto answers) {
    uint32_t next = 0;
    formulas(given[id.y], given[id.x], [&](const auto& value) { answers[id.index * count + next++] = value; });
  }).execute_on(device.id, Range{operands.size(), operands.size()}, in(operands), out(results));
  return results;
}

template <class T>
void expect_integer_edges(const DeviceInfo& device) {
  std::vector<T> edges;
  for (const int edge : {0, 1, -1, 2, 7, -7, 31, 32, 33, -32, 65'536, INT_MAX, INT_MIN, INT_MIN + 1})
    edges.push_back(static_cast<T>(edge));
  const auto got = on_all_pairs<T>(device, edges, 16, [](auto a, auto b, auto put) {
    for (const auto& value : {a + b, a - b, a * b, a / b, a % b, -a, abs(a), a << b, a >> b, a & b, a | b, a ^ b, ~a,
                              min(a, b), max(a, b), choose(a < b, T{1}, T{0})})
      put(value);
  });
  auto next = got.begin();
  for (const int64_t a : edges) {
    for (const int64_t b : edges) {
      const auto product = static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
      for (const int64_t exact :
           {a + b, a - b, product, b == 0 ? 0 : a / b, b == 0 ? a : a % b, -a, std::abs(a), a << (b & 31),
            a >> (b & 31), a & b, a | b, a ^ b, ~a, std::min(a, b), std::max(a, b), int64_t{a < b}}) {
        EXPECT_EQ(*next, static_cast<T>(exact)) << "formula " << (next - got.begin()) % 16 << " of " << a << ", " << b;
        ++next;
      }
    }
  }
}

TEST(LibraryNumbers, IntegersAtTheirEdges) {
  for_each_device([](const DeviceInfo& device) {
    expect_integer_edges<int32_t>(device);
    expect_integer_edges<uint32_t>(device);
  });
}

const std::vector<float> odd_floats{0,    -0.0F, 1,       -1,       0.5F,    -2.5F,  0.49999997F, 2,         -3,
                                    1e8F, 3e9F,  0x1p31F, -0x1p31F, 0x1p32F, -1e30F, INFINITY,    -INFINITY, NAN};

bool is_close(float got, double exact, double relative, double absolute = 0) {
  const auto rounded = static_cast<float>(exact);
  if (!std::isfinite(rounded)) return std::isnan(rounded) ? std::isnan(got) : got == rounded;
  return std::abs(got - rounded) <= relative * std::abs(exact) + absolute;
}

TEST(LibraryNumbers, ExactFloatOperators) {
  for_each_device([](const DeviceInfo& device) {
    const auto got = on_all_pairs<float>(device, odd_floats, 18, [](auto a, auto b, auto put) {
      for (const auto& value : {a + b, a * b, (a + b) - b, a * 0, (a + 1e8F) - 1e8F, a * 3 * 1e-8F, a * 0.1F + b,
                                min(a, b), max(a, b), abs(a), floor(a), ceil(a), trunc(a), round(a), to_float(isnan(a)),
                                to_float(!(a < b)), to_float(a != b), choose(a >= b, a, b)})
        put(value);
    });
    auto next = got.begin();
    for (const float a : odd_floats) {
      for (const float b : odd_floats) {
        const volatile float tenth = a * 0.1F;  // Not to be fused.
        for (const float exact :
             {a + b, a * b, (a + b) - b, a * 0, (a + 1e8F) - 1e8F, a * 3 * 1e-8F, tenth + b, std::fmin(a, b),
              std::fmax(a, b), std::abs(a), std::floor(a), std::ceil(a), std::trunc(a), std::round(a),
              std::isnan(a) ? 1.0F : 0, a < b ? 0 : 1.0F, a != b ? 1.0F : 0, a >= b ? a : b}) {
          EXPECT_TRUE(is_close(*next, exact, 0))
              << "formula " << (next - got.begin()) % 18 << " of " << a << ", " << b << " gave " << *next;
          ++next;
        }
      }
    }
  });
}

TEST(LibraryNumbers, NanFailsEveryComparisonInEveryUse) {
  const std::vector<float> operands{1, 2, NAN};
  for_each_device([&](const DeviceInfo& device) {
    const auto got = on_all_pairs<int32_t>(device, operands, 6 * 3, [](auto a, auto b, auto put) {
      for (const auto& holds : {(a < b), a <= b, (a > b), a >= b, a == b, a != b}) {
        put(choose(!holds, 0, 1));
        auto taken = to_int(holds);
        put(taken);
        when(holds, [] {}, [&] { taken = 2; });
        put(taken & 1);
      }
    });
    std::vector<int32_t> expected;
    for (const float a : operands) {
      for (const float b : operands) {
        for (const bool holds : {(a < b), a <= b, (a > b), a >= b, a == b, a != b})
          expected.insert(expected.end(), 3, holds ? 1 : 0);
      }
    }
    EXPECT_EQ(got, expected);
  });
}

TEST(LibraryNumbers, FloatsSaturateAsIntegers) {
  for_each_device([](const DeviceInfo& device) {
    const auto got = on_all_pairs<uint32_t>(device, odd_floats, 2, [](auto, auto b, auto put) {
      put(to_uint(to_int(b)));
      put(to_uint(b));
    });
    for (size_t i = 0; i < odd_floats.size(); ++i) {
      const double value = std::isnan(odd_floats[i]) ? 0 : odd_floats[i];
      EXPECT_EQ(static_cast<int32_t>(got[2 * i]), static_cast<int32_t>(std::clamp<double>(value, INT_MIN, INT_MAX)));
      EXPECT_EQ(got[2 * i + 1], static_cast<uint32_t>(std::clamp<double>(value, 0, UINT_MAX)));
    }
  });
}

// The tolerances are those of docs/library.md.
TEST(LibraryNumbers, ApproximateFunctions) {
  std::vector<float> operands{0, -0.0F, 1, -1, 2, -3, 1.0001F, 80, -80, INFINITY, -INFINITY, NAN};
  for (size_t i = 0; i < 40; ++i) operands.push_back(std::ldexp(random_float(5, i), static_cast<int>(i % 10) - 5));
  for_each_device([&](const DeviceInfo& device) {
    const auto got = on_all_pairs<float>(device, operands, 7, [](auto a, auto b, auto put) {
      for (const auto& value : {a / b, sqrt(a), exp(a), log(a), sin(a), cos(a), pow(a, b)}) put(value);
    });
    auto next = got.begin();
    for (const double a : operands) {
      for (const double b : operands) {
        const double wave = 1e-6 * (1 + std::abs(a));
        const std::array<std::array<double, 3>, 7> expected{{{a / b, 1e-6, 0},
                                                             {std::sqrt(a), 1e-6, 0},
                                                             {std::exp(a), 2e-5, 0},
                                                             {std::log(a), 1e-6, 1e-6},
                                                             {std::sin(a), 0, wave},
                                                             {std::cos(a), 0, wave},
                                                             {std::pow(a, b), 1e-4, 0}}};
        for (const auto& [exact, relative, absolute] : expected) {
          EXPECT_TRUE(is_close(*next, exact, relative, absolute + FLT_MIN))
              << "formula " << (next - got.begin()) % 7 << " of " << a << ", " << b << " gave " << *next;
          ++next;
        }
      }
    }
  });
}

TEST(LibraryNumbers, ConstantsKeepTheirBits) {
  std::vector<float> constants{0, -0.0F, 0.1F, 1e10F, 16'777'216, FLT_MIN, FLT_MAX, 7.038531e-26F, -INFINITY, NAN};
  for (size_t i = 0; i < 100; ++i) constants.push_back(std::ldexp(random_float(9, i), static_cast<int>(2 * i) - 100));
  for_each_device([&](const DeviceInfo& device) {
    std::vector<float> floats(constants.size());
    std::vector<int32_t> integers(2);
    kernel([&](auto, auto float_copies, auto integer_copies) {
      for (uint32_t i = 0; i < constants.size(); ++i) float_copies[i] = constants[i];
      integer_copies[0] = INT_MIN;
      integer_copies[1] = INT_MAX;
    }).execute_on(device.id, Range{1}, out(floats), out(integers));
    for (size_t i = 0; i < floats.size(); ++i)
      EXPECT_EQ(std::bit_cast<uint32_t>(floats[i]), std::bit_cast<uint32_t>(constants[i])) << constants[i];
    EXPECT_EQ(integers, (std::vector{INT_MIN, INT_MAX}));
  });
}

const Range random_kernel_range{7, 5, 3};
const LaunchGrid random_kernel_grid{Range{1, 2}, Range{8, 2, 4}};

struct RandomArrays {
  static constexpr size_t size = size_t{random_kernel_slots} * 128;

  explicit RandomArrays(uint64_t seed) {
    for (size_t i = 0; i < size; ++i) {
      floats.push_back(100 * random_float(seed, i));
      uints.push_back(static_cast<uint32_t>(random_bits(seed, i)) >> (i % 32));
      ints.push_back(static_cast<int32_t>(random_bits(seed + 1, i)) >> (i % 31));
      bytes.push_back(static_cast<uint8_t>(random_bits(seed + 2, i)));
    }
  }

  detail::Call make_call(const RandomKernel& body, const auto& threads) {
    return kernel(body).call(threads, inout(floats), inout(ints), inout(uints), inout(bytes), 0.75F, -5, 9U);
  }

  std::vector<float> floats;
  std::vector<int32_t> ints;
  std::vector<uint32_t> uints;
  std::vector<uint8_t> bytes;
};

/// Compares `execute` over `threads` with the CPU over `reference_threads`.
void expect_random_kernel_agrees(const Executor& execute, const RandomKernel& body, const auto& threads,
                                 const auto& reference_threads) {
  RandomArrays expected(body.seed);
  RandomArrays actual(body.seed);
  detail::execute("cpu", expected.make_call(body, reference_threads));
  const Call call = actual.make_call(body, threads);
  execute(call);
  const BackendDescriptor& backend = conformance::subject().backend;
  const auto is_float_equal = [](float a, float b) { return is_close(a, b, 0, FLT_MIN); };
  EXPECT_TRUE(actual.uints != RandomArrays(body.seed).uints);
  EXPECT_TRUE(actual.uints == expected.uints && actual.ints == expected.ints && actual.bytes == expected.bytes &&
              std::ranges::equal(actual.floats, expected.floats, is_float_equal))
      << "seed " << body.seed << ":\n"
      << detail::source_of(backend.dialect ? backend.name : "opencl", call);
}

/// Software devices compile slowly.
uint64_t get_seed_count(uint64_t software_count) {
  const conformance::Subject& subject = conformance::subject();
  if (subject.options.gl_api == GlApi::es) software_count = 2;  // It has the same compiler as desktop GL.
  return std::ranges::contains(subject.backend.find_devices(subject.options), DeviceKind::gpu, &DeviceInfo::kind)
             ? 60
             : software_count;
}

TEST(LibraryNumbers, SeededRandomKernelsAgreeWithTheCpu) {
  for_each_executor([seed_count = get_seed_count(10)](const Executor& execute) {
    for (uint64_t seed = 1; seed <= seed_count; ++seed) {
      if (seed % 4 < 2) {
        expect_random_kernel_agrees(execute, {seed}, random_kernel_range, random_kernel_range);
      } else {  // The same threads in groups. On the CPU, this compares the interpreter with compiled code.
        expect_random_kernel_agrees(execute, {seed}, LaunchGrid{Range{1, 5}, Range{7, 1, 3}}, random_kernel_range);
      }
    }
  });
}

TEST(LibraryNumbers, SeededRandomGroupKernelsAgreeWithTheCpu) {
  if (conformance::subject().backend.is_host) GTEST_SKIP() << "the CPU is the reference";
  for_each_executor([seed_count = get_seed_count(3)](const Executor& execute) {
    for (uint64_t seed = 1; seed <= seed_count; ++seed)
      expect_random_kernel_agrees(execute, {seed, true}, random_kernel_grid, random_kernel_grid);
  });
}

#ifdef GPUWORTH_CUDA
// NVRTC needs no card, so this much of CUDA is tested with the CPU.
TEST(LibraryNumbers, RandomKernelsCompileAsCuda) {
  if (conformance::subject().backend.name != "cpu" || !cuda::nvrtc_missing().empty()) GTEST_SKIP();
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    RandomArrays arrays(seed);
    const std::string source =
        detail::source_of("cuda", seed <= 2 ? arrays.make_call({seed}, random_kernel_range)
                                            : arrays.make_call({seed, true}, random_kernel_grid));
    EXPECT_TRUE(cuda::compile_with_nvrtc("user_kernel", source, 90).image.starts_with("\177ELF"));
    EXPECT_HOLDS(cuda::compile_with_nvrtc("user_kernel", source, 9990).image, ".entry");
  }
}

TEST(LibraryNumbers, GeneratedCudaUsesNativeInstructions) {
  if (conformance::subject().backend.name != "cpu" || !cuda::nvrtc_missing().empty()) GTEST_SKIP();
  const auto body = [](auto id, auto input, auto output, auto count) {
    auto tile = shared_array<float>(id, 4 * 64);
    when(id.x < count, [&] { store_vector(tile, id.local_x, load_vector<4>(input, id.x)); });
    id.barrier();
    const auto [x, y, z, w] = load_vector<4>(tile, 63 - id.local_x);
    atomic_add(output, 0, id.subgroup_sum(fma(x, y, z) * rsqrt(w)));
  };
  std::vector<float> input(400);
  std::vector<float> output(1);
  const std::string source =
      kernel(body).source("cuda", LaunchGrid{Range{2}, Range{64}}, in(input), inout(output), 100U);
  EXPECT_FALSE(source.contains("checked("));
  const std::string ptx = cuda::compile_with_nvrtc("user_kernel", source, 9990).image;
  for (const char* instruction : {".maxntid 64", "ld.global.nc.v4.", "st.shared.v4.", "ld.shared.v4.", "shfl.sync.",
                                  "fma.rn.f32", "rsqrt.approx.ftz.f32", ".global.add.f32"})
    EXPECT_HOLDS(ptx, instruction);
}
#endif

}  // namespace
}  // namespace gpuworth::portable
