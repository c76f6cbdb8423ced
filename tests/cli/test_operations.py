"""--operations N: several kernel runs per upload and download."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from test_extension import DRIFT_KERNELS


@pytest.mark.parametrize(
    ("step_count", "options"),
    [
        (2, ("--method", "cpu/loop")),
        (5, ("--method", "cpu/loop")),
        (4, ("--kernel", "drift.cl", "--transfer", "staged")),
        (5, ("--kernel", "drift.cl", "--transfer", "mapped")),
        (3, ("--kernel", "drift.comp", "--transfer", "pageable")),
    ],
)
def test_each_step_of_a_simulation_reads_the_previous_one(tmp_path: Path, step_count: int, options: tuple) -> None:
    for extension, source in DRIFT_KERNELS.items():
        (tmp_path / f"drift.{extension}").write_text(source)
    positions, velocities = np.random.default_rng(1).normal(size=(2, 10_001)).astype("f4")
    np.save(tmp_path / "x.npy", positions)
    np.save(tmp_path / "v.npy", velocities)
    arguments = ("run", "drift", "x.npy", "v.npy", "--operations", step_count, "--out", "out.npy", *options)
    Program("gpuworth-extended", tmp_path)(*arguments)
    for _ in range(step_count):
        velocities = velocities * np.float32(0.5)
        positions = positions + velocities
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy").ravel(), positions)


def test_results_state_the_count_and_rates_are_per_kernel_run(gpuworth: Program, tmp_path: Path) -> None:
    arguments = ("add", "--size", 1000, "--operations", 16, "--method", "opencl/naive")
    output, _ = gpuworth("bench", *arguments, "--threads", 1, "--json", "r.json", "--csv", "r.csv")
    (result,) = json.loads((tmp_path / "r.json").read_text())["results"]
    assert "16 operations per upload" in output and (result["status"], result["operations"]) == ("ok", 16)
    assert result["gb_per_s"] == pytest.approx(16 * 12_000 / result["kernel_ms"] / 1e6, rel=1e-4)
    assert [row["operations"] for row in csv.DictReader((tmp_path / "r.csv").open())] == ["16"]
    assert "several operations per upload" in gpuworth("run", *arguments, "--transfer", "pipelined", code=3)[1]
    assert "--operations is a whole number" in gpuworth.refusal("run", "add", "--operations", 0)
