// Times the library's add on std::vectors, transfers included. Usage: execute-benchmark DEVICE...

#include <gpuworth/gpuworth.h>

#include <algorithm>
#include <chrono>
#include <iostream>
#include <numeric>
#include <vector>

int main(int argc, char** argv) {
  using gpuworth::in, gpuworth::out;
  const auto add = gpuworth::kernel([](auto id, auto a, auto b, auto sum) { sum[id.x] = a[id.x] + b[id.x]; });
  for (const char* device : std::vector(argv + 1, argv + argc)) {
    for (const size_t count : {1'000, 300'000, 2'000'000, 65'535 * 384}) {
      std::vector<uint32_t> a(count);
      std::iota(a.begin(), a.end(), 0);
      const std::vector<uint32_t> b(count, 7);
      std::vector<uint32_t> sum(count);
      std::vector<double> times(15);
      gpuworth::Report report;
      for (double& time : times) {
        const auto start = std::chrono::steady_clock::now();
        report = add.execute_on(device, gpuworth::Range{count}, in(a), in(b), out(sum));
        time = std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
      }
      if (!std::ranges::equal(a, sum, [](uint32_t first, uint32_t total) { return total == first + 7; })) return 1;
      std::ranges::sort(times);
      std::cout << device << ", " << count << " elements: median " << times[times.size() / 2] << " ms; last upload "
                << report.upload.count() << ", download " << report.download.count() << '\n';
    }
  }
}
