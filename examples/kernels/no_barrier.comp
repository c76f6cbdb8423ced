// gpuworth: matmul, group 256, tile 16x16
//
// Broken on purpose. Each thread copies one number of A and one of B into tiles that its group shares, and
// then uses a whole row and column of them. Who wrote the other fifteen, and when?

layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer C { T c[]; };

shared T a_tile[16][16];
shared T b_tile[16][16];

void main() {
  uint across = (n + 15u) / 16u;
  uint down = (m + 15u) / 16u;
  uint x = gl_LocalInvocationID.x % 16u;
  uint y = gl_LocalInvocationID.x / 16u;
  uint pair = group_index() / (across * down);
  uint row = group_index() / across % down * 16u + y;
  uint column = group_index() % across * 16u + x;
  if (pair >= batch) return;

  T sum = T(0);
  for (uint start = 0u; start < k; start += 16u) {
    a_tile[y][x] = row < m && start + x < k ? a[pair * a_stride + row * k + start + x] : T(0);
    b_tile[y][x] = column < n && start + y < k ? b[pair * b_stride + (start + y) * n + column] : T(0);
    for (uint p = 0u; p < 16u; ++p) sum += a_tile[y][p] * b_tile[p][x];
  }
  if (row < m && column < n) c[(pair * m + row) * n + column] = sum;
}
