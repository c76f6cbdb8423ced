// A plugin whose operation has the fault that $PLUGIN_FAULT names, and is named after it.

#include <gpuworth/plugin.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

using namespace gpuworth::plugin;

namespace {

void inject_fault(const std::string& fault, const std::string& location) {
  const bool always_crashes = std::getenv("PLUGIN_ALWAYS_CRASHES") != nullptr && location != "definition";
  if (always_crashes || fault == "crash_in_" + location) std::raise(SIGSEGV);
  if (fault == "exit_in_" + location) std::exit(0);
  if (fault == "throw_in_" + location) throw std::runtime_error("thrown by the plugin");
  while (fault == "hang_in_" + location) pause();
}

void add_faulty_operation(Plugin& plugin, const std::string& fault) {
  auto operation = plugin.add_operation(fault, {.n = 1000}, input<float>("x", dim::n).with_range(1, 2.5),
                                        output<float>("y", dim::n));
  if (fault == "wide_tolerance") operation.set_tolerance(1e-2);
  operation.set_loop([=](Size size, const float* x, float* y) {
    inject_fault(fault, "loop");
    const size_t count = fault == "loop_overruns" ? size.n + 1 : size.n;
    for (size_t i = 0; i < count; ++i) y[i] = fault == "loop_accumulates" ? y[i] + x[i] : x[i % size.n];
  });
  const auto body =
      kernel("copy", {"x", "y", "offset", "factor"}, [=](auto id, auto x, auto y, auto offset, auto factor) {
        auto value = id.variable(x[id.x + offset]);
        while (fault == "kernel_unrolls_forever") value = value + value;
        y[id.x] = value * factor;
      });
  operation.set_passes([=](Passes& passes, Size size, auto x, auto y) {
    inject_fault(fault, "passes");
    const float factor = fault == "inexact" || fault == "wide_tolerance" ? 1.001F : fault == "rounded" ? 1.00001F : 1;
    passes.add_pass(body, Range{fault == "short_range" ? size.n - 1 : size.n}, in(x), out(y),
                    fault == "out_of_bounds" ? 1U : 0U, factor);
    const auto shift = kernel("shift", {"values"}, [](auto id, auto values) { values[id.x] = values[id.x + 1]; });
    if (fault == "race") passes.add_pass(shift, Range{size.n - 1}, inout(y));
  });
}

}  // namespace

GPUWORTH_PLUGIN(plugin) {
  const char* variable = std::getenv("PLUGIN_FAULT");
  const std::string fault = variable != nullptr ? variable : "rounded";
  inject_fault(fault, "definition");
  if (fault == "no_loop") plugin.add_operation(fault, {}, output<float>("y", 1));
  if (fault != "no_operation") add_faulty_operation(plugin, fault);
}
