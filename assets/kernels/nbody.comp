// gpuworth: nbody, group 128, each 1
//
// Advances `count` bodies by one step, with one thread for each body. A body is 7 floats: x, y, z, vx, vy, vz
// and mass. The scalar arguments are uniforms that are declared for you.

layout(std430, binding = 0) readonly buffer Input { float bodies[]; };
layout(std430, binding = 2) writeonly buffer Output { float advanced[]; };

void main() {
  uint i = thread_index();
  if (i >= count) return;
  vec3 acceleration = vec3(0);
  for (uint j = 0u; j < count; ++j) {
    float dx = bodies[j * 7u] - bodies[i * 7u];
    float dy = bodies[j * 7u + 1u] - bodies[i * 7u + 1u];
    float dz = bodies[j * 7u + 2u] - bodies[i * 7u + 2u];
    float reciprocal = inversesqrt(dx * dx + dy * dy + dz * dz + squared_softening);
    float scale = bodies[j * 7u + 6u] * reciprocal * (reciprocal * reciprocal);
    acceleration[0] += dx * scale;
    acceleration[1] += dy * scale;
    acceleration[2] += dz * scale;
  }
  for (uint axis = 0u; axis < 3u; ++axis) {
    float velocity = bodies[i * 7u + 3u + axis] + acceleration[axis] * time_step;
    advanced[i * 7u + 3u + axis] = velocity;
    advanced[i * 7u + axis] = bodies[i * 7u + axis] + velocity * time_step;
  }
  advanced[i * 7u + 6u] = bodies[i * 7u + 6u];
}
