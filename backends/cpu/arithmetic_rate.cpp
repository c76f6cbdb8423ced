// Every core multiplies and adds in its vector registers, in chains enough to hide each one's latency.

#include <algorithm>
#include <array>

#include "backends/cpu/peak_rates.h"
#include "core/base/parallel.h"
#include "core/base/units.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backends/cpu/arithmetic_rate.cpp"
#include <hwy/foreach_target.h>  // Compiles this file again for each instruction set.
// Keep this order.
#include <hwy/highway.h>

#include "backends/cpu/arithmetic-inl.h"

HWY_BEFORE_NAMESPACE();
namespace gpuworth::cpu::HWY_NAMESPACE {

template <class Arithmetic, size_t... Chain>
double run_chains(std::index_sequence<Chain...> /*chains*/) {
  using T = typename Arithmetic::Number;
  constexpr size_t terms = 1 << 18;
  const hn::ScalableTag<T> lanes;
  // Volatile, so that the compiler can neither know the answer nor drop it. Floats settle, and stay normal.
  volatile T seed = std::is_floating_point_v<T> ? static_cast<T>(0.1) : 3;
  const auto addend = hn::Set(lanes, seed);
  std::array values{hn::Set(lanes, static_cast<T>(seed * static_cast<T>(Chain % 8)))...};
  const auto advance = [&](auto& value) HWY_ATTR {
    // The instruction for halves overwrites what it adds to.
    value = Arithmetic::accumulate(value, value, Arithmetic::in_halves ? value : addend);
  };
  for (size_t step = 0; step < Arithmetic::instructions_for(terms); ++step) (advance(values[Chain]), ...);
  seed = (hn::GetLane(hn::SumOfLanes(lanes, values[Chain])) + ...);
  return 2.0 * terms * sizeof...(Chain) * static_cast<double>(hn::Lanes(lanes));
}

/// Returns how many operations it did.
double do_arithmetic(ElementType type) {
  return with_arithmetic(
      type, []<class Arithmetic>(Arithmetic) { return run_chains<Arithmetic>(std::make_index_sequence<14>{}); });
}

}  // namespace gpuworth::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace gpuworth::cpu {

HWY_EXPORT(do_arithmetic);

double measure_arithmetic_rate(ElementType type) {
  const size_t tasks = 8 * thread_count();
  const double a_task = HWY_DYNAMIC_DISPATCH(do_arithmetic)(type);
  Milliseconds best = Milliseconds::max();
  for (const auto start = Clock::now(); Clock::now() - start < Milliseconds(120);) {
    best = std::min(best, time_of([&] {
                      parallel_ranges(tasks, 1, [&](size_t, size_t) { HWY_DYNAMIC_DISPATCH(do_arithmetic)(type); });
                    }));
  }
  return a_task * static_cast<double>(tasks) / Seconds(best).count();
}

}  // namespace gpuworth::cpu
#endif
