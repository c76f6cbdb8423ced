"""The JPEG reader against Pillow."""

import io
import struct
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageOps
from support.images import assert_decoded, assert_rejected, decode_images, encode_exif, encode_jpeg

RANDOM = np.random.default_rng(1)
PIXELS = RANDOM.integers(0, 256, (29, 43, 3), dtype="u1")
SOI, EOI, SOS = b"\xff\xd8", b"\xff\xd9", b"\xff\xda"
PHONE_TRAILER = b"\0\0\1\n\16\0\0\0Image_UTC_Data1500000000000SEFH" + bytes(24) + b"SEFT"

with_each_scan_mode = pytest.mark.parametrize("progressive", [False, True])


def decode_with_pillow(file: bytes) -> np.ndarray:
    return np.asarray(ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGB"))


def encode_segment(marker: int, payload: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, len(payload) + 2) + payload


def find_segment_offsets(file: bytes) -> list[int]:
    """Returns the offset of each segment after SOI, up to the first SOS."""
    offsets = [2]
    while not file.startswith(SOS, offsets[-1]):
        offsets.append(offsets[-1] + 2 + struct.unpack_from(">H", file, offsets[-1] + 2)[0])
    return offsets


@pytest.mark.parametrize("orientation", range(1, 9))
def test_applies_orientation_at_any_segment_position(tmp_path: Path, orientation: int) -> None:
    file = encode_jpeg(PIXELS)
    exif = encode_segment(0xE1, b"Exif\0\0" + encode_exif(orientation, "<>"[orientation % 2]))
    prefixes = [
        b"",
        b"\xff\0",
        encode_segment(0xFE, b"edited"),
        encode_segment(0xE1, b""),
        encode_segment(0xE1, b"http://ns.adobe.com/xap/1.0/\0<x/>"),
        encode_segment(0xE2, b"ICC_PROFILE\0\1\1" + bytes(65_000)),
        encode_segment(0xED, SOI + encode_segment(0xE1, b"Exif\0\0" + encode_exif(9 - orientation)) + EOI),
    ]
    files = [file[:at] + prefix + exif + file[at:] for at in find_segment_offsets(file) for prefix in prefixes]
    files.append(SOI + encode_segment(0xFE, bytes(65_000)) * 70 + exif + file[2:])
    expected = decode_with_pillow(files[0])
    assert expected.shape[0] == PIXELS.shape[orientation >= 5]
    assert_decoded(tmp_path, files, [expected] * len(files))


@with_each_scan_mode
def test_skips_stray_bytes_between_segments(tmp_path: Path, progressive: bool) -> None:
    file = encode_jpeg(PIXELS, progressive=progressive)
    offsets = [*find_segment_offsets(file), file.rindex(SOS), len(file) - 2]
    strays = [b"\xff\0", b"\0", b"\xff\xff\xff", b"stray\xff\0bytes"]
    files = [file[:offset] + stray + file[offset:] for offset in offsets for stray in strays]
    assert_decoded(tmp_path, files, [decode_with_pillow(file)] * len(files))


@with_each_scan_mode
@pytest.mark.parametrize("mode", ["RGB", "L"])
def test_ignores_a_trailer_with_or_without_eoi(tmp_path: Path, progressive: bool, mode: str) -> None:
    trailers = [b"", b"\xff", b"\0", PHONE_TRAILER, bytes(5000), RANDOM.bytes(5000), encode_jpeg(PIXELS[:8, :8])]
    photo = np.asarray(Image.fromarray(PIXELS).resize((1600, 1200), Image.Resampling.BICUBIC))
    for pixels in (PIXELS, photo, np.zeros((200, 300, 3), "u1")):
        file = encode_jpeg(pixels, mode, progressive=progressive)
        files = [body + trailer for body in (file, file[:-2]) for trailer in trailers]
        assert_decoded(tmp_path, files, [decode_with_pillow(file)] * len(files))


@with_each_scan_mode
def test_rejects_truncation_at_every_byte(tmp_path: Path, progressive: bool) -> None:
    file = encode_jpeg(PIXELS[:17, :17], progressive=progressive, exif=b"Exif\0\0" + encode_exif(1))
    assert_rejected(tmp_path, [file[:length] for length in range(2, len(file) - 2)], "cut short")
    scan_lengths = range(file.index(SOS) + 14, len(file) - 3)
    assert_rejected(tmp_path, [file[:length] + EOI for length in scan_lengths], "cut short")


@with_each_scan_mode
@pytest.mark.parametrize("trailer", [bytes(5000), PHONE_TRAILER, b"text " * 999], ids=["zeros", "phone", "text"])
def test_rejects_truncation_before_a_trailer(tmp_path: Path, progressive: bool, trailer: bytes) -> None:
    file = encode_jpeg(PIXELS, progressive=progressive, quality=95)
    # A few bytes of any trailer can complete the last blocks, which no decoder can detect.
    assert_rejected(tmp_path, [file[:length] + trailer for length in range(2, len(file) - 300, 7)], "cut short")


def test_rejects_unsupported_variants_and_sizes(tmp_path: Path) -> None:
    file = encode_jpeg(PIXELS)
    frame = file.index(b"\xff\xc0")
    patches = {
        "arithmetic coding": (1, b"\xc9"),
        "precision 12": (4, b"\x0c"),
        "past the limit": (5, struct.pack(">HH", 60_000, 60_000)),
        "cannot hold": (5, struct.pack(">HH", 6000, 6000)),
    }
    files = [file[: frame + offset] + data + file[frame + offset + len(data) :] for offset, data in patches.values()]
    for message, result in zip(patches, decode_images(tmp_path, files), strict=True):
        assert isinstance(result, str) and message in result
