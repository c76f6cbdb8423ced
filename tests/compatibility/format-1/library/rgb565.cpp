// Converts every RGB888 colour to RGB565, on a GPU if there is one.
// Usage: rgb565 [DEVICE], where DEVICE is cpu, cuda, opencl, gl, or one such as opencl:1.

#include <gpuworth/gpuworth.h>

#include <iostream>
#include <numeric>
#include <vector>

int main(int argc, char** argv) {
  using gpuworth::in, gpuworth::out;

  const auto convert = gpuworth::kernel("rgb565", {"rgb888", "rgb565"}, [](auto id, auto rgb888, auto rgb565) {
    auto pixel = id.variable(rgb888[id.x], "pixel");
    auto red = id.variable((pixel >> 19) & 31, "red");
    auto green = id.variable((pixel >> 10) & 63, "green");
    auto blue = id.variable((pixel >> 3) & 31, "blue");
    rgb565[id.x] = (red << 11) | (green << 5) | blue;
  });

  std::vector<uint32_t> colours(1 << 24);
  std::iota(colours.begin(), colours.end(), 0);
  std::vector<uint32_t> packed(colours.size());
  const gpuworth::Range range{colours.size()};

  try {
    const gpuworth::Report report = argc > 1 ? convert.execute_on(argv[1], range, in(colours), out(packed))
                                             : convert.execute(range, in(colours), out(packed));
    std::cout << report.source << report;
  } catch (const gpuworth::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }

  size_t right = 0;
  for (const uint32_t colour : colours) {
    const uint32_t expected = ((colour >> 8) & 0xF800) | ((colour >> 5) & 0x07E0) | ((colour >> 3) & 0x001F);
    if (packed[colour] == expected) ++right;
  }
  std::cout << right << " of " << colours.size() << " colours are right\n"
            << "0xB57FE3 becomes 0x" << std::hex << std::uppercase << packed[0xB57FE3] << '\n';
  return right == colours.size() ? 0 : 1;
}
