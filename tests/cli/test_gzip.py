"""Gzipped text tables and Matrix Market files."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import Program
from support.matrices import expect_values

COMPRESSED = gzip.compress(b"1.5,2\n3,4\n" * 100)


def test_reads_what_numpy_writes(gpuworth: Program, tmp_path: Path) -> None:
    values = np.random.default_rng(1).normal(size=(2000, 40))
    np.savetxt(tmp_path / "a.csv.gz", values, delimiter=",", header="made by savetxt")
    expect_values(gpuworth, tmp_path / "a.csv.gz", values)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_reads_matrix_market(gpuworth: Program, tmp_path: Path, is_sparse: bool) -> None:
    values = np.random.default_rng(2).integers(-2, 3, (150, 170)) / 8
    with gzip.open(tmp_path / "a.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, scipy.sparse.coo_matrix(values) if is_sparse else values)
    expect_values(gpuworth, tmp_path / "a.mtx.gz", values)


def test_reads_concatenated_members(gpuworth: Program, tmp_path: Path) -> None:
    """The text is long enough for the checkpoint interval to double, and members end inside lines."""
    values = np.random.default_rng(3).integers(0, 10**6, (700, 9))
    text = "".join(",".join(map(str, row)) + f"\n#{'x' * 100_000}\n" for row in values).encode()
    offsets = [0, 3, 3, 2**18, 2**20 + 1, len(text), len(text)]
    members = [gzip.compress(text[start:end], 1) for start, end in zip(offsets, offsets[1:], strict=False)]
    (tmp_path / "a").write_bytes(b"".join(members))
    expect_values(gpuworth, tmp_path / "a", values)


def test_rejects_every_truncation(gpuworth: Program, tmp_path: Path) -> None:
    for size in range(2, len(COMPRESSED), 3):
        (tmp_path / "a.csv.gz").write_bytes(COMPRESSED[:size])
        assert "a.csv.gz: the gzip stream is truncated" in gpuworth.refusal("run", "add", "a.csv.gz")


def serialize_npy() -> bytes:
    file = io.BytesIO()
    np.save(file, np.ones(2))
    return file.getvalue()


@pytest.mark.parametrize(
    "name,data,cause",
    [
        ("crc.gz", COMPRESSED[:-8] + bytes(4) + COMPRESSED[-4:], "corrupt: incorrect data check"),
        ("length.gz", COMPRESSED[:-4] + bytes(4), "corrupt: incorrect length check"),
        ("second.gz", COMPRESSED + COMPRESSED[:20], "truncated"),
        ("trailer.gz", COMPRESSED + b"5,6\n", "corrupt"),
        ("empty.gz", gzip.compress(b""), "is empty"),
        ("nested.gz", gzip.compress(COMPRESSED), "decompress it first"),
        ("a.npy.gz", gzip.compress(serialize_npy()), "decompress it first"),
        ("a.mtx.gz", gzip.compress(b"2 2 1\n1 1 5\n"), "begins like"),
        ("ragged.gz", gzip.compress(b"1,2\n" * 100_000 + b"3\n"), "line 100001"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_rejects_with_the_cause(gpuworth: Program, tmp_path: Path, name: str, data: bytes, cause: str) -> None:
    (tmp_path / name).write_bytes(data)
    assert cause in gpuworth.refusal("run", "add", name)
