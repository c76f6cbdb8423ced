// For OpenCL on a CPU: one work-item adds a long run, 16 numbers at a time. Limited by memory bandwidth.

// A sum too large for the cache is written without first being read into it.
#if STREAMING && defined(__clang__)
#define STORE __builtin_nontemporal_store
#else
#define STORE(value, to) *(to) = (value)
#endif

kernel void add_for_cpu(global const T* restrict a, global const T* restrict b, global T* restrict sum, uint count) {
  size_t i = get_global_id(0) * RUN;
  const size_t end = min(i + RUN, (size_t)count);
  for (; i + 16 <= end; i += 16)
    STORE(*(global const T16*)(a + i) + *(global const T16*)(b + i), (global T16*)(sum + i));
  for (; i < end; ++i) sum[i] = a[i] + b[i];
}
