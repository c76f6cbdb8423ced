"""What goes in comes out right, by NumPy's and Pillow's reading."""

import os
import resource
import struct
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from conftest import Program
from PIL import Image, ImageOps
from support.matrices import expect_values

RANDOM = np.random.default_rng(1)
CPU = ("--method", "cpu/tuned")


def noise_picture(mode: str) -> Image.Image:
    return Image.fromarray(RANDOM.integers(0, 256, (13, 21, 4), dtype=np.uint8)).convert(mode)


@pytest.mark.parametrize("out", ["out.png", "OUT.BMP", "out.npy"])
@pytest.mark.parametrize(
    "name,mode", [("a.bmp", "RGB"), ("a.bmp", "P"), ("a.bmp", "1"), ("a.png", "RGBA"), ("a.png", "L")]
)
def test_flips_pictures(gpuworth: Program, tmp_path: Path, name: str, mode: str, out: str) -> None:
    noise_picture("RGBA" if mode == "RGBA" else "RGB").convert(mode).save(tmp_path / name)
    gpuworth("run", "flip", name, *CPU, "--out", out)
    got = np.load(tmp_path / out) if out.endswith("npy") else np.asarray(Image.open(tmp_path / out))
    expected = Image.open(tmp_path / name).convert("RGBA" if mode == "RGBA" else "RGB")
    np.testing.assert_array_equal(got, np.asarray(expected)[::-1])


def test_keeps_a_transparent_colour(gpuworth: Program, tmp_path: Path) -> None:
    Image.new("RGB", (3, 2), (1, 2, 3)).save(tmp_path / "a.png", transparency=(1, 2, 3))
    gpuworth("run", "flip", "a.png", *CPU, "--out", "out.npy")
    assert np.load(tmp_path / "out.npy")[0, 0].tolist() == [1, 2, 3, 0]


@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_turns_a_picture_upright_first(gpuworth: Program, tmp_path: Path, orientation: int, name: str) -> None:
    exif = Image.Exif()
    exif[0x0112] = orientation
    noise_picture("RGB").save(tmp_path / name, exif=exif, subsampling=0)
    gpuworth("run", "flip", name, *CPU, "--out", "out.npy")
    expected = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / name)), dtype=int)[::-1]
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=3)


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["RGB", "L", "CMYK"])
def test_reads_a_jpeg_in_any_colours(gpuworth: Program, tmp_path: Path, mode: str, progressive: bool) -> None:
    noise_picture("RGB").convert(mode).save(tmp_path / "a.jpg", progressive=progressive)
    gpuworth("run", "flip", "a.jpg", *CPU, "--out", "out.npy")
    expected = np.asarray(Image.open(tmp_path / "a.jpg").convert("RGB"), dtype=int)[::-1]
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), expected, atol=3)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["?", "i1", ">i2", "<i4", "<i8", "u1", ">u4", "<u8", "<f2", "<f4", ">f4", ">f8"])
def test_reads_any_real_npy(gpuworth: Program, tmp_path: Path, dtype: str, order: str) -> None:
    values = np.asarray(RANDOM.integers(0, 100, (2, 3, 5)).astype(dtype), order=order)
    np.save(tmp_path / "a.npy", values)
    gpuworth("run", "add", "a.npy", "--type", "f32", *CPU, "--out", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), 2 * values.astype("f4"))


def test_reports_a_second_array_in_a_npy(gpuworth: Program, tmp_path: Path) -> None:
    with (tmp_path / "a.npy").open("wb") as file:
        for _ in range(2):
            np.save(file, np.ones(3, "f4"))
    assert "after the first array" in gpuworth("run", "add", "a.npy", *CPU)[1]


