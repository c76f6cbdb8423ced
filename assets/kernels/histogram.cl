// gpuworth: histogram, group 128, tile 1x256
//
// Counts the values in an image of `pixel_count` pixels of `channels` bytes. The output has a row of 256 counts
// for each channel. It does not start at zero, so the line above asks for one group for each row.

kernel void histogram(global const uchar* image, global uint* counts, uint pixel_count, uint channels) {
  local uint bins[256];
  uint channel = get_group_id(0);
  uint lane = get_local_id(0);
  for (uint i = lane; i < 256; i += GROUP_SIZE) bins[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint pixel = lane; pixel < pixel_count; pixel += GROUP_SIZE) {
    uint value = image[pixel * channels + channel];
    atomic_inc(&bins[value]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = lane; i < 256; i += GROUP_SIZE) counts[channel * 256 + i] = bins[i];
}
