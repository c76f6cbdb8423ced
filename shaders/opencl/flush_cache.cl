// Reads a large buffer to evict the caches. The write, which never happens, keeps the read alive.

kernel void flush_cache(global uint4* words, uint count) {
  const uint i = get_global_id(0);
  if (i < count && all(words[i] == (uint4)0)) words[i] = (uint4)1;
}
