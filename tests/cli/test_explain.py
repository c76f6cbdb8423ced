"""`gpuworth explain`, against Nsight Compute's counts and counts derived here from the kernels' index formulas."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pytest
from conftest import BUILD, Program
from support.simulator import TILED_MATMUL, hide_simulator, requires_simulator

ADD_SIGNATURE = "kernel void add(global const T* a, global const T* b, global T* sum, uint count)"


def run_explain(program: Program, *arguments: object) -> dict[str, Any]:
    return json.loads(program("explain", *arguments, "--json", "-")[0])


def get_counts(explanation: dict[str, Any], access: str) -> tuple[int, int]:
    return explanation[f"global_{access}_requests"], explanation[f"global_{access}_sectors"]


def count_requests(*instructions: np.ndarray) -> tuple[int, int]:
    """Each array has the byte offset that one instruction accesses in each active thread, from thread 0 on."""
    warps = [offsets[first : first + 32] for offsets in instructions for first in range(0, len(offsets), 32)]
    return len(warps), sum(len(np.unique(warp // 32)) for warp in warps)


@requires_simulator
@pytest.mark.parametrize(
    ("selection", "expected_counts"),
    [
        (("--method", "opencl/naive"), (16_384, 270_336)),
        (("--method", "cuda/coalesced"), (16_384, 40_960)),
        (("--kernel", "tiled16.cl"), (1_024, 4_096)),
    ],
)
def test_matmul_64_has_the_load_counts_of_nsight_compute(
    gpuworth: Program, selection: tuple[str, str], expected_counts: tuple[int, int]
) -> None:
    (gpuworth.folder / "tiled16.cl").write_text(TILED_MATMUL)
    explanation = run_explain(gpuworth, "matmul", *selection)
    assert (explanation["size"], get_counts(explanation, "load")) == ("64x64x64", expected_counts)
    assert (explanation["races"], explanation["shared_bank_conflicts"]) == ([], 0)
    assert not explanation["traced_method"].startswith("cuda/")


@requires_simulator
@pytest.mark.parametrize("method", ["naive", "coalesced"])
def test_matmul_counts_follow_the_index_formulas(gpuworth: Program, method: str) -> None:
    m, n, k = 21, 37, 11
    thread = np.arange(m * n)
    row, column = (thread % m, thread // m) if method == "naive" else (thread // n, thread % n)
    loads = [4 * index for p in range(k) for index in (row * k + p, p * n + column)]
    explanation = run_explain(gpuworth, "matmul", "--size", f"{m}x{n}x{k}", "--method", f"opencl/{method}")
    assert get_counts(explanation, "load") == count_requests(*loads)
    assert get_counts(explanation, "store") == count_requests(4 * (row * n + column))
    expected_steps = [*loads, 4 * (row * n + column)]
    assert [step["offsets"] for step in explanation["steps"]] == [offsets[:32].tolist() for offsets in expected_steps]
    site = explanation["sites"][explanation["steps"][1]["site"]]
    assert site["text"][site["column"] - 1 :].startswith("b[(size_t)p * n]")


@requires_simulator
def test_tiled_loads_each_tile_once_for_each_work_group(gpuworth: Program) -> None:
    explanation = run_explain(gpuworth, "matmul", "--size", "32x32x64", "--method", "opencl/tiled")
    warp_count, tile_count = 32, 2
    assert get_counts(explanation, "load") == (2 * warp_count * tile_count, 2 * warp_count * tile_count * 4)
    assert explanation["shared_requests"] == warp_count * tile_count * (2 + 2 * 32)
    barriers = [step for step in explanation["steps"] if step["kind"] == "barrier"]
    assert len(barriers) == explanation["barriers"] == 2 * tile_count
    filled_bytes = {array["name"]: 0 for array in explanation["arrays"]}
    for byte_range in barriers[0]["group_ranges"]:
        filled_bytes[explanation["arrays"][byte_range["array"]]["name"]] += byte_range["size"]
    assert filled_bytes == {"A": 4096, "B": 4096, "A × B": 0, "a_tile": 4096, "b_tile": 4096}


@requires_simulator
def test_tuned_is_traced_with_its_default_launch_and_no_trial_buffers(gpuworth: Program) -> None:
    explanation = run_explain(gpuworth, "matmul", "--method", "opencl/tuned")
    assert [array["name"] for array in explanation["arrays"]] == ["A", "B", "A × B", "a_tile", "b_tile"]
    assert explanation["group_size"] == (32 // 4) ** 2


@requires_simulator
@pytest.mark.parametrize(
    ("problem", "expected_loads", "expected_stores"),
    [
        ("matmul 64 tiled", (512, 2_048), (128, 512)),
        ("flip 64x64 naive", (384, 1_536), (384, 1_536)),
        ("flip 64x64 tuned", (24, 384), (24, 384)),
        ("add 64x64 naive", (256, 1_024), (128, 512)),
        ("add 64x64 tuned", (64, 1_024), (32, 512)),
        ("transpose 64x64 naive", (128, 512), (128, 4_096)),
    ],
)
def test_global_counts_equal_those_of_nsight_compute(
    gpuworth: Program, problem: str, expected_loads: tuple[int, int], expected_stores: tuple[int, int]
) -> None:
    operation, size, method_name = problem.split()
    explanation = run_explain(gpuworth, operation, "--size", size, "--method", f"opencl/{method_name}")
    assert (get_counts(explanation, "load"), get_counts(explanation, "store")) == (expected_loads, expected_stores)


@requires_simulator
def test_flip_and_add_counts_follow_the_index_formulas(gpuworth: Program) -> None:
    rows, row_bytes = 12, 3 * 35
    stores = [np.arange(first, rows * row_bytes, 4) for first in range(4)]
    loads = [(rows - 1 - offsets // row_bytes) * row_bytes + offsets % row_bytes for offsets in stores]
    explanation = run_explain(gpuworth, "flip", "--size", "35x12", "--method", "opencl/naive")
    assert get_counts(explanation, "load") == count_requests(*loads)
    assert get_counts(explanation, "store") == count_requests(*stores)
    for method, access_bytes in ("naive", 4), ("tuned", 16):
        offsets = np.arange(0, 4 * 1000, access_bytes)
        explanation = run_explain(gpuworth, "add", "--size", 1000, "--method", f"opencl/{method}")
        assert get_counts(explanation, "load") == count_requests(offsets, offsets)
        assert explanation["global_bytes_used"] == 3 * 4 * 1000


@requires_simulator
@pytest.mark.parametrize(
    ("element", "stride", "expected_conflicts"),
    [("T", 1, 0), ("T", 2, 1), ("T", 32, 31), ("T", 33, 0), ("T4", 1, 0), ("T4", 2, 4)],
)
def test_bank_conflicts_follow_the_stride(
    gpuworth: Program, element: str, stride: int, expected_conflicts: int
) -> None:
    (gpuworth.folder / "mine.cl").write_text(f"""// gpuworth: add, group 32
        {ADD_SIGNATURE} {{
          local {element} tile[32 * {stride}];
          tile[get_local_id(0) * {stride}] = a[get_local_id(0)];
          barrier(CLK_LOCAL_MEM_FENCE);
          sum[get_local_id(0)] = *(local T*)tile;  // A broadcast has no conflict.
        }}""")
    explanation = run_explain(gpuworth, "--size", 32, "--kernel", "mine.cl")
    assert explanation["shared_bank_conflicts"] == expected_conflicts


@requires_simulator
def test_an_added_operation_with_two_launches_and_atomics_is_traced(tmp_path: Path) -> None:
    program = Program("gpuworth-extended", tmp_path)
    explanation = run_explain(program, "brightness", "--size", "32x8", "--method", "opencl/atomic")
    assert get_counts(explanation, "store") == (256 // 32, 256 * 4 // 32)
    assert get_counts(explanation, "load") == (24, 24) and explanation["global_atomic_requests"] == 24
    assert explanation["races"] == []


@requires_simulator
def test_a_trace_is_bounded_and_says_how_long_the_warp_ran(gpuworth: Program) -> None:
    explanation = run_explain(gpuworth, "matmul", "--size", "1x1x5000", "--method", "opencl/naive")
    assert (len(explanation["steps"]), explanation["total_step_count"]) == (384, 10_001)


@requires_simulator
def test_the_table_and_the_file_agree_and_the_file_can_be_replaced(gpuworth: Program) -> None:
    for _ in range(2):
        output, _ = gpuworth("explain", "add", "--method", "gl/naive", "--json", "trace.json")
    explanation = json.loads((gpuworth.folder / "trace.json").read_text())
    assert "add 64x64 f32, opencl/naive (the OpenCL counterpart of gl/naive)" in output
    assert ["loads", "256", "1,024", "4.00"] in [line.split() for line in output.splitlines()]
    assert get_counts(explanation, "load") == (256, 1024)


@requires_simulator
@pytest.mark.parametrize(
    ("source", "exit_code", "expected_message"),
    [
        (ADD_SIGNATURE + " {\n sum[0] = oops; }", 1, "line 2: use of undeclared identifier"),
        ("kernel void add(global T* a) {}", 1, "3 global buffers and then 1 32-bit scalars"),
        ("kernel void other(global T* a) {}", 1, "no kernel named add"),
        (ADD_SIGNATURE + " { while (((volatile global uint*)a)[0] != 7); }", 3, "still running after"),
    ],
)
def test_a_kernel_that_cannot_be_traced_says_why(
    gpuworth: Program, source: str, exit_code: int, expected_message: str
) -> None:
    (gpuworth.folder / "mine.cl").write_text(source)
    assert expected_message in gpuworth("explain", "add", "--size", 8, "--kernel", "mine.cl", code=exit_code)[1]


@pytest.mark.parametrize(
    ("arguments", "exit_code", "expected_message"),
    [
        (("matmul",), 2, "give one --method"),
        (("matmul", "--size", 129, "--method", "opencl/naive"), 2, "try --size 64x64x64"),
        (("matmul", "--method", "cpu/tuned"), 3, "runs on the CPU"),
        (("matmul", "--method", "opencl/clblast"), 3, "vendor library"),
        (("flip", "--method", "cuda/row-loop"), 3, "no OpenCL counterpart"),
    ],
)
def test_what_has_no_trace_is_refused(
    gpuworth: Program, arguments: tuple[object, ...], exit_code: int, expected_message: str
) -> None:
    assert expected_message in gpuworth("explain", *arguments, code=exit_code)[1]


def test_without_oclgrind_or_the_plugin_it_says_what_to_install(gpuworth: Program, tmp_path: Path) -> None:
    arguments = ("explain", "add", "--method", "opencl/naive")
    hide_simulator(gpuworth)
    assert "install" in (errors := gpuworth(*arguments, code=3)[1]) and "oclgrind" in errors
    gpuworth.path = tmp_path / "gpuworth"
    gpuworth.path.write_bytes((BUILD / "gpuworth").read_bytes())
    gpuworth.path.chmod(0o755)
    assert "liboclgrind-dev" in gpuworth(*arguments, code=3)[1]
