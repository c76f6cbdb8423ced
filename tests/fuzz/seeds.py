"""Usage: seeds.py FOLDER. Starts a corpus afresh for each format, in FOLDER/npy, mtx, text, bmp, png and jpeg."""

import gzip
import io
import itertools
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parents[1]))
from support.bitmaps import bmp  # noqa: E402
from support.images import CHANNEL_COUNTS, PNG_FORMATS, encode_chunk, encode_exif, encode_jpeg, encode_png  # noqa: E402


def npy() -> Iterator[bytes]:
    for dtype, order, version in zip(
        ["?", ">i2", "<u4", "<i8", "<f2", ">f4", "<f8", "<u8"], "CF" * 4, [1, 2, 3, 1] * 2, strict=True
    ):
        file = io.BytesIO()
        np.lib.format.write_array(file, np.arange(12).reshape(2, 2, 3).astype(dtype, order), (version, 0))
        yield file.getvalue()


def mtx() -> Iterator[bytes]:
    for symmetry, count in [("general", 9), ("symmetric", 6), ("skew-symmetric", 3)]:
        banner = "%%MatrixMarket matrix {} " + symmetry + "\n% note\n"
        yield (banner.format("array real") + "3 3\n" + "1.5D0\n" * count).encode()
        yield (banner.format("coordinate integer") + "3 3 3\n2 1 5\n3 1 7\n2 1 1\n").encode()
        yield (banner.format("coordinate pattern") + "3 3 1\r\n3 2").encode()


def text() -> Iterator[bytes]:
    tables = [
        '\ufeffTitle\r\na,"b c"\r\n1,2,\r\n,,\r\n"3",+4e1 # note',
        ",0,1\nx,nan,-inf\ny,1.5-100,1e999",
        ",1,2\r,3,#N/A",
        '"1","2"\n"a",1.000,2.000\n"b",3.000,4.0',
        "# name: A\n# type: matrix\nNA,***\n####,#Н/Д\n1,234\n",
        'x,kind,y\n1,"a ""b"", c",2\n3,C#,4\n',
        "2020,2021\n1,(1.5),2\n2,< 3,4%\n",
    ]
    for table, separator in itertools.product(tables, ",\t "):
        yield table.replace(",", separator).encode()
    yield b"1,5;2\n3;4,250\n"
    yield gzip.compress(b"a,b\n1,2\n", mtime=0) + gzip.compress(b"3,4\n", mtime=0)


def bitmaps() -> Iterator[bytes]:
    pixels = bytes(range(60))
    yield from (bmp(pixels, bits, size) for bits, size in [(1, 12), (2, 16), (4, 64), (16, 40), (24, 108), (32, 124)])
    yield bmp(pixels, 16, 56, 3, (0xF00, 0xF0, 0xF, 0xF000), up=-1)
    yield from (
        bmp(bytes.fromhex("0207 0003 01020300 0000 0002 0101 0409 0001"), *form) for form in [(8, 40, 1), (4, 40, 2)]
    )


def generate_pngs() -> Iterator[bytes]:
    chunks = encode_chunk(b"PLTE", bytes(range(6))) + encode_chunk(b"eXIf", encode_exif(6))
    for (color_type, depth), interlaced in itertools.product(PNG_FORMATS, [False, True]):
        yield encode_png(np.ones((3, 5, CHANNEL_COUNTS[color_type])), color_type, depth, chunks, interlaced)


def generate_jpegs() -> Iterator[bytes]:
    pixels = np.arange(243, dtype="u1").reshape(9, 9, 3)
    for mode, progressive in itertools.product(["L", "RGB", "CMYK"], [False, True]):
        yield encode_jpeg(pixels, mode, progressive=progressive, optimize=True, exif=b"Exif\0\0" + encode_exif(6))


GENERATORS = {"npy": npy, "mtx": mtx, "text": text, "bmp": bitmaps, "png": generate_pngs, "jpeg": generate_jpegs}
for name, seeds in GENERATORS.items():
    folder = Path(sys.argv[1], name)
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for number, seed in enumerate(seeds()):
        (folder / str(number)).write_bytes(seed)
