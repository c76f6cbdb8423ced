#!/usr/bin/env python3
"""Measures the kernels that are written once, in the kernel language, beside their peers. Prints a Markdown table.

Needs an NVIDIA GPU, PyTorch, CuPy and NPP. Usage: compare_operations.py GPUWORTH
"""

import ctypes
from collections.abc import Iterator
from typing import Any

import cupy
import torch
from compare import kernel_ms, time_cold_kernels

BACKENDS = ("cuda", "opencl", "gl")
MATRIX_SIDE = 8192
IMAGE_WIDTH, IMAGE_HEIGHT = 7680, 4320
BODY_COUNT = 65536
FLOPS_PER_PAIR = 20
FP32_LANES_PER_MULTIPROCESSOR = 128
CUBLAS_OP_N, CUBLAS_OP_T = 0, 1
NPP_MASK_SIZE_5_X_5 = 201

PeerTimes = dict[str, float]


class NppSize(ctypes.Structure):
    _fields_ = (("width", ctypes.c_int), ("height", ctypes.c_int))


class NppStreamContext(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_void_p),
        ("device_and_limits", ctypes.c_int * 4),
        ("shared_bytes_per_block", ctypes.c_size_t),
        ("capability_and_flags", ctypes.c_int * 4),
    )


def get_address(array: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(array.data_ptr())


def time_transpose_peers(matrix: Any) -> PeerTimes:
    output, side = torch.empty_like(matrix), len(matrix)
    cublas, handle = ctypes.CDLL("libcublas.so.13"), ctypes.c_void_p()
    assert cublas.cublasCreate_v2(ctypes.byref(handle)) == 0
    one, zero = (ctypes.byref(ctypes.c_float(value)) for value in (1, 0))
    source, target = get_address(matrix), get_address(output)
    arguments = (handle, CUBLAS_OP_T, CUBLAS_OP_N, side, side, one, source, side, zero, target, side, target, side)
    geam_ms = kernel_ms(lambda: cublas.cublasSgeam(*arguments))
    assert torch.equal(output, matrix.T)
    return {"cuBLAS `geam`": geam_ms, "PyTorch": kernel_ms(lambda: output.copy_(matrix.T))}


def time_sum_peers(matrix: Any) -> PeerTimes:
    return {"CuPy": kernel_ms(cupy.asarray(matrix).sum), "PyTorch": kernel_ms(matrix.sum)}


def time_blur_peers(image: Any) -> PeerTimes:
    gpu = torch.cuda.get_device_properties(0)
    limits = (0, gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024)
    context = NppStreamContext(None, limits, 48 << 10, (gpu.major, gpu.minor, 0, 0))
    output = torch.empty_like(image)
    height, width, channel_count = image.shape
    row_bytes = width * channel_count
    # NPP is faster if it need not clamp coordinates, so it gets only the interior.
    source, target, size = get_address(image[2, 2]), get_address(output), NppSize(width - 4, height - 4)
    blur = ctypes.CDLL("libnppif.so.13").nppiFilterGauss_8u_C3R_Ctx
    arguments = (source, row_bytes, target, row_bytes, size, NPP_MASK_SIZE_5_X_5, context)
    assert blur(*arguments) == 0
    return {"NPP": kernel_ms(lambda: blur(*arguments))}


def time_histogram_peers(byte_count: int) -> PeerTimes:
    """On random bytes, which `bincount` counts several times faster than an image's."""
    values = torch.randint(0, 256, (byte_count,), dtype=torch.uint8, device="cuda")
    return {"PyTorch `bincount`": kernel_ms(values.bincount)}


def compute_nbody_peak_ms() -> float:
    attributes = cupy.cuda.Device().attributes
    flops_per_ms = 2 * FP32_LANES_PER_MULTIPROCESSOR * attributes["MultiProcessorCount"] * attributes["ClockRate"]
    return float(FLOPS_PER_PAIR * BODY_COUNT**2 / flops_per_ms)


def time_methods(operation: str, size: object, methods: list[str]) -> list[float]:
    times = time_cold_kernels([operation, "--size", str(size)], methods)
    return [times[method] for method in methods]


def format_row(operation: str, size: object, peer_times: PeerTimes, method_name: str = "tuned") -> str:
    peer = min(peer_times, key=peer_times.__getitem__)
    cuda_ms, *other_times = time_methods(operation, size, [f"{backend}/{method_name}" for backend in BACKENDS])
    ratios = [peer_times[peer] / cuda_ms, *(cuda_ms / time for time in other_times)]
    cells = [f"{operation} {size}", peer, f"{peer_times[peer]:.3g}", f"{cuda_ms:.3g}"]
    return "| " + " | ".join([*cells, *(f"{ratio:.2f}x" for ratio in ratios)]) + " |"


def generate_rows() -> Iterator[str]:
    yield "| Problem | Peer | Its ms | CUDA, ms | Ratio | OpenCL against CUDA | GL against CUDA |"
    yield "|---|---|--:|--:|--:|--:|--:|"
    matrix = torch.rand(MATRIX_SIDE, MATRIX_SIDE, device="cuda") * 2 - 1
    yield format_row("transpose", MATRIX_SIDE, time_transpose_peers(matrix))
    yield format_row("sum", f"{MATRIX_SIDE}x{MATRIX_SIDE}", time_sum_peers(matrix))
    image = torch.randint(0, 256, (IMAGE_HEIGHT, IMAGE_WIDTH, 3), dtype=torch.uint8, device="cuda")
    image_size = f"{IMAGE_WIDTH}x{IMAGE_HEIGHT}"
    yield format_row("blur", image_size, time_blur_peers(image))
    yield format_row("histogram", image_size, time_histogram_peers(image.numel()))
    yield format_row("nbody", BODY_COUNT, {"The FP32 peak": compute_nbody_peak_ms()})
    for operation, size, peer, method_name in (
        ("mandelbrot", "3840x2160", "cuda/naive", "tuned"),
        ("matmul", 4096, "cuda/tiled", "portable-tiled"),
    ):
        yield format_row(operation, size, {f"`{peer}`": time_methods(operation, size, [peer])[0]}, method_name)


if __name__ == "__main__":
    for line in generate_rows():
        print(line, flush=True)
