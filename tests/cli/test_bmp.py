"""The forms of BMP that Pillow cannot write."""

from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.bitmaps import HEIGHT, PALETTE, WIDTH, bmp

RANDOM = np.random.default_rng(5)


def padded(rows: np.ndarray) -> bytes:
    return b"".join(row.tobytes().ljust(-(-row.nbytes // 4) * 4, b"\0") for row in rows)


def flipped(gpuworth: Program, folder: Path, data: bytes) -> np.ndarray:
    """A BMP stores its bottom row first, so this is in the file's order."""
    (folder / "a.bmp").write_bytes(data)
    gpuworth("run", "flip", "a.bmp", "--method", "cpu/tuned", "--out", "out.npy")
    return np.load(folder / "out.npy")


@pytest.mark.parametrize("bits,size,up", [(1, 12, 1), (2, 16, 1), (4, 64, 1), (8, 40, -1), (8, 108, 1), (4, 124, -1)])
def test_palettes(gpuworth: Program, tmp_path: Path, bits: int, size: int, up: int) -> None:
    indices = RANDOM.integers(0, 2**bits, (HEIGHT, WIDTH), np.uint8)
    rows = np.packbits(np.unpackbits(indices[..., None], 2)[..., -bits:].reshape(HEIGHT, -1), 1)
    got = flipped(gpuworth, tmp_path, bmp(padded(rows), bits, size, up=up))
    np.testing.assert_array_equal(got, PALETTE[indices][::up])


@pytest.mark.parametrize(
    "bits,size,compression,masks",
    [
        (16, 40, 0, (0x7C00, 0x3E0, 0x1F)),
        (16, 40, 3, (0xF800, 0x7E0, 0x1F)),
        (16, 124, 3, (0xF00, 0xF0, 0xF, 0xF000)),
        (32, 52, 3, (0xFF00, 0xFF0000, 0xFF000000)),
        (32, 56, 3, (0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000)),
        (32, 40, 6, (0xFF, 0xFF00, 0xFF0000, 0xFF000000)),
    ],
)
def test_masks(gpuworth: Program, tmp_path: Path, bits: int, size: int, compression: int, masks: tuple[int]) -> None:
    pixels = RANDOM.integers(0, 2**bits, (HEIGHT, WIDTH), f"u{bits // 8}")
    got = flipped(gpuworth, tmp_path, bmp(padded(pixels), bits, size, compression, masks))
    np.testing.assert_array_equal(got, np.dstack([np.rint((pixels & mask) / mask * 255) for mask in masks]))


@pytest.mark.parametrize("alpha", [0, 255])
def test_an_unused_fourth_byte_is_opaque(gpuworth: Program, tmp_path: Path, alpha: int) -> None:
    got = flipped(gpuworth, tmp_path, bmp(bytes([1, 2, 3, alpha]) * WIDTH * HEIGHT, 32, 40))
    assert got.tolist() == [[[3, 2, 1]] * WIDTH] * HEIGHT


@pytest.mark.parametrize(
    "bits,runs",
    [(8, "0207 0003 010203 00 0000  0002 0101  0409 0001"), (4, "0277 0003 1230 0000  0002 0101  0499 0001")],
)
def test_run_lengths(gpuworth: Program, tmp_path: Path, bits: int, runs: str) -> None:
    data = bmp(bytes.fromhex(runs), bits, 40, 1 if bits == 8 else 2)
    indices = np.array([[7, 7, 1, 2, 3], [0] * 5, [0, 9, 9, 9, 9]])
    np.testing.assert_array_equal(flipped(gpuworth, tmp_path, data), PALETTE[indices])
    (tmp_path / "a.bmp").write_bytes(data[:-4])
    assert "cut short" in gpuworth.refusal("run", "flip", "a.bmp")


@pytest.mark.parametrize(
    "data,cause",
    [
        (bmp(bytes(200), 64, 40), "64 bits"),
        (bmp(bytes(200), 24, 40, 4), "compression 4"),
        (bmp(bytes(200), 16, 40, 3, (0xF00F, 0xF0, 0xF00)), "masks"),
        (bmp(bytes([200, 1, 0, 1]), 8, 40, 1), "passes the end of its row"),
        (bmp(bytes(200), 24, 41), "header is damaged"),
    ],
    ids=range(5),
)
def test_refuses_with_the_cause(gpuworth: Program, tmp_path: Path, data: bytes, cause: str) -> None:
    (tmp_path / "a.bmp").write_bytes(data)
    assert cause in gpuworth.refusal("run", "flip", "a.bmp")
