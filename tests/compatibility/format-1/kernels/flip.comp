// gpuworth: flip, group 128, each 4
//
// Turns a picture upside down. The line above asks for groups of 128 threads, and one thread for each 4
// bytes of the output. Threads come in whole groups, so the last few may have nothing to do.
//
// The picture has `rows` rows of `row_bytes` bytes, tightly packed, and starts at `first_byte` of `source`.
// The sizes are uniforms that are declared for you, as are #version and the size of a group.

layout(std430, binding = 0) readonly buffer Input { uint source[]; };
layout(std430, binding = 2) buffer Output { uint flipped[]; };

// GLSL has no byte type, so bytes are picked out of words.
uint source_byte(uint at) { return source[at / 4u] >> (at % 4u * 8u) & 255u; }

void main() {
  uint word = thread_index();
  if (word * 4u >= rows * row_bytes) return;

  uint value = flipped[word];  // Bytes past the picture's end must stay as they are.
  for (uint to = word * 4u; to < word * 4u + 4u && to < rows * row_bytes; ++to) {
    uint row = to / row_bytes;
    uint from = first_byte + (rows - 1u - row) * row_bytes + to % row_bytes;
    value = bitfieldInsert(value, source_byte(from), int(to % 4u) * 8, 8);
  }
  flipped[word] = value;
}
