#include "core/base/system.h"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "core/base/units.h"

namespace gpuworth {
namespace {

// A library's spinning thread would otherwise take a core from the method measured next.
TEST(System, WaitsOutAThreadThatSpins) {
  std::atomic<bool> has_started = false;
  std::atomic<bool> has_stopped = false;
  const std::jthread spinner([&] {
    for (const auto start = Clock::now(); Clock::now() - start < Milliseconds(20);) has_started = true;
    has_stopped = true;
  });
  while (!has_started && !has_stopped) std::this_thread::yield();
  system::wait_for_other_threads();
  EXPECT_TRUE(has_stopped);
}

}  // namespace
}  // namespace gpuworth
