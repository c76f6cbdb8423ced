"""Matrix Market files, with SciPy as the witness."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from conftest import Program
from support.matrices import expect_values, saved


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
@pytest.mark.parametrize("field", ["real", "integer"])
@pytest.mark.parametrize("sparse", [False, True])
def test_reads_what_scipy_writes(gpuworth: Program, tmp_path: Path, sparse: bool, field: str, symmetry: str) -> None:
    values = np.random.default_rng(4).integers(-2, 3, (150, 170 if symmetry == "general" else 150))
    if symmetry != "general":
        values = values + values.T * (1 if symmetry == "symmetric" else -1)
    values = values / 8 if field == "real" else values
    matrix = scipy.sparse.coo_matrix(values) if sparse else values
    scipy.io.mmwrite(tmp_path / "a.mtx", matrix, field=field, symmetry=symmetry)
    assert expect_values(gpuworth, tmp_path / "a.mtx", values) == ""


@pytest.mark.parametrize(
    "text,values,notice",
    [
        ("%%MatrixMarket matrix coordinate pattern symmetric\n2 2 2\n1 1\n1 2", [[1, 1], [1, 0]], ""),
        ("\ufeff %MatrixMarket MATRIX Array Real General\r\n\r\n% c\r\n 1\t2\r\n+.5D1 2.\r\n", [[5, 2]], ""),
        ("%%MatrixMarket matrix coordinate real general\n1 2 2\n1 2 1\n% c\n1 2 0.5\n", [[0, 1.5]], "added up"),
        ("%%MatrixMarket matrix coordinate real general\n1 2 1\n1 1 0.1\n", [[0.1, 0]], "rounded 1"),
        ("%%MatrixMarket matrix coordinate real general\n1 2 0\n", [[0, 0]], ""),
        ("%%MatrixMarket matrix array real skew-symmetric\n1 1", [[0]], ""),
        ("\n% c\n%%MatrixMarket matrix coordinate real general\n1 2 1\n1 2 3\n", [[0, 3]], ""),
    ],
)
def test_reads_free_forms(gpuworth: Program, tmp_path: Path, text: str, values: list[list[float]], notice: str) -> None:
    assert notice in expect_values(gpuworth, saved(tmp_path / "a.txt", text), values)


@pytest.mark.parametrize(
    "text,cause",
    [
        ("coordinate complex general\n1 1 1\n1 1 1 0\n", "complex"),
        ("coordinate real diagonal\n1 1 1\n1 1 1\n", '"diagonal" is not supported'),
        ("coordinate real\n1 1 1\n1 1 1\n", "begins like"),
        ("array pattern general\n1 1\n1\n", "pattern"),
        ("array real general\n% c\n", "cut short"),
        ("array real general\n2 2 4\n", "line 2: expected the counts of rows and columns"),
        ("array real general\n2 2\n1\n2\n3\n", "line 5: cut short"),
        ("array real general\n2 2\n1.000e+01\n2.000e+01\n3.000e+01\n4.000", "line 6, column 1: cut short"),
        ("coordinate real general\n2 2 4\n1 1 1.000\n1 2 2.000\n2 1 3.000\n2 2 4", "line 6, column 3: cut short"),
        ("array real general\n1 1\n1\n2\n", "too many"),
        ("array real general\n1 2\n1\nx\n", 'line 4, column 1: "x" is not a number'),
        ("array real general\n9000 9000\n1\n", "cut short"),
        ("array real general\n3 2\n1 10\n2 20\n3 30\n", "line 3: the line has 2 values"),
        ("array real symmetric\n2 2\n1\n2 3\n", "line 4: the line has 2 values"),
        ("array real symmetric\n1 2\n1\n", "square"),
        ("coordinate real general\n2 2 2\n1 1 1\n", "cut short"),
        ("coordinate real general\n2 2 2\n1 1 1\n2 2", "line 4: expected a row, a column and a value"),
        ("coordinate real general\n2 2 1\n0 1 1\n", '"0" is not a row from 1 to 2'),
        ("coordinate real general\n2 2 1\n1 3 1\n", '"3" is not a column from 1 to 2'),
        ("coordinate real general\n0 2 0\n", "empty"),
        ("coordinate real general\n1 1 2\n1 1 3e38\n1 1 3e38\n", "does not fit f32"),
        ("coordinate real symmetric\n2 2 2\n1 2 5\n2 1 5\n", "both triangles"),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 5\n", "diagonal"),
    ],
)
def test_refuses_with_the_cause(gpuworth: Program, tmp_path: Path, text: str, cause: str) -> None:
    saved(tmp_path / "a.mtx", "%%MatrixMarket matrix " + text)
    assert cause in gpuworth.refusal("run", "add", "a.mtx")


def test_a_file_with_no_banner_is_not_taken_for_a_table(gpuworth: Program, tmp_path: Path) -> None:
    assert "begins like" in gpuworth.refusal("run", "add", saved(tmp_path / "a.MTX", "2 2 1\n1 1 5\n"))
