// One thread keeps a square of C in registers, so each number that it loads from shared memory feeds
// a whole row of multiplications. The next tiles travel from global memory while these are in use, into a
// second buffer, which leaves one barrier a step. Limited by the multipliers.
//
// Numbers move in quads of four. A is stored transposed, so that a quad is four of its rows. A thread's
// quads lie half a tile apart, so that neighbouring threads read neighbouring quads.

#pragma optionNV(unroll all)

#if ALIGNED_INT
layout(std430, binding = 0) readonly buffer A { T4 a[]; };
layout(std430, binding = 1) readonly buffer B { T4 b[]; };
layout(std430, binding = 2) buffer C { T4 c[]; };
#define LOAD_QUAD(matrix, at, room) ((room) > 0 ? matrix[(at) / 4u] : T4(0))
void store_quad(uint at, int room, T4 value) {
  if (room > 0) c[at / 4u] = value;
}
#else
layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) buffer C { T c[]; };
#define LOAD_ONE(matrix, at, room, i) ((room) > i ? matrix[(at) + uint(i)] : T(0))
#define LOAD_QUAD(matrix, at, room)                                                               \
  T4(LOAD_ONE(matrix, at, room, 0), LOAD_ONE(matrix, at, room, 1), LOAD_ONE(matrix, at, room, 2), \
     LOAD_ONE(matrix, at, room, 3))
void store_quad(uint at, int room, T4 value) {
  for (int i = 0; i < 4; ++i) {
    if (room > i) c[at + uint(i)] = value[i];
  }
}
#endif

const uint quads = THREAD_SIDE / 4u;
const uint threads_across = TILE_N / THREAD_SIDE;
const uint threads_down = TILE_M / THREAD_SIDE;
const uint a_loads = TILE_M * TILE_K / 4u / GROUP_SIZE;
const uint b_loads = TILE_K * TILE_N / 4u / GROUP_SIZE;
const uint a_pitch = TILE_M + 4u;  // The spare quad spreads a column over the banks.

shared T a_tile[2u * TILE_K * a_pitch];  // As numbers: storing into part of a shared vector is slow.
shared T4 b_tile[2u * TILE_K * TILE_N / 4u];

uint pair, top, left;
T4 a_next[a_loads];
T4 b_next[b_loads];

// How many numbers lie from `column` to `end`, in a row that may not exist.
int room(bool has_row, uint column, uint end) { return has_row && pair < batch ? int(end - column) : 0; }

void fetch(uint start) {
  for (uint i = 0u; i < a_loads; ++i) {
    uint quad = gl_LocalInvocationID.x + i * GROUP_SIZE;
    uint row = top + quad / (TILE_K / 4u);
    uint p = start + quad % (TILE_K / 4u) * 4u;
    a_next[i] = LOAD_QUAD(a, pair * a_stride + row * k + p, room(row < m, p, k_end));
  }
  for (uint i = 0u; i < b_loads; ++i) {
    uint quad = gl_LocalInvocationID.x + i * GROUP_SIZE;
    uint p = start + quad / (TILE_N / 4u);
    uint column = left + quad % (TILE_N / 4u) * 4u;
    b_next[i] = LOAD_QUAD(b, pair * b_stride + p * n + column, room(p < k_end, column, n));
  }
}

void stage(uint side) {
  for (uint i = 0u; i < a_loads; ++i) {
    uint quad = gl_LocalInvocationID.x + i * GROUP_SIZE;
    uint row = quad / (TILE_K / 4u);
    uint p = side * TILE_K + quad % (TILE_K / 4u) * 4u;
    for (uint j = 0u; j < 4u; ++j) a_tile[(p + j) * a_pitch + row] = a_next[i][j];
  }
  for (uint i = 0u; i < b_loads; ++i)
    b_tile[side * TILE_K * TILE_N / 4u + gl_LocalInvocationID.x + i * GROUP_SIZE] = b_next[i];
}

void main() {
  uint across = (n + TILE_N - 1u) / TILE_N;
  uint down = (m + TILE_M - 1u) / TILE_M;
  pair = group_index() / (across * down);
  top = group_index() / across % down * TILE_M;
  left = group_index() % across * TILE_N;
  uint x = gl_LocalInvocationID.x % threads_across;
  uint y = gl_LocalInvocationID.x / threads_across;

  T4 sums[THREAD_SIDE * quads];
  for (uint i = 0u; i < THREAD_SIDE * quads; ++i) sums[i] = T4(0);

  fetch(k_begin);
  uint side = 0u;
  for (uint start = k_begin; start < k_end; start += TILE_K) {
    stage(side);
    barrier();
    fetch(start + TILE_K);
    for (uint p = 0u; p < TILE_K; ++p) {
      T4 a_quads[quads];
      T4 b_quads[quads];
      for (uint i = 0u; i < quads; ++i) {
        uint at = (side * TILE_K + p) * a_pitch + (i * threads_down + y) * 4u;
        a_quads[i] = T4(a_tile[at], a_tile[at + 1u], a_tile[at + 2u], a_tile[at + 3u]);
        b_quads[i] = b_tile[(side * TILE_K + p) * (TILE_N / 4u) + i * threads_across + x];
      }
      for (uint i = 0u; i < THREAD_SIDE; ++i) {
        for (uint j = 0u; j < quads; ++j) sums[i * quads + j] += a_quads[i / 4u][i % 4u] * b_quads[j];
      }
    }
    side ^= 1u;
  }

  for (uint i = 0u; i < THREAD_SIDE; ++i) {
    for (uint j = 0u; j < quads; ++j) {
      uint row = top + (i / 4u * threads_down + y) * 4u + i % 4u;
      uint column = left + (j * threads_across + x) * 4u;
      uint at = (pair * m + row) * n + column;
      int space = room(row < m, column, n);
      store_quad(at, space, sums[i * quads + j] + (k_begin > 0u ? LOAD_QUAD(c, at, space) : T4(0)));
    }
  }
}
