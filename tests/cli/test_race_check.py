"""Data races, out-of-bounds accesses and divergent barriers make a user's OpenCL kernel wrong."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.simulator import RACY_MATMUL, TILED_MATMUL, hide_simulator, requires_simulator

ROOT = Path(__file__).parents[2]
ADD_PREFIX = """// gpuworth: add, group 64
kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0), x = get_local_id(0); local T tile[64]; local uint counter;
"""


@requires_simulator
def test_a_missing_barrier_is_wrong_and_names_both_lines(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text(RACY_MATMUL)
    np.save(tmp_path / "a.npy", np.ones((4, 4), "f4"))  # One pass of the loop, so this problem has no race.
    (result,) = gpuworth.results("run", "matmul", "a.npy", "--kernel", "mine.cl", code=1)
    assert (result["status"], result["round_trip_ms"], result["race_check"]["status"]) == ("wrong", None, "failed")
    assert "data race on a_tile between the store at line 9 and the load at line 12" in result["reason"]
    assert [entry["line"] for entry in result["race_check"]["lines"]] == [9, 10, 12]


@requires_simulator
def test_a_read_past_the_end_is_wrong_though_the_output_is_correct(gpuworth: Program, tmp_path: Path) -> None:
    body = "const T value = ((volatile global const T*)a)[min(i, count)];\nif (i < count) sum[i] = value + b[i]; }"
    (tmp_path / "mine.cl").write_text(ADD_PREFIX + body)
    errors = gpuworth("run", "--size", 64, "--kernel", "mine.cl", code=1)[1]
    assert "wrong: out-of-bounds load at line 4" in errors


@requires_simulator
def test_a_correct_tiled_kernel_passes(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text(TILED_MATMUL)
    assert "no data race or out-of-bounds access on" in gpuworth("run", "--size", 8, "--kernel", "mine.cl")[0]


@requires_simulator
@pytest.mark.parametrize(
    ("body", "key", "expected_lines"),
    [
        ("tile[x] = a[i];\nsum[i] = tile[63 - x];", "races", [[4, 5]]),
        ("tile[x] = a[i];\nbarrier(CLK_GLOBAL_MEM_FENCE);\nsum[i] = tile[63 - x];", "races", [[4, 6]]),
        ("sum[i / 2] = a[i];", "races", [[4, 4]]),
        ("sum[i] = a[i];\nbarrier(CLK_GLOBAL_MEM_FENCE);\nsum[(i + 64) % 128] = b[i];", "races", [[4, 6]]),
        ("if (x == 5) counter = 0;\natomic_inc(&counter);", "races", [[4, 5]]),
        ("sum[i] = a[(int)i - 1];", "out_of_bounds", [[4]]),
        ("tile[x + 1] = a[i];\nbarrier(CLK_LOCAL_MEM_FENCE);\nsum[i] = tile[x | 1];", "out_of_bounds", [[4]]),
        ("T own[4] = {a[0], a[1], a[2], a[3]};\nsum[i] = own[x % 5];", "out_of_bounds", [[5]]),
        ("if (x > 9) return;\nbarrier(CLK_LOCAL_MEM_FENCE);\nsum[i] = 0;", "divergent_barriers", [[5]]),
        ("if (x == 5) counter = 0;\nsum[i] = *(volatile local uint*)&counter;", "races", [[4, 5]]),
        # None of these is a hazard.
        ("vstore4(vload4(0, a + min(i, 9u)), 0, sum + min(i, 9u));", "races", []),
        ("sum[i] = atomic_cmpxchg(&counter, *(volatile local uint*)&counter, x);", "races", []),
        ("sum[min(i, 9u)] = a[min(i, 9u)];", "races", []),
        ("sum[i] = a[i];\nbarrier(CLK_GLOBAL_MEM_FENCE);\nsum[i ^ 1] += b[i];", "races", []),
        ("if (x == 5) counter = 0;\nbarrier(CLK_LOCAL_MEM_FENCE);\nsum[i] = atomic_inc(&counter);", "races", []),
        ("if (x == 0) counter = count;\nsum[i] = x == 0 ? counter : 1;", "races", []),
        (
            "event_t e = async_work_group_copy(tile, a, 64, 0);\nwait_group_events(1, &e); sum[i] = tile[x];",
            "races",
            [],
        ),
    ],
)
def test_each_kind_of_hazard_is_found_at_its_lines(
    gpuworth: Program, body: str, key: str, expected_lines: list[list[int]]
) -> None:
    (gpuworth.folder / "mine.cl").write_text(ADD_PREFIX + body + "}")
    explanation = json.loads(gpuworth("explain", "--size", 128, "--kernel", "mine.cl", "--json", "-")[0])
    for kind in ("races", "out_of_bounds", "divergent_barriers"):
        assert [hazard["lines"] for hazard in explanation[kind]] == (expected_lines if kind == key else [])


VECTOR_TILE_MATMUL = """// gpuworth: matmul, group 32x32
kernel void matmul(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch, uint a_stride,
                   uint b_stride) {
  local float4 tile[32][8];
  const uint x = get_local_id(0), y = get_local_id(1), j = get_global_id(0), i = get_global_id(1), e = get_global_id(2);
  T total = 0;
  for (uint start = 0; start < k; start += 32) {
    const float value = i < m && start + x < k ? a[e * a_stride + i * k + start + x] : 0;
    local float4* vector = &tile[y][x / 4];
    switch (x % 4) {
      case 0: (*vector).x = value; break;
      case 1: (*vector).y = value; break;
      case 2: (*vector).z = value; break;
      default: (*vector).w = value;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint p = 0; p < 32 && start + p < k && j < n; ++p)
      total += ((local float*)tile[y])[p] * b[e * b_stride + (start + p) * n + j];
    SECOND_BARRIER;
  }
  if (i < m && j < n) c[(e * m + i) * n + j] = total;
}
"""


@requires_simulator
@pytest.mark.parametrize(("statement", "code"), [("barrier(CLK_LOCAL_MEM_FENCE)", 0), ("", 1)])
def test_only_the_source_as_written_decides_what_is_a_race(gpuworth: Program, statement: str, code: int) -> None:
    """The optimizer turns the store of one component into a store of the whole vector."""
    (gpuworth.folder / "mine.cl").write_text(VECTOR_TILE_MATMUL.replace("SECOND_BARRIER", statement))
    assert ("data race on tile" in gpuworth("run", "--size", 8, "--kernel", "mine.cl", code=code)[1]) == bool(code)


@requires_simulator
def test_no_built_in_kernel_or_template_has_a_hazard(gpuworth: Program) -> None:
    sizes = {"flip": "33x17", "add": "1001", "matmul": "9x33x37"}
    selections = [
        (method["op"], "--size", sizes.get(method["op"], ""), "--method", method["method"])
        for method in json.loads(gpuworth("list", "--json", "-")[0])["methods"]
        if method["method"].startswith("opencl/") and method["method"] != "opencl/clblast" and method["op"] in sizes
    ]
    for operation, size in sizes.items():
        for directory in ("assets/kernels", "tests/compatibility/format-1/kernels"):
            selections.append((operation, "--size", size, "--kernel", ROOT / directory / f"{operation}.cl"))
    assert len(selections) >= 18
    for selection in selections:
        assert "no data race or out-of-bounds access" in gpuworth("explain", *selection)[0], selection


@pytest.mark.parametrize(
    ("backend", "name", "reason"), [("opencl", "a.cl", "install"), ("gl", "a.comp", "only OpenCL")]
)
def test_the_result_says_when_the_check_cannot_run(gpuworth: Program, backend: str, name: str, reason: str) -> None:
    hide_simulator(gpuworth)
    gpuworth("new", "add", "--backend", backend, name)
    output, errors = gpuworth("run", "--size", 64, "--kernel", name, "--json", "-")
    (result,) = json.loads(output)["results"]
    assert (result["status"], result["race_check"]["status"]) == ("ok", "skipped")
    assert reason in result["race_check"]["summary"] and "not checked for data races" in errors
