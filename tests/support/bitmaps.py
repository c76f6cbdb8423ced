"""Writes the forms of BMP that Pillow cannot."""

import struct

import numpy as np

WIDTH, HEIGHT = 5, 3
PALETTE = np.random.default_rng(6).integers(0, 256, (256, 3), np.uint8)


def bmp(pixels: bytes, bits: int, size: int, compression: int = 0, masks: tuple[int, ...] = (), up: int = 1) -> bytes:
    if size == 12:
        header = struct.pack("<IHHHH", size, WIDTH, HEIGHT, 1, bits)
    else:
        fields = struct.pack("<IiiHHI20x", size, WIDTH, up * HEIGHT, 1, bits, compression)
        header = fields[:size] + struct.pack(f"<{len(masks)}I", *masks)
    header = header.ljust(size, b"\0")
    if bits <= 8:
        header += b"".join(bytes(colour[::-1]) + b"\0" * (size != 12) for colour in PALETTE[: 2**bits])
    return struct.pack("<2sI4xI", b"BM", 0, 14 + len(header)) + header + pixels
