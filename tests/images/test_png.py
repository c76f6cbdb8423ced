"""The PNG reader against Pillow."""

import io
import itertools
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from support.images import (
    CHANNEL_COUNTS,
    GRAY,
    GRAY_ALPHA,
    PALETTE,
    PNG_FORMATS,
    RGB,
    RGBA,
    assemble_png,
    assert_decoded,
    assert_rejected,
    encode_chunk,
    encode_exif,
    encode_png,
    encode_scanlines,
)

PIXELS = np.random.default_rng(1).integers(0, 256, (5, 7, 3), dtype="u1")
SCANLINES = encode_scanlines(PIXELS, 8)


def decode_with_pillow(file: bytes, mode: str) -> np.ndarray:
    image = Image.open(io.BytesIO(file))
    if image.mode.startswith("I"):
        # Pillow's conversion clips 16-bit gray, although it takes the high byte of other 16-bit formats.
        return np.asarray(Image.fromarray((np.asarray(image) >> 8).astype("u1")).convert(mode))
    return np.asarray(image.convert(mode))


def make_case(
    shape: tuple[int, int], color_type: int, depth: int, interlaced: bool, transparent: bool
) -> tuple[bytes, np.ndarray]:
    """Returns a PNG of random samples, with a tRNS chunk if `transparent`, and its expected pixels."""
    random = np.random.default_rng([*shape, color_type, depth])
    samples = random.integers(0, 2**depth, (*shape, CHANNEL_COUNTS[color_type]))
    samples[-1, -1] = samples[0, 0] ^ 1  # At 16 bits, it differs from the color key only in the discarded byte.
    chunks = encode_chunk(b"PLTE", random.bytes(3 * 2**depth)) if color_type == PALETTE else b""
    if transparent:
        color_key = samples[0, 0].astype(">u2").tobytes()
        chunks += encode_chunk(b"tRNS", random.bytes(2**depth - 1) if color_type == PALETTE else color_key)
    file = encode_png(samples, color_type, depth, chunks, interlaced)
    expected = decode_with_pillow(file, "RGBA" if transparent or color_type in (GRAY_ALPHA, RGBA) else "RGB").copy()
    if transparent and color_type != PALETTE and depth != 8:
        # Pillow compares the color key with samples that it has already scaled to 8 bits.
        expected[..., 3] = 255 * (samples != samples[0, 0]).any(axis=2)
    return file, expected


def wrap_stream(stream: bytes, chunk_size: int) -> bytes:
    """Returns a PNG with the header of PIXELS, and `stream` split into IDAT chunks."""
    chunks = (encode_chunk(b"IDAT", stream[start : start + chunk_size]) for start in range(0, len(stream), chunk_size))
    return assemble_png(PIXELS.shape, RGB, 8, b"".join(chunks))


def flip_bit(data: bytes, index: int) -> bytes:
    corrupted = bytearray(data)
    corrupted[index] ^= 1
    return bytes(corrupted)


@pytest.mark.parametrize("color_type,depth", PNG_FORMATS)
def test_decodes_every_format(tmp_path: Path, color_type: int, depth: int) -> None:
    shapes = [(1, 1), (1, 9), (9, 1), (2, 3), (5, 4), (37, 53)]
    transparency = [False] if color_type in (GRAY_ALPHA, RGBA) else [False, True]
    cases = [
        make_case(shape, color_type, depth, interlaced, transparent)
        for shape, interlaced, transparent in itertools.product(shapes, [False, True], transparency)
    ]
    assert_decoded(tmp_path, [file for file, _ in cases], [expected for _, expected in cases])


@pytest.mark.parametrize(
    "shape,color_type,depth", [((1024, 1024), GRAY, 16), ((1080, 1920), RGB, 16), ((1, 1_000_003), GRAY, 1)]
)
def test_decodes_large_images(tmp_path: Path, shape: tuple[int, int], color_type: int, depth: int) -> None:
    file, expected = make_case(shape, color_type, depth, interlaced=False, transparent=False)
    assert_decoded(tmp_path, [file], [expected])


