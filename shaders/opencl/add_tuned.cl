// One thread adds four pairs with 16-byte accesses. Limited by memory bandwidth.

kernel void add_tuned(global const T* restrict a, global const T* restrict b, global T* restrict sum, uint count) {
  const uint i = get_global_id(0);
  if (i * 4 + 4 <= count) {
    ((global T4*)sum)[i] = ((global const T4*)a)[i] + ((global const T4*)b)[i];
  } else {
    for (uint rest = i * 4; rest < count; ++rest) sum[rest] = a[rest] + b[rest];
  }
}
