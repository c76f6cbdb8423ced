// Multiplies and adds in registers, as fast as the device can. The write, which never happens, keeps them alive.

kernel void peak(global T4* sink) {
  const T4 seed = (T4)(get_global_id(0) % 3) / (T)2 - (T)1;
  T4 x = seed + (T4)(0, 1, 2, 3), y = x - (T)4;
#pragma unroll 32
  for (uint step = 0; step < STEPS; ++step) {
    x = x * x + seed;
    y = y * y + seed;
  }
  if (all(x + y == (T4)(12345))) *sink = x;
}
