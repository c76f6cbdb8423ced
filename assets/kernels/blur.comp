// gpuworth: blur, group 128, each 4
//
// Blurs an image of `rows` rows of `row_bytes` bytes with the weights (1 4 6 4 1) x (1 4 6 4 1), and clamps
// coordinates to the edges. A pixel has `channels` bytes. The line above asks for one thread for each 4 bytes
// of the output. The scalar arguments are uniforms that are declared for you.

layout(std430, binding = 0) readonly buffer Input { uint image[]; };
layout(std430, binding = 2) buffer Output { uint blurred[]; };

// GLSL has no byte type, so bytes are picked out of words.
uint load_byte(uint index) { return image[index / 4u] >> (index % 4u * 8u) & 255u; }

void main() {
  const uint weights[5] = uint[](1u, 4u, 6u, 4u, 1u);
  uint first = thread_index() * 4u;
  for (uint to = first; to < first + 4u && to < rows * row_bytes; ++to) {
    uint total = 128u;
    for (uint i = 0u; i < 5u; ++i) {
      for (uint j = 0u; j < 5u; ++j) {
        uint y = min(max(to / row_bytes + i, 2u) - 2u, rows - 1u);
        uint x = min(max(to % row_bytes / channels + j, 2u) - 2u, row_bytes / channels - 1u);
        total += weights[i] * weights[j] * load_byte(y * row_bytes + x * channels + to % channels);
      }
    }
    blurred[to / 4u] = bitfieldInsert(blurred[to / 4u], total >> 8, int(to % 4u) * 8, 8);
  }
}