@pytest.mark.parametrize("op", ["add", "matmul"])
@pytest.mark.parametrize("a_batch,b_batch", [((), ()), ((3,), (3,)), ((3,), ()), ((), (3,))])
def test_wraps_and_broadcasts_as_numpy_does(
    gpuworth: Program, tmp_path: Path, op: str, a_batch: tuple[int, ...], b_batch: tuple[int, ...]
) -> None:
    a = RANDOM.integers(0, 2**32, (*a_batch, 5, 7), dtype=np.uint32)
    b = RANDOM.integers(0, 2**32, (*b_batch, *((5, 7) if op == "add" else (7, 2))), dtype=np.uint32)
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)
    gpuworth("run", op, "a.npy", "b.npy", *CPU, "--out", "out.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), a + b if op == "add" else a @ b)


@pytest.mark.parametrize("dtype", ["f4", "u4"])
def test_text_outputs_read_back_exactly(gpuworth: Program, tmp_path: Path, dtype: str) -> None:
    bits = RANDOM.integers(0, 2**32, (40, 60), np.uint32)
    bits[0, :4] = 0x15AE43FD, 0x7F800000, 0x7FC00000, 1  # The first is misread from its shortest text, via float64.
    values = bits.view(dtype)
    np.save(tmp_path / "a.npy", values)
    np.save(tmp_path / "zeros.npy", np.zeros_like(values))
    for out in ("c.csv", "c.mtx"):
        gpuworth("run", "add", "a.npy", "zeros.npy", *CPU, "--out", out)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "c.csv", dtype, delimiter=","), values)
    np.testing.assert_array_equal(scipy.io.mmread(tmp_path / "c.mtx").astype(dtype), values)
    for out in ("c.csv", "c.mtx"):
        expect_values(gpuworth, tmp_path / out, values, "--type", "f32" if dtype == "f4" else "u32")


@pytest.mark.parametrize("values", [[0.5, 0.1, np.nan], [1, 2**24 + 1, 2**30], [1, 2**60 + 1, 2**60]])
def test_reports_rounding(gpuworth: Program, tmp_path: Path, values: list[float]) -> None:
    np.save(tmp_path / "a.npy", [values])
    assert "rounded 1 of 3 values" in gpuworth("run", "add", "a.npy", *CPU)[1]


@pytest.mark.parametrize("value,to", [(-1, "u32"), (0.5, "u32"), (2**32, "u32"), (np.nan, "u32"), (1e39, "f32")])
def test_refuses_a_value_that_does_not_fit(gpuworth: Program, tmp_path: Path, value: float, to: str) -> None:
    np.save(tmp_path / "a.npy", [[1, 2], [3, value]])
    assert f"row 1, column 1 does not fit {to}" in gpuworth.refusal("run", "add", "a.npy", "--type", to)


@pytest.mark.parametrize("op", ["add", "matmul"])
def test_names_both_shapes_that_do_not_fit(gpuworth: Program, tmp_path: Path, op: str) -> None:
    np.save(tmp_path / "a.npy", np.ones((2, 3)))
    np.save(tmp_path / "b.npy", np.ones((4, 5)))
    message = gpuworth.refusal("run", op, "a.npy", "b.npy", "--out", "c.npy")
    assert "2x3" in message and "4x5" in message


@pytest.mark.parametrize("name", ["a.bmp", "a.png", "a.jpg", "a.npy"])
@pytest.mark.parametrize("share", [0, 0.01, 0.05, 0.5, 0.9])
def test_refuses_a_file_cut_short(gpuworth: Program, tmp_path: Path, name: str, share: float) -> None:
    path = tmp_path / name
    if name == "a.npy":
        np.save(path, np.ones((9, 9)))
    else:
        noise_picture("RGB").save(path)
    os.truncate(path, int(path.stat().st_size * share))
    assert name in gpuworth.refusal("run", "add" if name == "a.npy" else "flip", name, "--out", "out.npy")


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_must_reach_its_own_end(gpuworth: Program, tmp_path: Path, progressive: bool) -> None:
    path = tmp_path / "a.jpg"
    noise_picture("RGB").save(path, progressive=progressive, icc_profile=b"a thumbnail ends in \xff\xda\xff\xd9")
    whole = path.read_bytes()
    path.write_bytes(whole + b"what a phone appends")
    gpuworth("run", "flip", path, *CPU)
    end_marker, last_scan = b"\xff\xd9", whole.rindex(b"\xff\xda")
    for damaged in (whole[:-20], whole[:-20] + end_marker, whole[:last_scan] + end_marker):
        path.write_bytes(damaged)
        assert "cut short" in gpuworth.refusal("run", "flip", path)


@pytest.mark.parametrize("side", [20_000, 100_000])
def test_refuses_a_header_that_overstates(gpuworth: Program, tmp_path: Path, side: int) -> None:
    noise_picture("RGB").save(tmp_path / "a.bmp")
    data = bytearray((tmp_path / "a.bmp").read_bytes())
    struct.pack_into("<ii", data, 18, side, side)
    (tmp_path / "a.bmp").write_bytes(data)
    assert f"{side}x{side}" in gpuworth.refusal("run", "flip", "a.bmp")


def test_a_failed_write_leaves_the_old_file(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "out.npy").write_text("old")
    _, errors = gpuworth(
        *("run", "add", "--size", 100_000, *CPU, "--out", "out.npy"),
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
    )
    assert "cannot write" in errors
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
