// One thread keeps a square of C in registers, so each number that it loads from shared memory feeds
// a whole row of multiplications. The next tiles travel from global memory while these are in use, into a
// second buffer, which leaves one barrier a step. Limited by the multipliers.
//
// Numbers move in quads of four. A is stored transposed, so that a quad is four of its rows. A thread's
// quads lie half a tile apart, so that neighbouring threads read neighbouring quads.

#define QUADS (THREAD_SIDE / 4)
#define THREADS_ACROSS (TILE_N / THREAD_SIDE)
#define THREADS_DOWN (TILE_M / THREAD_SIDE)
#define A_LOADS (TILE_M * TILE_K / 4 / GROUP_SIZE)
#define B_LOADS (TILE_K * TILE_N / 4 / GROUP_SIZE)
#define A_PITCH (TILE_M / 4 + 1)  // The spare quad spreads a column over the banks.

// `room` is how many numbers of the row lie at or after `from`.
T4 load_quad(global const T* from, int room) {
  if (ALIGNED) return room > 0 ? *(global const T4*)from : (T4)0;
  return (T4)(room > 0 ? from[0] : 0, room > 1 ? from[1] : 0, room > 2 ? from[2] : 0, room > 3 ? from[3] : 0);
}

void store_quad(global T* to, int room, T4 value) {
  if (ALIGNED) {
    if (room > 0) *(global T4*)to = value;
    return;
  }
  if (room > 0) to[0] = value.x;
  if (room > 1) to[1] = value.y;
  if (room > 2) to[2] = value.z;
  if (room > 3) to[3] = value.w;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void matmul_register_tiled(
    global const T* restrict a, global const T* restrict b, global T* restrict c, uint m, uint n, uint k, uint batch,
    uint a_stride, uint b_stride) {
  local T4 a_tile[2][TILE_K][A_PITCH];
  local T4 b_tile[2][TILE_K][TILE_N / 4];

  const uint across = (n + TILE_N - 1) / TILE_N;
  const uint down = (m + TILE_M - 1) / TILE_M;
  const uint group = get_group_id(0);
  const uint thread = get_local_id(0);
  const uint pair = group / (across * down);
  const uint top = group / across % down * TILE_M;
  const uint left = group % across * TILE_N;
  const uint x = thread % THREADS_ACROSS;
  const uint y = thread / THREADS_ACROSS;
  a += pair * a_stride;
  b += pair * b_stride;

  T4 sums[THREAD_SIDE][QUADS] = {0};
  uint side = 0;
  // Each turn fetches the tiles at `start`, multiplies those before, and stages what it fetched.
  for (uint start = 0; start < k + TILE_K; start += TILE_K, side ^= 1) {
    T4 a_next[A_LOADS];
    T4 b_next[B_LOADS];
#pragma unroll
    for (uint i = 0; i < A_LOADS; ++i) {
      const uint quad = thread + i * GROUP_SIZE;
      const uint row = top + quad / (TILE_K / 4);
      const uint p = start + quad % (TILE_K / 4) * 4;
      a_next[i] = load_quad(a + (row * k + p), row < m ? k - p : 0);
    }
#pragma unroll
    for (uint i = 0; i < B_LOADS; ++i) {
      const uint quad = thread + i * GROUP_SIZE;
      const uint p = start + quad / (TILE_N / 4);
      const uint column = left + quad % (TILE_N / 4) * 4;
      b_next[i] = load_quad(b + (p * n + column), p < k ? n - column : 0);
    }

    if (start > 0) {
#pragma unroll
      for (uint p = 0; p < TILE_K; ++p) {
#pragma unroll
        for (uint i = 0; i < QUADS; ++i) {
          const T4 a_quad = a_tile[side ^ 1][p][i * THREADS_DOWN + y];
#pragma unroll
          for (uint j = 0; j < QUADS; ++j) {
            const T4 b_quad = b_tile[side ^ 1][p][j * THREADS_ACROSS + x];
            sums[4 * i + 0][j] += a_quad.x * b_quad;
            sums[4 * i + 1][j] += a_quad.y * b_quad;
            sums[4 * i + 2][j] += a_quad.z * b_quad;
            sums[4 * i + 3][j] += a_quad.w * b_quad;
          }
        }
      }
    }

#pragma unroll
    for (uint i = 0; i < A_LOADS; ++i) {
      const uint quad = thread + i * GROUP_SIZE;
      local T* to = (local T*)a_tile[side][quad % (TILE_K / 4) * 4] + quad / (TILE_K / 4);
      to[0 * 4 * A_PITCH] = a_next[i].x;
      to[1 * 4 * A_PITCH] = a_next[i].y;
      to[2 * 4 * A_PITCH] = a_next[i].z;
      to[3 * 4 * A_PITCH] = a_next[i].w;
    }
#pragma unroll
    for (uint i = 0; i < B_LOADS; ++i) ((local T4*)b_tile[side])[thread + i * GROUP_SIZE] = b_next[i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

#pragma unroll
  for (uint i = 0; i < THREAD_SIDE; ++i) {
#pragma unroll
    for (uint j = 0; j < QUADS; ++j) {
      const uint row = top + (i / 4 * THREADS_DOWN + y) * 4 + i % 4;
      const uint column = left + (j * THREADS_ACROSS + x) * 4;
      store_quad(c + ((pair * m + row) * n + column), row < m ? n - column : 0, sums[i][j]);
    }
  }
}
