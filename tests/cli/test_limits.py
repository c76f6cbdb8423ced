"""What is too large is refused in little memory, and what fits is held once."""

import gzip
import os
import struct
import subprocess
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image


def peak_of(gpuworth: Program, *arguments: object, code: int) -> tuple[float, str]:
    """The most megabytes that the program or a worker held, and its errors."""
    command = ["/usr/bin/time", "--quiet", "--format=%M", gpuworth.path, *map(str, arguments), "--method", "cpu/tuned"]
    done = subprocess.run(command, cwd=gpuworth.folder, env=gpuworth.environment, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return int(done.stderr.split()[-1]) * 1024 / 1e6, done.stderr


def npy_head(shape: str) -> bytes:
    text = f"{{'descr': '|u1', 'fortran_order': False, 'shape': {shape}, }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text


def png_head(side: int) -> bytes:
    chunk = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + struct.pack(">I", zlib.crc32(chunk)) + b"\1\0\0\0IDAT"


def bmp_head(side: int) -> bytes:
    return struct.pack("<2sI4xIIiiHH24x", b"BM", 0, 54, 40, side, side, 1, 24)


MTX = b"%%MatrixMarket matrix coordinate real general\n"
TOO_LARGE = {
    "numbers.npy": (npy_head("(65536, 32768)"), 2**32, "past the limit"),
    "wraps.npy": (npy_head("(4294967296, 4294967296, 1)"), 0, "past the limit"),
    "digits.npy": (npy_head("(99999999999999999999999,)"), 0, "damaged"),
    "product.npy": (npy_head("(60000, 30000)"), 2**31, "60000x30000"),
    "numbers.mtx": (MTX + b"50000 50000 1\n1 1 1\n", 0, "past the limit"),
    "wraps.mtx": (MTX + b"4294967296 4294967296 1\n1 1 1\n", 0, "past the limit"),
    "entries.mtx": (MTX + b"9 9 18446744073709551615\n1 1 1\n", 0, "cut short"),
    "bytes.csv": (b"1,2\n" * 1000, 2**37, "64 GiB"),
    "line.csv": (b"1,2\n" * 1000, 2**29, "256 MiB"),
    "pixels.bmp": (bmp_head(30_000), 2**32, "past the limit"),
    "wraps.bmp": (bmp_head(-(2**31)), 0, "past the limit"),
    "pixels.png": (png_head(30_000), 2**29, "1 GiB"),
    "bytes.png": (png_head(100), 2**32, "2 GiB"),
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_a_file_past_a_limit_is_refused_in_little_memory(gpuworth: Program, tmp_path: Path, name: str) -> None:
    head, size, cause = TOO_LARGE[name]
    (tmp_path / name).write_bytes(head)
    os.truncate(tmp_path / name, max(size, len(head)))  # A hole takes no space.
    peak, errors = peak_of(gpuworth, "run", "flip" if name[-3:] in ("bmp", "png") else "matmul", name, code=2)
    (tmp_path / name).unlink()
    assert cause in errors and peak < 100


@pytest.mark.parametrize("pattern", [b"0,0\n", b"0,0,", b"\n\n\n\n"])
def test_a_gzip_bomb_is_refused_in_little_memory(gpuworth: Program, tmp_path: Path, pattern: bytes) -> None:
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(pattern * 2**22) * 1024)  # Expands to 16 GiB.
    peak, errors = peak_of(gpuworth, "run", "add", "a.csv.gz", code=2)
    assert "past the limit of 100:1" in errors and peak < 100


def test_a_huge_table_is_refused_by_a_sample(gpuworth: Program, tmp_path: Path) -> None:
    """Only the sampled places hold rows, so to read anywhere else is to meet another fault."""
    rows, size = (b"1," * 50_000 + b"1\n") * 40, 2**33
    with (tmp_path / "a.csv").open("wb") as file:
        for quarter in range(4):
            file.seek(max(0, quarter * size // 4 - len(rows) // 2))
            file.write(rows)
        file.truncate(size)
    peak, errors = peak_of(gpuworth, "run", "add", "a.csv", code=2)
    (tmp_path / "a.csv").unlink()
    assert "by a sample" in errors and "past the limit" in errors and peak < 100


@pytest.mark.parametrize(
    "line",
    ["add --size 2147483648", "add --size 65536x65536", "flip --size 40000x40000", "matmul --size 50000x50000x1"],
)
def test_a_size_past_the_limit_is_refused_in_little_memory(gpuworth: Program, line: str) -> None:
    peak, errors = peak_of(gpuworth, "run", *line.split(), code=2)
    assert "past the limit" in errors and peak < 100


def test_a_picture_too_large_to_save_is_refused_before_it_is_flipped(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "a.bmp").write_bytes(bmp_head(24_000))
    os.truncate(tmp_path / "a.bmp", 2**31)
    peak, errors = peak_of(gpuworth, "run", "flip", "a.bmp", "--out", "a.png", code=2)
    assert ("1.5 GiB" in errors or "of memory" in errors) and peak < 100


SIDE = 4096
CONVERTED: dict[str, Callable[[Path], object]] = {
    "float64.npy": lambda path: np.save(path, np.ones((SIDE, SIDE))),
    "fortran.npy": lambda path: np.save(path, np.ones((SIDE, SIDE), ">f4", "F")),
    "sparse.mtx": lambda path: path.write_bytes(
        MTX + f"{SIDE} {SIDE} {SIDE}\n".encode() + "".join(f"{i + 1} 1 1\n" for i in range(SIDE)).encode()
    ),
    "picture.bmp": lambda path: Image.new("RGB", (SIDE, SIDE)).save(path),
}


@pytest.mark.parametrize("name", CONVERTED)
def test_a_converted_file_is_not_held_twice(gpuworth: Program, tmp_path: Path, name: str) -> None:
    CONVERTED[name](tmp_path / name)
    op = "flip" if name.endswith("bmp") else "add"
    generated, _ = peak_of(gpuworth, "run", op, "--size", f"{SIDE}x{SIDE}", code=0)
    peak, _ = peak_of(gpuworth, "run", op, name, code=0)
    (tmp_path / name).unlink()
    assert peak < generated + 25
