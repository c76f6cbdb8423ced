// gpuworth: nbody, group 128, each 1
//
// Advances `count` bodies by one step, with one thread for each body. A body is 7 floats: x, y, z, vx, vy, vz
// and mass.

kernel void nbody(global const float* bodies, global float* advanced, uint count, float time_step,
                  float squared_softening) {
  uint i = get_global_id(0);
  if (i >= count) return;
  float acceleration[3] = {0, 0, 0};
  for (uint j = 0; j < count; ++j) {
    float dx = bodies[j * 7] - bodies[i * 7];
    float dy = bodies[j * 7 + 1] - bodies[i * 7 + 1];
    float dz = bodies[j * 7 + 2] - bodies[i * 7 + 2];
    float reciprocal = rsqrt(dx * dx + dy * dy + dz * dz + squared_softening);
    float scale = bodies[j * 7 + 6] * reciprocal * (reciprocal * reciprocal);
    acceleration[0] += dx * scale;
    acceleration[1] += dy * scale;
    acceleration[2] += dz * scale;
  }
  for (uint axis = 0; axis < 3; ++axis) {
    float velocity = bodies[i * 7 + 3 + axis] + acceleration[axis] * time_step;
    advanced[i * 7 + 3 + axis] = velocity;
    advanced[i * 7 + axis] = bodies[i * 7 + axis] + velocity * time_step;
  }
  advanced[i * 7 + 6] = bodies[i * 7 + 6];
}