def test_ignores_what_does_not_affect_pixels(tmp_path: Path) -> None:
    text = encode_chunk(b"tEXt", b"Comment\0tRNS IDAT eXIf")
    chunks = [text, flip_bit(text, -1), encode_chunk(b"prVt", b"1"), encode_chunk(b"gAMA", b"\0\1\0\0")]
    files = [encode_png(PIXELS, RGB, 8, chunk) for chunk in chunks]
    files += [files[0] + b"trailer", wrap_stream(zlib.compress(SCANLINES), 1)]
    files += [
        wrap_stream(zlib.compress(SCANLINES + b"surplus"), 999),
        wrap_stream(zlib.compress(SCANLINES) + b"\0", 999),
    ]
    assert_decoded(tmp_path, files, [PIXELS] * len(files))


def test_rejects_corruption_or_truncation_at_every_byte(tmp_path: Path) -> None:
    chunks = encode_chunk(b"PLTE", bytes(range(48))) + encode_chunk(b"tRNS", b"\1\2")
    file = encode_png(PIXELS[..., :1] % 16, PALETTE, 4, chunks + encode_chunk(b"eXIf", encode_exif(6)))
    assert_rejected(tmp_path, [flip_bit(file, index) for index in range(4, len(file) - 4)], "damaged")
    assert_rejected(tmp_path, [file[:length] for length in range(4, len(file))], "cut short")
    for chunk_type in (b"IHDR", b"PLTE", b"tRNS", b"eXIf", b"IDAT"):
        corrupted = flip_bit(file, file.index(chunk_type) + 4)
        assert_rejected(tmp_path, [corrupted], f"CRC mismatch in the {chunk_type.decode()} chunk")


@pytest.mark.parametrize("chunk_size", [1, 4, 999])
def test_rejects_a_bad_zlib_stream_in_valid_chunks(tmp_path: Path, chunk_size: int) -> None:
    stream = zlib.compress(SCANLINES, 0)
    streams = [flip_bit(stream, index) for index in range(7, len(stream))]  # Only the Adler-32 reveals these.
    streams += [stream[:length] for length in range(len(stream))]
    streams += [zlib.compress(SCANLINES[:-1]), zlib.compress(b"\5" + SCANLINES[1:])]
    streams += [flip_bit(zlib.compress(SCANLINES + bytes(5000)), -1)]
    assert_rejected(tmp_path, [wrap_stream(stream, chunk_size) for stream in streams], "damaged")


def test_rejects_invalid_structure(tmp_path: Path) -> None:
    image_data = encode_chunk(b"IDAT", zlib.compress(SCANLINES))
    files = [
        encode_png(PIXELS[..., :1], PALETTE, 8),
        encode_png(PIXELS, RGB, 8, encode_chunk(b"tRNS", b"\0")),
        encode_png(PIXELS, RGB, 8, encode_chunk(b"CRIT", b"")),
        assemble_png(PIXELS.shape, RGB, 8, image_data + encode_chunk(b"tRNS", bytes(6))),
        assemble_png(PIXELS.shape, RGB, 4, image_data),
        assemble_png((2000, 2000), RGB, 8, image_data),
    ]
    assert_rejected(tmp_path, files, "damaged")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_applies_orientation_before_or_after_the_image_data(tmp_path: Path, orientation: int) -> None:
    image_data = encode_chunk(b"IDAT", zlib.compress(SCANLINES))
    text = encode_chunk(b"tEXt", b"Comment\0edited")
    files = []
    for payload in (encode_exif(orientation), encode_exif(orientation, "<"), b"Exif\0\0" + encode_exif(orientation)):
        exif = encode_chunk(b"eXIf", payload)
        files += [
            assemble_png(PIXELS.shape, RGB, 8, chunks) for chunks in (text + exif + image_data, image_data + exif)
        ]
    expected = np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(files[0]))))
    assert expected.shape[0] == PIXELS.shape[orientation >= 5]
    assert_decoded(tmp_path, files, [expected] * len(files))
