#!/usr/bin/env python3
"""Times cpu/tuned transpose, sum, histogram and blur beside the faster of NumPy and OpenCV, as a Markdown table.

Needs NumPy and OpenCV. Usage: compare_cpu_operations.py GPUWORTH
Both sides get the same data and every core. Times are medians with warm caches; a peer's includes its Python call.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

PeersByOperation = dict[str, dict[str, Callable[[], object]]]

MATRIX_SIZES = ((256, 256), (1001, 999), (8192, 8192))
IMAGE_SIZES = ((320, 240), (1001, 999), (7680, 4320))
MIN_SAMPLE_COUNT = 3
MIN_SAMPLING_SECONDS = 0.2


def measure_peer_ms(call: Callable[[], object]) -> float:
    seconds: list[float] = []
    deadline = time.perf_counter() + MIN_SAMPLING_SECONDS
    while len(seconds) < MIN_SAMPLE_COUNT or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds) * 1e3  # The median leaves out the first call's page faults.


def measure_tuned_ms(operation: str, path: Path) -> float:
    command = [sys.argv[1], "bench", operation, str(path), "--method", "cpu/tuned", "--json", "-"]
    (result,) = json.loads(subprocess.check_output(command))["results"]
    return float(result["kernel_ms"])


def list_matrix_peers(matrix: Any) -> PeersByOperation:
    output = np.empty(matrix.shape[::-1], matrix.dtype)
    return {
        "transpose": {"NumPy": lambda: np.copyto(output, matrix.T), "OpenCV": lambda: cv2.transpose(matrix, output)},
        "sum": {"NumPy": matrix.sum, "OpenCV": lambda: cv2.sumElems(matrix)},
    }


def list_image_peers(image: Any) -> PeersByOperation:
    output = np.empty_like(image)
    return {
        "histogram": {
            "NumPy": lambda: [np.bincount(channel, minlength=256) for channel in image.reshape(-1, 3).T],
            "OpenCV": lambda: [cv2.calcHist([image], [channel], None, [256], [0, 256]) for channel in range(3)],
        },
        "blur": {"OpenCV": lambda: cv2.GaussianBlur(image, (5, 5), 0, output, borderType=cv2.BORDER_REPLICATE)},
    }


def generate_inputs(directory: Path) -> Iterator[tuple[str, Path, PeersByOperation]]:
    """Yields each input's size, its file, and the peers' calls on it."""
    generator = np.random.default_rng(1)
    for rows, columns in MATRIX_SIZES:
        matrix = generator.random((rows, columns), np.float32)
        np.save(directory / "matrix.npy", matrix)
        yield f"f32 {rows}x{columns}", directory / "matrix.npy", list_matrix_peers(matrix)
    for width, height in IMAGE_SIZES:
        image = generator.integers(0, 256, (height, width, 3), np.uint8)
        cv2.imwrite(str(directory / "image.bmp"), image)
        yield f"{width}x{height}", directory / "image.bmp", list_image_peers(image)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    rows: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as directory:
        for size, path, peers_by_operation in generate_inputs(Path(directory)):
            for operation, peers in peers_by_operation.items():
                our_ms = measure_tuned_ms(operation, path)
                peer_ms, peer = min((measure_peer_ms(call), name) for name, call in peers.items())
                row = f"| {operation} {size} | {peer} | {peer_ms:.3g} | {our_ms:.3g} | {peer_ms / our_ms:.2f}x |"
                rows.setdefault(operation, []).append(row)
    print("| Problem | Peer | Its ms | Our ms | Ratio |\n|---|---|--:|--:|--:|")
    for operation_rows in rows.values():
        print(*operation_rows, sep="\n")


if __name__ == "__main__":
    main()
