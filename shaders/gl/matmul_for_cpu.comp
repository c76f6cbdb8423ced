// For GL on a CPU, where shared memory is no nearer than the rest: one thread keeps a block of C in registers,
// and reads A and B directly. Limited by loads, which llvmpipe makes one lane at a time.

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) buffer C { T c[]; };

uint a_rows[ROWS];
uint b_columns[COLUMNS];
T sums[ROWS * COLUMNS];

void add_step(uint p, uint width) {
  T b_values[COLUMNS];
  for (uint j = 0u; j < COLUMNS; ++j) b_values[j] = b[b_columns[j] + p * width];
  for (uint i = 0u; i < ROWS; ++i) {
    T a_value = a[a_rows[i] + p];
    for (uint j = 0u; j < COLUMNS; ++j) sums[i * COLUMNS + j] += a_value * b_values[j];
  }
}

void main() {
  uint across = (n + COLUMNS - 1u) / COLUMNS;
  uint down = (m + ROWS - 1u) / ROWS;
  uint index = thread_index();
  uint pair = index / (across * down);
  uint top = index / across % down * ROWS;
  uint left = index % across * COLUMNS;
  if (pair >= batch) return;

  // Past the edge the last row or column is read again, and those sums are dropped.
  for (uint j = 0u; j < COLUMNS; ++j) b_columns[j] = pair * b_stride + min(left + j, n - 1u);
  for (uint i = 0u; i < ROWS; ++i) {
    a_rows[i] = pair * a_stride + min(top + i, m - 1u) * k;
    for (uint j = 0u; j < COLUMNS; ++j) sums[i * COLUMNS + j] = T(0);
  }

  uint p = k_begin, end = k_end, width = n;  // llvmpipe would load a uniform again at each turn.
  if (ROWS * COLUMNS == 1u) {                // The loop itself would cost as much as its body.
    for (; p + 4u <= end; p += 4u)
      add_step(p, width), add_step(p + 1u, width), add_step(p + 2u, width), add_step(p + 3u, width);
  }
  for (; p < end; ++p) add_step(p, width);

  for (uint i = 0u; i < ROWS; ++i) {
    for (uint j = 0u; j < COLUMNS; ++j) {
      uint place = (pair * m + top + i) * n + left + j;
      if (top + i < m && left + j < n) c[place] = sums[i * COLUMNS + j] + (k_begin == 0u ? T(0) : c[place]);
    }
  }
}
