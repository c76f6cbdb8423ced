// Four kinds of loop in one plugin. For example:
//     gpuworth sweep sepia photo.jpg --plugin loops.cpp

#include <gpuworth/plugin.h>

using namespace gpuworth::plugin;

namespace {

// The output is shorter than the input.
void add_moving_average(Plugin& plugin) {
  static constexpr uint32_t window_length = 16;
  auto operation = plugin.add_operation("moving_average", {.n = 1 << 22}, input<float>("signal", dim::n),
                                        output<float>("average", dim::n - window_length + 1));
  operation.set_flop_count(window_length * dim::n);
  operation.set_loop([](Size size, const float* signal, float* average) {
    for (size_t i = 0; i + window_length <= size.n; ++i) {
      float sum = 0;
      for (size_t j = 0; j < window_length; ++j) sum += signal[i + j];
      average[i] = sum / window_length;
    }
  });
  const auto body = kernel([](auto id, auto signal, auto average) {
    auto sum = id.variable(0.0F);
    for (uint32_t j = 0; j < window_length; ++j) sum += signal[id.x + j];
    average[id.x] = sum / window_length;
  });
  operation.set_passes([=](Passes& passes, Size /*size*/, auto signal, auto average) {
    passes.add_pass(body, Range{average.size()}, in(signal), out(average));
  });
}

// One input holds indices into another.
void add_gather(Plugin& plugin) {
  auto operation =
      plugin.add_operation("gather", {.m = 1 << 16, .n = 1 << 22}, input<float>("table", dim::m),
                           input<uint32_t>("indices", dim::n).with_range(0, dim::m), output<float>("values", dim::n));
  operation.set_loop([](Size size, const float* table, const uint32_t* indices, float* values) {
    for (size_t i = 0; i < size.n; ++i) values[i] = table[indices[i]];
  });
  const auto body = kernel([](auto id, auto table, auto indices, auto values) { values[id.x] = table[indices[id.x]]; });
  operation.set_passes([=](Passes& passes, Size size, auto table, auto indices, auto values) {
    passes.add_pass(body, Range{size.n}, in(table), in(indices), out(values));
  });
}

// An image has 3 or 4 bytes in each pixel.
void add_sepia(Plugin& plugin) {
  auto operation = plugin.add_operation("sepia", {.m = 1080, .n = 1920}, input_image("photo"), output_image("toned"));
  operation.set_loop([](Size size, const uint8_t* photo, uint8_t* toned) {
    for (size_t i = 0; i < size.m * size.n * size.channel_count; i += size.channel_count) {
      const uint32_t grey = (77 * photo[i] + 150 * photo[i + 1] + 29 * photo[i + 2]) >> 8;
      toned[i] = std::min(grey + 40, 255U);
      toned[i + 1] = grey;
      toned[i + 2] = grey * 3 / 4;
      if (size.channel_count == 4) toned[i + 3] = photo[i + 3];
    }
  });
  operation.set_passes([](Passes& passes, Size size, auto photo_array, auto toned_array) {
    const auto channel_count = static_cast<uint32_t>(size.channel_count);
    const auto body = kernel([=](auto id, auto photo, auto toned) {
      auto i = id.x * channel_count;
      auto grey = (77 * photo[i] + 150 * photo[i + 1] + 29 * photo[i + 2]) >> 8;
      toned[i] = min(grey + 40, 255);
      toned[i + 1] = grey;
      toned[i + 2] = grey * 3 / 4;
      if (channel_count == 4) toned[i + 3] = photo[i + 3];
    });
    passes.add_pass(body, Range{size.m * size.n}, in(photo_array), out(toned_array));
  });
}

// A reduction in two passes: one partial sum for each work-group, then the sum of those.
void add_dot(Plugin& plugin) {
  auto operation = plugin.add_operation("dot", {.n = 1 << 22}, input<float>("x", dim::n), input<float>("y", dim::n),
                                        output<float>("product", 1));
  operation.set_flop_count(2 * dim::n);
  operation.set_tolerance(1e-4, 1e-3);  // The terms can cancel to nearly 0.
  operation.set_loop([](Size size, const float* x, const float* y, float* product) {
    double sum = 0;
    for (size_t i = 0; i < size.n; ++i) sum += x[i] * y[i];
    *product = static_cast<float>(sum);
  });
  const auto multiply = kernel([](auto id, auto x, auto y, auto partials, auto count) {
    auto sum = id.variable(0.0F);
    loop(id.x, count, id.width, [&](auto i) { sum += x[i] * y[i]; });
    auto total = id.group_sum(sum);
    when(id.local_x == 0, [&] { partials[id.group_x] = total; });
  });
  const auto add_partials = kernel([](auto id, auto partials, auto product, auto count) {
    auto sum = id.variable(0.0F);
    loop(id.x, count, id.width, [&](auto i) { sum += partials[i]; });
    auto total = id.group_sum(sum);
    when(id.x == 0, [&] { product[0] = total; });
  });
  operation.set_passes([=](Passes& passes, Size size, auto x, auto y, auto product) {
    const auto group_count = static_cast<uint32_t>(std::min<size_t>(size.n / 4096 + 1, 2048));
    auto partials = passes.allocate_scratch<float>(group_count);
    passes.add_pass(multiply, LaunchGrid{Range{group_count}, Range{128}}, in(x), in(y), out(partials),
                    static_cast<uint32_t>(size.n));
    passes.add_pass(add_partials, LaunchGrid{Range{1}, Range{128}}, in(partials), out(product), group_count);
  });
}

}  // namespace

GPUWORTH_PLUGIN(plugin) {
  add_moving_average(plugin);
  add_gather(plugin);
  add_sepia(plugin);
  add_dot(plugin);
}
