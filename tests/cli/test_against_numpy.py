"""Transpose, sum, histogram, blur, mandelbrot and nbody against NumPy."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image

# The conformance suite holds every other method to the same verifiers.
each_method = pytest.mark.parametrize("method", ["cpu/tuned", "gl/tuned"])


def run_operation(gpuworth: Program, method: str, *problem: object) -> np.ndarray:
    gpuworth("run", *problem, "--method", method, "--out", "out.npy")
    return np.load(gpuworth.folder / "out.npy")


def save_random_image(path: Path, channel_count: int) -> np.ndarray:
    pixels = np.random.default_rng(1).integers(0, 256, (211, 643, channel_count), dtype=np.uint8)
    pixels[:50, :99] = 255
    Image.fromarray(pixels).save(path)
    return pixels


@each_method
def test_transpose(gpuworth: Program, tmp_path: Path, method: str) -> None:
    # Large enough for the CPU's streaming stores on most machines.
    matrix = np.random.default_rng(1).random((2051, 1999), dtype=np.float32)
    np.save(tmp_path / "a.npy", matrix)
    assert np.array_equal(run_operation(gpuworth, method, "transpose", "a.npy"), matrix.T)


@each_method
def test_sum(gpuworth: Program, tmp_path: Path, method: str) -> None:
    integers = np.random.default_rng(1).integers(0, 2**32, (1031, 517), dtype=np.uint32)
    np.save(tmp_path / "a.npy", integers)
    assert run_operation(gpuworth, method, "sum", "a.npy").item() == integers.sum(dtype=np.uint32)
    floats = integers.astype(np.float32)
    np.save(tmp_path / "a.npy", floats)
    assert run_operation(gpuworth, method, "sum", "a.npy").item() == pytest.approx(floats.sum(dtype=float), rel=1e-6)


@each_method
@pytest.mark.parametrize("channel_count", [3, 4])
def test_histogram_and_blur(gpuworth: Program, tmp_path: Path, method: str, channel_count: int) -> None:
    pixels = save_random_image(tmp_path / "in.png", channel_count)
    counts = [np.bincount(pixels[..., channel].ravel(), minlength=256) for channel in range(channel_count)]
    assert np.array_equal(run_operation(gpuworth, method, "histogram", "in.png"), counts)

    gpuworth("run", "blur", "in.png", "--method", method, "--out", "out.png")
    padded = np.pad(pixels.astype(np.uint32), ((2, 2), (2, 2), (0, 0)), mode="edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (5, 5), axis=(0, 1))
    weights = np.array([1, 4, 6, 4, 1])
    expected = (np.einsum("yxcij,i,j->yxc", windows, weights, weights) + 128) >> 8
    assert np.array_equal(Image.open(tmp_path / "out.png"), expected)


@each_method
def test_mandelbrot(gpuworth: Program, method: str) -> None:
    width, height = 211, 139
    step = max(3 / width, 2.4 / height)
    left, top = np.float32(-0.65 - step * (width - 1) / 2), np.float32(step * (height - 1) / 2)
    rows, columns = np.indices((height, width), dtype=np.float32)
    c_x, c_y = left + columns * np.float32(step), top - rows * np.float32(step)
    x, y = np.zeros_like(c_x), np.zeros_like(c_y)
    expected = np.zeros((height, width), np.uint32)
    with np.errstate(all="ignore"):
        for iteration in range(512):
            expected += (expected == iteration) & (x * x + y * y <= 4)
            x, y = x * x - y * y + c_x, 2 * (x * y) + c_y
    assert np.array_equal(run_operation(gpuworth, method, "mandelbrot", "--size", f"{width}x{height}"), expected)


@each_method
def test_nbody(gpuworth: Program, tmp_path: Path, method: str) -> None:
    bodies = np.random.default_rng(1).random((777, 7), dtype=np.float32).astype(float)
    np.savetxt(tmp_path / "bodies.csv", bodies, delimiter=",", header="x,y,z,vx,vy,vz,mass", comments="")
    offsets = bodies[None, :, :3] - bodies[:, None, :3]
    scales = bodies[:, 6] / ((offsets**2).sum(axis=2) + 1 / 256) ** 1.5
    bodies[:, 3:6] += np.einsum("ijk,ij->ik", offsets, scales) / 128
    bodies[:, :3] += bodies[:, 3:6] / 128
    np.testing.assert_allclose(run_operation(gpuworth, method, "nbody", "bodies.csv"), bodies, rtol=1e-5, atol=1e-5)


def test_nbody_names_an_input_that_overflows(gpuworth: Program, tmp_path: Path) -> None:
    np.save(tmp_path / "bodies.npy", np.array([[0, 0, 0, 0, 0, 0, 1e36], [1, 0, 0, 0, 0, 0, 1]], np.float32))
    (result,) = gpuworth.results("run", "nbody", "bodies.npy", "--method", "cpu/loop", "--include-previews", code=1)
    assert "the input 1e+36 can overflow f32" in result["reason"]
    (redacted,) = gpuworth.results("run", "nbody", "bodies.npy", "--method", "cpu/loop", code=1)
    assert "e+36" not in redacted["reason"]


def test_unsuitable_files_are_refused(gpuworth: Program, tmp_path: Path) -> None:
    np.save(tmp_path / "batch.npy", np.zeros((2, 3, 7), np.float32))
    np.save(tmp_path / "narrow.npy", np.zeros((5, 6), np.float32))
    assert "not a batch" in gpuworth.refusal("run", "transpose", "batch.npy")
    assert "7 columns" in gpuworth.refusal("run", "nbody", "narrow.npy")
    assert "takes no file" in gpuworth.refusal("run", "mandelbrot", "narrow.npy")


def test_every_backend_has_naive_and_tuned(gpuworth: Program) -> None:
    offered = {(row["op"], row["method"]) for row in json.loads(gpuworth("list", "--json", "-")[0])["methods"]}
    methods = [f"{backend}/{name}" for backend in ("cpu", "cuda", "opencl", "gl") for name in ("naive", "tuned")]
    for operation in ("transpose", "sum", "histogram", "blur", "mandelbrot", "nbody"):
        assert {(operation, method) for method in ("cpu/loop", *methods)} <= offered


@pytest.mark.parametrize("operation", ["transpose", "sum", "histogram", "blur", "mandelbrot", "nbody"])
def test_tuned_kernels_can_be_traced_and_have_no_race(gpuworth: Program, operation: str) -> None:
    size = {"nbody": "33", "mandelbrot": "9x5"}.get(operation, "33x17")
    output, _ = gpuworth("explain", operation, "--size", size, "--method", "opencl/tuned")
    assert "no data race or out-of-bounds access" in output


@pytest.mark.parametrize(("operation", "size"), [("mandelbrot", "160x90"), ("nbody", "256")])
def test_the_live_view_moves(gpuworth: Program, tmp_path: Path, operation: str, size: str) -> None:
    options = ("--view", "live", "--method", "cpu/tuned", "--window", "640x360", "--frames", 6, "--fps", 1)
    gpuworth("render", operation, "--size", size, *options, "--out", "frames")
    # No panel covers these pixels. After 3 s the panel repeats, so only the image tells the frames apart.
    before, after = (np.asarray(Image.open(tmp_path / f"frames/frame_0000{i}.png"))[170:330, 260:] for i in (4, 5))
    assert (before != after).any(axis=2).mean() > 0.01
