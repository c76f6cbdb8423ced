"""What the tests of traces and of the race check share."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import Program

SIMULATOR = "oclgrind-kernel"
requires_simulator = pytest.mark.skipif(shutil.which(SIMULATOR) is None, reason="Oclgrind is not installed")

TILED_MATMUL = """// gpuworth: matmul, group 16x16
kernel void matmul(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch, uint a_stride,
                   uint b_stride) {
  local T a_tile[16][16], b_tile[16][16];
  const uint x = get_local_id(0), y = get_local_id(1);
  const uint column = get_global_id(0), row = get_global_id(1), entry = get_global_id(2);
  T sum = 0;
  for (uint start = 0; start < k; start += 16) {
    a_tile[y][x] = row < m && start + x < k ? a[entry * a_stride + row * k + start + x] : 0;
    b_tile[y][x] = column < n && start + y < k ? b[entry * b_stride + (start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);  // First.
    for (uint p = 0; p < 16; ++p) sum += a_tile[y][p] * b_tile[p][x];
    barrier(CLK_LOCAL_MEM_FENCE);  // Second.
  }
  if (row < m && column < n) c[(entry * m + row) * n + column] = sum;
}
"""
RACY_MATMUL = TILED_MATMUL.replace("barrier(CLK_LOCAL_MEM_FENCE);  // Second.", "")


def hide_simulator(program: Program) -> None:
    """Leaves only the linker, which PoCL runs, on the program's PATH."""
    directory = program.folder / "path"
    directory.mkdir()
    (directory / "ld").symlink_to(Path(shutil.which("ld") or "/usr/bin/ld"))
    program.environment["PATH"] = os.fspath(directory)
