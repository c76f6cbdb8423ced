// gpuworth: histogram, group 128, tile 1x256
//
// Counts the values in an image of `pixel_count` pixels of `channels` bytes. The output has a row of 256 counts
// for each channel. It does not start at zero, so the line above asks for one group for each row. The scalar
// arguments are uniforms that are declared for you.

layout(std430, binding = 0) readonly buffer Input { uint image[]; };
layout(std430, binding = 2) writeonly buffer Output { uint counts[]; };
shared uint bins[256];

// GLSL has no byte type, so bytes are picked out of words.
uint load_byte(uint index) { return image[index / 4u] >> (index % 4u * 8u) & 255u; }

void main() {
  uint channel = group_index();
  uint lane = gl_LocalInvocationID.x;
  for (uint i = lane; i < 256u; i += GROUP_SIZE) bins[i] = 0u;
  memoryBarrierShared();
  barrier();
  for (uint pixel = lane; pixel < pixel_count; pixel += GROUP_SIZE) {
    uint value = load_byte(pixel * channels + channel);
    atomicAdd(bins[value], 1u);
  }
  memoryBarrierShared();
  barrier();
  for (uint i = lane; i < 256u; i += GROUP_SIZE) counts[channel * 256u + i] = bins[i];
}
