#include "tests/support/paused_clock.h"

#include <atomic>

namespace gpuworth {

// The linker's --wrap sends the program's calls of steady_clock::now() through here.
Clock::time_point real_now() asm("__real__ZNSt6chrono3_V212steady_clock3nowEv");
Clock::time_point wrapped_now() asm("__wrap__ZNSt6chrono3_V212steady_clock3nowEv");

namespace {

std::atomic<bool> is_paused;
std::atomic<Clock::time_point> paused_at;

}  // namespace

Clock::time_point wrapped_now() { return is_paused ? paused_at.load() : real_now(); }

PausedClock::PausedClock() {
  paused_at = real_now();
  is_paused = true;
}

PausedClock::~PausedClock() { is_paused = false; }

void PausedClock::advance(Milliseconds length) {
  paused_at = paused_at.load() + std::chrono::round<Clock::duration>(length);
}

}  // namespace gpuworth
