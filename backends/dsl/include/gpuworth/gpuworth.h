#pragma once

// Write a loop's body once, and run it on a GPU or on the CPU's threads:
//
//     auto add = gpuworth::kernel([](auto id, auto a, auto b, auto sum) { sum[id.x] = a[id.x] + b[id.x]; });
//     auto report = add.execute(gpuworth::Range{n}, gpuworth::in(a), gpuworth::in(b), gpuworth::out(sum));

#include "gpuworth/kernel.h"

namespace gpuworth {
using namespace portable;
}
