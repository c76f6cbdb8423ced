// gpuworth: add, group 128, each 1
//
// Broken on purpose. Every sum is right, and on 2048x2048 nothing else happens. What about 1,000 sums?

kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0);
  sum[i] = a[i] + b[i];
}
