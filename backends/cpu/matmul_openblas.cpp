// Yardstick: OpenBLAS's SGEMM, or that of the build of it that GPUWORTH_BLAS names.

#include <cstdlib>

#include "backends/cpu/matrices.h"
#include "core/base/parallel.h"
#include "core/base/shared_library.h"
#include "core/base/units.h"

namespace gpuworth::cpu {
namespace {

const SharedLibrary& openblas() {
  static const char* const chosen = std::getenv("GPUWORTH_BLAS");
  static const SharedLibrary library({chosen != nullptr ? chosen : "libopenblas.so.0"},
                                     chosen != nullptr ? "check GPUWORTH_BLAS" : "install libopenblas0");
  return library;
}

}  // namespace

std::string openblas_missing() { return openblas().fault(); }

void matmul_openblas(const Call& call) {
  static const auto set_threads = openblas().function<void(int)>("openblas_set_num_threads");
  static const auto sgemm = openblas()
                                .function<void(int, int, int, int, int, int, float, const float*, int, const float*,
                                               int, float, float*, int)>("cblas_sgemm");
  const auto multiply = [&](size_t begin, size_t end) {
    constexpr int row_major = 101;
    constexpr int as_stored = 111;
    const auto m = static_cast<int>(call.shape.m);
    const auto n = static_cast<int>(call.shape.n);
    const auto k = static_cast<int>(call.shape.k);
    for (size_t index = begin; index < end; ++index) {
      const auto pair = pair_of<float>(call, index);
      sgemm(row_major, as_stored, as_stored, m, n, k, 1, pair.a, k, pair.b, n, 0, pair.c, n);
    }
  };
  // A long batch is done soonest with one product on each core.
  const bool by_pairs = call.shape.batch >= 4 * thread_count();
  set_threads(by_pairs ? 1 : static_cast<int>(thread_count()));
  parallel_ranges(call.shape.batch, by_pairs ? divide_up(call.shape.batch, 4 * thread_count()) : call.shape.batch,
                  multiply);
}

}  // namespace gpuworth::cpu
