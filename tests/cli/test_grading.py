"""bench with a class's kernel files as arguments."""

import csv
from pathlib import Path

from conftest import Program

ADD_KERNEL = """// gpuworth: add, group 64
kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0);
  if (i < count) sum[i] = a[i] + b[i];
}
"""
# The directory, the source, and the expected status and part of the reason.
SUBMISSIONS = [
    ("a-flip", ADD_KERNEL.replace("add", "flip"), "failed", "is a kernel for flip, not add"),
    ("binary", "\0", "failed", "not text"),
    ("correct", ADD_KERNEL, "ok", ""),
    ("crashes", ADD_KERNEL.replace("sum[i]", "sum[(size_t)count << 34]"), "failed", "crashed"),
    ("directive", ADD_KERNEL.replace("group", "grope"), "failed", "line 1: cannot make sense of 'grope'"),
    ("empty", "", "failed", "empty"),
    ("escape", ADD_KERNEL + "#error \x1b[2J", "failed", "line 6: "),
    ("hangs", ADD_KERNEL.replace("if (", "while (((volatile global uint*)a)[0] != 7); if ("), "timeout", "stopped"),
    ("subtracts", ADD_KERNEL.replace("+", "-"), "wrong", "expected"),
    ("typo", ADD_KERNEL.replace("b[i]", "oops"), "failed", "line 4: "),
]


def test_each_submission_gets_a_row_whatever_the_others_do(gpuworth: Program, tmp_path: Path) -> None:
    for directory, source, _, _ in SUBMISSIONS:
        (tmp_path / "class" / directory).mkdir(parents=True)
        (tmp_path / "class" / directory / "add.cl").write_text(source)
    paths = [f"class/{directory}/add.cl" for directory, *_ in SUBMISSIONS]
    options = ("--size", 1000, "--method", "user/*", "--timeout", 2, "--threads", 1, "--csv", "grades.csv")
    output, errors = gpuworth("bench", *paths, *options, code=1)
    with (tmp_path / "grades.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for row, (directory, _, status, reason) in zip(rows, SUBMISSIONS, strict=True):
        assert (row["method"], row["status"]) == (f"user/{directory}/add", status)
        assert reason in row["reason"] and row["method"] in output
        assert (row["round_trip_ms"] != "") == (status == "ok")
    assert "\x1b" not in output + errors


def test_a_kernel_file_is_an_input_and_needs_an_operation(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text("kernel void add() {}")
    assert "say what mine.cl computes" in gpuworth.refusal("bench", "mine.cl")
    assert "is the input" in gpuworth.refusal("bench", "add", "mine.cl", "--csv", "mine.cl")
    assert "No such file" in gpuworth.refusal("bench", "add", "mine.cl", "--kernel", "absent.cl")


def test_the_results_of_300_submissions_open_again(gpuworth: Program, tmp_path: Path) -> None:
    paths = [f"s{index}.cl" for index in range(300)]
    for path in paths:
        (tmp_path / path).write_text("")
    gpuworth("bench", "add", *paths, "--size", 9, "--method", "cpu/loop", "--json", "class.json", code=1)
    assert "user/s299" in gpuworth("report", "class.json")[0]
    gpuworth("render", "--replay", "class.json", "--window", "640x360", "--out", "class.png")
    for path in paths:
        (tmp_path / path).write_text(ADD_KERNEL)
    kernels = [word for path in paths for word in ("--kernel", path)]
    assert "limit of 256" in gpuworth.refusal("sweep", "add", *kernels, "--json", "sweep.json")
