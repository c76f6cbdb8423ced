// Multiplies and adds in registers, as fast as the device can. The write, which never happens, keeps them alive.

layout(std430, binding = 0) writeonly buffer Sink { T4 sink; };

void main() {
  T4 seed = T4(thread_index() % 3u) / T(2) - T(1);
  T4 x = seed + T4(0, 1, 2, 3), y = x - T(4);
  for (uint turn = 0u; turn < STEPS / 32u; ++turn) {
    for (uint step = 0u; step < 32u; ++step) {
      x = x * x + seed;
      y = y * y + seed;
    }
  }
  if (x + y == T4(12345)) sink = x;
}
