// One thread stores 16 aligned bytes. Where rows do not keep that alignment, it loads the two aligned
// words around its bytes and shifts them into place. Limited by memory bandwidth.

layout(std430, binding = 0) readonly buffer Input { uvec4 source[]; };
layout(std430, binding = 2) buffer Output { uvec4 flipped[]; };

uint mirrored(uint to) { return first_byte + (rows - 1u - to / row_bytes) * row_bytes + to % row_bytes; }

uvec4 load_unaligned(uint from) {
  uvec4 low = source[from / 16u];
  uvec4 high = source[(from + 15u) / 16u];
  if ((from & 8u) != 0u) {
    low = uvec4(low.zw, high.xy);
    high.xy = high.zw;
  }
  if ((from & 4u) != 0u) {
    low = uvec4(low.yzw, high.x);
    high.x = high.y;
  }
  uint bits = from % 4u * 8u;
  return (low >> bits) | (uvec4(low.yzw, high.x) << (31u - bits) << 1u);
}

// Ones in the first `bytes` of 16.
uvec4 leading_bytes(uint bytes) {
  uvec4 half_bits = uvec4(clamp(ivec4(bytes) - ivec4(0, 4, 8, 12), 0, 4)) * 4u;
  return ~(uvec4(~0u) << half_bits << half_bits);
}

// For 16 bytes that span the end of a row, or of the picture, beyond which they are not ours.
uvec4 gather(uint to, uint total) {
  uvec4 value = to + 16u > total ? flipped[to / 16u] : uvec4(0);
  for (uint i = 0u; i < 16u && to + i < total; ++i) {
    uint from = mirrored(to + i);
    uint byte = source[from / 16u][from / 4u % 4u] >> (from % 4u * 8u) & 255u;
    uvec4 place = leading_bytes(i + 1u) ^ leading_bytes(i);
    value = (value & ~place) | (uvec4(byte * 0x01010101u) & place);
  }
  return value;
}

void main() {
  uint to = thread_index() * 16u;
  uint total = rows * row_bytes;
  if (to >= total) return;

  if (ALIGNED == 1u) {
    flipped[to / 16u] = source[mirrored(to) / 16u];
  } else if (to % row_bytes + 16u <= row_bytes) {
    flipped[to / 16u] = load_unaligned(mirrored(to));
  } else {
    flipped[to / 16u] = gather(to, total);
  }
}
