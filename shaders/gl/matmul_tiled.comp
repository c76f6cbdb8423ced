// One thread still computes one element, but its group first copies a square tile of A and one of B
// into shared memory, where each number is then used TILE times. Limited by making two loads from shared
// memory for every multiplication.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) buffer C { T c[]; };

shared T a_tile[TILE][TILE];
shared T b_tile[TILE][TILE];

void main() {
  uint across = (n + TILE - 1u) / TILE;
  uint down = (m + TILE - 1u) / TILE;
  uint x = gl_LocalInvocationID.x % TILE;
  uint y = gl_LocalInvocationID.x / TILE;
  uint pair = group_index() / (across * down);
  uint row = group_index() / across % down * TILE + y;
  uint column = group_index() % across * TILE + x;
  // Threads outside the matrix stay on: every thread of a group must reach each barrier.
  bool has_row = pair < batch && row < m;
  bool has_column = pair < batch && column < n;

  uint place = (pair * m + row) * n + column;
  T sum = has_row && has_column && k_begin > 0u ? c[place] : T(0);
  for (uint start = k_begin; start < k_end; start += TILE) {
    a_tile[y][x] = has_row && start + x < k_end ? a[pair * a_stride + row * k + start + x] : T(0);
    b_tile[y][x] = has_column && start + y < k_end ? b[pair * b_stride + (start + y) * n + column] : T(0);
    barrier();  // The tiles are whole.
    for (uint p = 0u; p < TILE; ++p) sum += a_tile[y][p] * b_tile[p][x];
    barrier();  // Everyone has finished with them.
  }
  if (has_row && has_column) c[place] = sum;
}
