"""A PNG encoder for the variants that Pillow cannot write, and a wrapper around the decode-image tool."""

import io
import os
import struct
import subprocess
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

GRAY, RGB, PALETTE, GRAY_ALPHA, RGBA = 0, 2, 3, 4, 6
CHANNEL_COUNTS = {GRAY: 1, RGB: 3, PALETTE: 1, GRAY_ALPHA: 2, RGBA: 4}
BIT_DEPTHS = {GRAY: (1, 2, 4, 8, 16), RGB: (8, 16), PALETTE: (1, 2, 4, 8), GRAY_ALPHA: (8, 16), RGBA: (8, 16)}
PNG_FORMATS = [(color_type, depth) for color_type, depths in BIT_DEPTHS.items() for depth in depths]
# First row, first column, row step and column step.
ADAM7_PASSES = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2), (1, 0, 2, 1)]


def encode_chunk(chunk_type: bytes, data: bytes) -> bytes:
    return struct.pack(">I", len(data)) + chunk_type + data + struct.pack(">I", zlib.crc32(chunk_type + data))


def filter_rows(samples: np.ndarray, depth: int) -> bytes:
    """Packs `samples` (rows, columns, channels) into scanlines that cycle through the five filter types."""
    row_count, _, channel_count = samples.shape
    if depth < 8:
        bits = np.unpackbits(samples.astype("u1"), axis=2)[..., -depth:]
        packed = np.packbits(bits.reshape(row_count, -1), axis=1)
    else:
        packed = samples.astype(f">u{depth // 8}", order="C").view("u1").reshape(row_count, -1)
    step = max(1, channel_count * depth // 8)
    padded = np.pad(packed.astype("i2"), ((1, 0), (step, 0)))
    left, above, diagonal = padded[1:, :-step], padded[:-1, step:], padded[:-1, :-step]
    neighbors = np.stack([left, above, diagonal])
    paeth = np.choose(abs(left + above - diagonal - neighbors).argmin(axis=0), neighbors)
    filter_types = np.arange(row_count)[:, None] % 5
    predicted = np.choose(filter_types, [0, left, above, (left + above) // 2, paeth])
    return np.hstack([filter_types, packed - predicted]).astype("u1").tobytes()


def encode_scanlines(samples: np.ndarray, depth: int, interlaced: bool = False) -> bytes:
    passes = [samples[y::dy, x::dx] for y, x, dy, dx in ADAM7_PASSES] if interlaced else [samples]
    return b"".join(filter_rows(pixels, depth) for pixels in passes if pixels.size)


def assemble_png(shape: Sequence[int], color_type: int, depth: int, chunks: bytes, interlaced: bool = False) -> bytes:
    """Puts `chunks` between the IHDR and IEND chunks of an image whose `shape` starts with rows and columns."""
    header = struct.pack(">IIBBBBB", shape[1], shape[0], depth, color_type, 0, 0, interlaced)
    return b"\x89PNG\r\n\x1a\n" + encode_chunk(b"IHDR", header) + chunks + encode_chunk(b"IEND", b"")


def encode_png(
    samples: np.ndarray, color_type: int, depth: int, chunks: bytes = b"", interlaced: bool = False
) -> bytes:
    """`chunks` go before the image data."""
    image_data = encode_chunk(b"IDAT", zlib.compress(encode_scanlines(samples, depth, interlaced), 1))
    return assemble_png(samples.shape, color_type, depth, chunks + image_data, interlaced)


def encode_exif(orientation: int, byte_order: str = ">") -> bytes:
    """Returns TIFF data with only the orientation tag."""
    magic = b"MM" if byte_order == ">" else b"II"
    return magic + struct.pack(byte_order + "HIHHHIHHI", 42, 8, 1, 0x0112, 3, 1, orientation, 0, 0)


def encode_jpeg(pixels: np.ndarray, mode: str = "RGB", **options: object) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, "JPEG", **options)
    return file.getvalue()


def decode_images(directory: Path, files: Sequence[bytes]) -> list[np.ndarray | str]:
    """Returns the pixels (rows, columns, channels) or the error message for each of `files`."""
    names = [f"image{index}" for index in range(len(files))]
    for name, contents in zip(names, files, strict=True):
        (directory / name).write_bytes(contents)
    tool = Path(os.environ.get("GPUWORTH_BUILD", Path(__file__).parents[2] / "build")).resolve() / "decode-image"
    output = io.BytesIO(subprocess.run([tool, *names], cwd=directory, stdout=subprocess.PIPE, check=True).stdout)
    results: list[np.ndarray | str] = []
    for name in names:
        line = output.readline().decode()
        if line.startswith("error: "):
            assert name in line
            results.append(line)
        else:
            shape = [int(length) for length in line.split()]
            results.append(np.frombuffer(output.read(int(np.prod(shape))), "u1").reshape(shape))
    return results


def assert_decoded(directory: Path, files: Sequence[bytes], expected_images: Sequence[np.ndarray]) -> None:
    for index, (actual, expected) in enumerate(zip(decode_images(directory, files), expected_images, strict=True)):
        assert not isinstance(actual, str), actual
        np.testing.assert_array_equal(actual, expected, f"file {index}")


def assert_rejected(directory: Path, files: Sequence[bytes], message: str) -> None:
    for index, result in enumerate(decode_images(directory, files)):
        assert isinstance(result, str), f"file {index} was accepted"
        assert message in result
