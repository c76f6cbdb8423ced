"""Files from other programs. They live outside the project, so this can be skipped.

images/good     each gives NAME.expected.png
images/unusual  each gives any NAME.expected*.png, or is refused
matrices        each gives NAME.expected.npy
refuse          each is refused
"""

import io
import os
import textwrap
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from conftest import Program
from PIL import Image
from support.matrices import expect_values

CORPUS = Path(os.environ.get("GPUWORTH_CORPUS", Path(__file__).resolve().parents[3] / "shared/corpus")).resolve()
CPU = ("--method", "cpu/tuned", "--out", "out.npy")

pytestmark = pytest.mark.skipif(not CORPUS.is_dir(), reason="no corpus: name one with GPUWORTH_CORPUS")


def each_file(folder: str) -> pytest.MarkDecorator:
    paths = sorted(path for path in (CORPUS / folder).glob("*") if ".expected" not in path.name)
    return pytest.mark.parametrize("path", paths, ids=lambda path: path.name)


def shows(flipped: np.ndarray, expected_file: Path, tolerance: int) -> bool:
    got = np.asarray(Image.fromarray(flipped[::-1]).convert("RGBA"), int)
    expected = np.asarray(Image.open(expected_file).convert("RGBA"), int)
    if got.shape != expected.shape:
        return False
    difference = abs(got - expected)
    difference[expected[..., 3] == 0, :3] = 0
    return difference.max() <= tolerance


def expect_picture(path: Path, out: Path) -> None:
    tolerance = 3 if "jp" in path.name else 1
    assert any(shows(np.load(out), file, tolerance) for file in path.parent.glob(f"{path.stem}.expected*.png"))


@each_file("images/good")
def test_good_pictures(gpuworth: Program, tmp_path: Path, path: Path) -> None:
    gpuworth("run", "flip", path, *CPU)
    expect_picture(path, tmp_path / "out.npy")


@each_file("images/unusual")
def test_unusual_pictures_are_right_or_refused(gpuworth: Program, tmp_path: Path, path: Path) -> None:
    process = gpuworth.start("run", "flip", path, *CPU)
    _, errors = process.communicate()
    if process.returncode == 0:
        expect_picture(path, tmp_path / "out.npy")
    else:
        assert process.returncode == 2 and "not supported" in errors


@each_file("matrices")
def test_matrices(gpuworth: Program, path: Path) -> None:
    expected = np.load(path.with_suffix(".expected.npy"))
    if path.name == "fmm_permissive_lines_indented.mtx":
        # The file declares 1x1, and the values beside it are a 3x3 identity. SciPy settles it.
        expected = scipy.io.mmread(io.StringIO(textwrap.dedent(path.read_text()))).toarray()
    expect_values(gpuworth, path, np.atleast_2d(expected))


@each_file("refuse")
def test_refusals(gpuworth: Program, path: Path) -> None:
    assert path.name in gpuworth.refusal("run", "flip" if path.suffix in (".bmp", ".png", ".jpg") else "add", path)
