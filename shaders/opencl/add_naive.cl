// One thread adds one pair of numbers. Limited by how few bytes each load asks for.

kernel void add_naive(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
}
