// gpuworth: add, group 128, each 1
//
// Adds `count` pairs of numbers. The line above asks for groups of 128 threads, and one thread for each
// sum. Threads come in whole groups, so the last few may have nothing to do.
//
// T is the element type: float, or unsigned with --type u32.

kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
}
