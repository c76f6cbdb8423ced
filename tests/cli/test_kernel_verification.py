"""Users' kernels that skip work, ignore an argument or are only sometimes wrong must not be ranked."""

import platform
from pathlib import Path

import numpy as np
import pytest
from conftest import Program

EXTENSIONS = {"opencl": "cl", "gl": "comp"}


def write_kernel(gpuworth: Program, operation: str, backend: str, old_text: str, new_text: str) -> str:
    """Writes the operation's template with its last `old_text` replaced, and returns the file name."""
    path = gpuworth.folder / f"mine.{EXTENSIONS[backend]}"
    gpuworth("new", operation, "--backend", backend, path.name)
    before, found, after = path.read_text().rpartition(old_text)
    assert found
    path.write_text(before + new_text + after)
    return path.name


@pytest.mark.parametrize(
    ("statement", "is_unwritten"), [("if (i != 7) sum[i] =", True), ("sum[i] = (i == 7) +", False)]
)
def test_an_element_that_was_never_written_is_named(gpuworth: Program, statement: str, is_unwritten: bool) -> None:
    name = write_kernel(gpuworth, "add", "opencl", "sum[i] =", statement)
    (result,) = gpuworth.results("run", "add", "--size", 100, "--kernel", name, code=1)
    assert "expected" in result["reason"] and ("never written" in result["reason"]) == is_unwritten


@pytest.mark.parametrize("transfer", ["pageable", "staged", "pinned", "mapped", "pipelined"])
def test_no_run_sees_the_previous_output(gpuworth: Program, transfer: str) -> None:
    # The kernel spoils its result if it finds that result in the output already.
    body = "sum[i] = sum[i] == a[i] + b[i] ? 42 : a[i] + b[i];"
    name = write_kernel(gpuworth, "add", "opencl", "sum[i] = a[i] + b[i];", body)
    arguments = ("add", "--size", 5000, "--transfer", transfer, "--kernel", name, "--method", "user/*")
    (result,) = gpuworth.results("bench", *arguments)
    assert result["status"] == "ok" and result["samples"] >= 10


@pytest.mark.parametrize(
    ("backend", "transfer"), [("opencl", "pageable"), ("opencl", "mapped"), ("gl", "pageable"), ("gl", "mapped")]
)
def test_no_operation_of_an_upload_sees_the_previous_output(gpuworth: Program, backend: str, transfer: str) -> None:
    body = "sum[i] = sum[i] == a[i] + b[i] ? sum[i] + sum[i] : a[i] + b[i];"
    name = write_kernel(gpuworth, "add", backend, "sum[i] = a[i] + b[i];", body)
    path = gpuworth.folder / name
    path.write_text(path.read_text().replace("writeonly ", ""))
    (result,) = gpuworth.results(
        "run", "add", "--size", 5000, "--transfer", transfer, "--kernel", name, "--operations", 2
    )
    assert (result["status"], result["operations"]) == ("ok", 2)


@pytest.mark.parametrize("fill_value", ["0xFFFFFFFFu", "0xFEFEFEFEu"])
def test_skipping_work_on_a_recognized_fill_value_is_wrong(gpuworth: Program, fill_value: str) -> None:
    body = f"if (as_uint(sum[i]) == {fill_value}) sum[i] = a[i] + b[i];"
    name = write_kernel(gpuworth, "add", "opencl", "sum[i] = a[i] + b[i];", "{" + body + "}")
    (result,) = gpuworth.results("run", "add", "--size", 1000, "--kernel", name, code=1)
    assert (result["status"], result["round_trip_ms"]) == ("wrong", None)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernel reads the x86 time-stamp counter")
def test_a_kernel_that_is_wrong_once_in_a_hundred_runs_is_wrong(gpuworth: Program) -> None:
    body = """{
      uint low, high;
      __asm__ volatile("rdtsc" : "=a"(low), "=d"(high));
      sum[i] = i == 0 && (low * 2654435761u >> 8) % 100 == 0 ? 42 : a[i] + b[i];
    }"""
    name = write_kernel(gpuworth, "add", "opencl", "sum[i] = a[i] + b[i];", body)
    (result,) = gpuworth.results("bench", "add", "--size", 1000, "--kernel", name, "--method", "user/*", code=1)
    assert result["status"] == "wrong" and "got 42" in result["reason"]


@pytest.mark.parametrize("backend", EXTENSIONS)
@pytest.mark.parametrize(
    ("operation", "size", "old_text", "new_text", "expected_reason"),
    [
        ("matmul", "8", "* a_stride", "* m * k", "a_stride 0"),
        ("matmul", "8", "* b_stride", "* k * n", "b_stride 0"),
        ("flip", "8x8", "first_byte + ", "", "first_byte not 0"),
    ],
)
def test_ignoring_an_argument_is_wrong(
    gpuworth: Program, backend: str, operation: str, size: str, old_text: str, new_text: str, expected_reason: str
) -> None:
    name = write_kernel(gpuworth, operation, backend, old_text, new_text)
    (result,) = gpuworth.results("run", operation, "--size", size, "--kernel", name, code=1)
    assert result["status"] == "wrong" and expected_reason in result["reason"]


@pytest.mark.parametrize(
    "factor",
    ["0", "p == 2000 ? 0 : {a}", "as_float((as_uint({a}) + 0x1000) & 0xffffe000)"],
    ids=["zero", "drop", "tf32"],
)
def test_a_wide_tolerance_on_the_users_data_hides_no_fault(gpuworth: Program, tmp_path: Path, factor: str) -> None:
    a = np.zeros((8, 3072), "f4")
    a[:, 0], a[:, 1536], a[:, 1537:] = -2e7, 2e7, 0.7
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", np.ones((3072, 8), "f4"))
    gpuworth("new", "matmul", "--backend", "opencl", "mine.cl")
    gpuworth("run", "matmul", "a.npy", "b.npy", "--kernel", "mine.cl")
    element = "a[pair * a_stride + row * k + p]"
    source = (tmp_path / "mine.cl").read_text()
    (tmp_path / "mine.cl").write_text(source.replace(element, f"(k < 3000 ? {element} : {factor.format(a=element)})"))
    gpuworth("run", "matmul", "a.npy", "b.npy", "--kernel", "mine.cl", code=1)
