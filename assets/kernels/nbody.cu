// gpuworth: nbody, group 128, each 1
//
// Advances `count` bodies by one step, with one thread for each body. A body is 7 floats: x, y, z, vx, vy, vz
// and mass.

__global__ void nbody(const float* bodies, float* advanced, unsigned count, float time_step, float squared_softening) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float acceleration[3] = {0, 0, 0};
  for (unsigned j = 0; j < count; ++j) {
    float dx = bodies[j * 7] - bodies[i * 7];
    float dy = bodies[j * 7 + 1] - bodies[i * 7 + 1];
    float dz = bodies[j * 7 + 2] - bodies[i * 7 + 2];
    float reciprocal = rsqrtf(dx * dx + dy * dy + dz * dz + squared_softening);
    float scale = bodies[j * 7 + 6] * reciprocal * (reciprocal * reciprocal);
    acceleration[0] += dx * scale;
    acceleration[1] += dy * scale;
    acceleration[2] += dz * scale;
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    float velocity = bodies[i * 7 + 3 + axis] + acceleration[axis] * time_step;
    advanced[i * 7 + 3 + axis] = velocity;
    advanced[i * 7 + axis] = bodies[i * 7 + axis] + velocity * time_step;
  }
  advanced[i * 7 + 6] = bodies[i * 7 + 6];
}
