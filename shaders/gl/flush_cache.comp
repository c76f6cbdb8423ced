// Reads a large buffer to evict the caches. The write, which never happens, keeps the read alive.

layout(std430, binding = 0) buffer Words { uvec4 words[]; };

void main() {
  uint i = thread_index();
  if (i < count && words[i] == uvec4(0)) words[i] = uvec4(1);
}
