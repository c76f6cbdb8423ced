"""Seeing a matrix file as the program reads it."""

from pathlib import Path

import numpy as np
from conftest import Program


def expect_values(gpuworth: Program, path: Path, expected: object, *options: str) -> str:
    """Adds zeros to the file, and returns the notices."""
    values = np.asarray(expected, "u4" if "u32" in options else "f4")
    np.save(gpuworth.folder / "zeros.npy", np.zeros_like(values))
    _, notices = gpuworth("run", "add", path, "zeros.npy", "--out", "out.npy", "--method", "cpu/tuned", *options)
    np.testing.assert_array_equal(np.load(gpuworth.folder / "out.npy"), values, strict=True)
    return notices


def saved(path: Path, text: str) -> Path:
    path.write_bytes(text.encode())
    return path
