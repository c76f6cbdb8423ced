// Is the GPU worth it for this loop? Replace its three parts with your own, and run
//     gpuworth sweep OPERATION_NAME --plugin THIS_FILE

#include <gpuworth/plugin.h>

#include <cmath>

using namespace gpuworth::plugin;

GPUWORTH_PLUGIN(plugin) {
  // 1. The default size, and the arrays: inputs first. A matrix is input<float>("a", dim::m, dim::n).
  auto operation =
      plugin.add_operation("OPERATION_NAME", {.n = 1 << 22},  //
                           input<float>("x", dim::n), input<float>("y", dim::n), output<float>("distance", dim::n));
  operation.set_flop_count(4 * dim::n);

  // 2. The plain C++ loop: the baseline, and the reference that every result is compared with.
  operation.set_loop([](Size size, const float* x, const float* y, float* distance) {
    for (size_t i = 0; i < size.n; ++i) distance[i] = std::sqrt(x[i] * x[i] + y[i] * y[i]);
  });

  // 3. The loop's body as a kernel, for every backend. Write when() for if, choose() for ?:, loop() for for.
  const auto body = kernel("distance", {"x", "y", "distance"}, [](auto id, auto x, auto y, auto distance) {
    auto i = id.x;
    distance[i] = sqrt(x[i] * x[i] + y[i] * y[i]);
  });
  operation.set_passes([=](Passes& passes, Size size, auto x, auto y, auto distance) {
    passes.add_pass(body, Range{size.n}, in(x), in(y), out(distance));
  });
}
