// One thread gathers the four bytes of one word of the output: GLSL has no smaller type to store.
// Limited by the division and the load that every byte costs.

layout(std430, binding = 0) readonly buffer Input { uint source[]; };
layout(std430, binding = 2) buffer Output { uint flipped[]; };

void main() {
  uint word = thread_index();
  uint total = rows * row_bytes;
  if (word * 4u >= total) return;

  uint value = word * 4u + 4u > total ? flipped[word] : 0u;  // Bytes past the picture's end are not ours.
  for (uint i = 0u; i < 4u; ++i) {
    uint to = word * 4u + i;
    if (to >= total) break;
    uint from = first_byte + (rows - 1u - to / row_bytes) * row_bytes + to % row_bytes;
    value = bitfieldInsert(value, source[from / 4u] >> (from % 4u * 8u), int(i) * 8, 8);
  }
  flipped[word] = value;
}
