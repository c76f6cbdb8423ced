"""Frames without a display."""

import json
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image

SMALL = ("--window", "960x540")


def frames_in(folder: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(folder.glob("frame_*.png"))]


def test_draws_the_source_of_a_users_kernel(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth("new", "add", "--backend", "gl", "mine.comp")
    look = ("--view", "source", "--frames", 1, *SMALL)
    gpuworth("render", "add", "--size", 9, "--kernel", "mine.comp", "--method", "user/mine", *look, "--out", "a")
    pane = np.asarray(Image.open(tmp_path / "a/frame_00000.png").convert("L"))[200:400, 60:600]
    assert (pane > 100).mean() > 0.005


def test_shows_the_input_and_its_flip(gpuworth: Program, tmp_path: Path) -> None:
    picture = np.zeros((90, 160, 3), np.uint8)
    picture[:45, :, 0] = picture[45:, :, 2] = 255
    Image.fromarray(picture).save(tmp_path / "100% ##red.png")
    gpuworth("render", "flip", "100% ##red.png", "--method", "cpu/memcpy", "--frames", 3, *SMALL, "--out", "a/b")
    names = sorted(path.name for path in (tmp_path / "a/b").iterdir())
    assert names == ["frame_00000.png", "frame_00001.png", "frame_00002.png", "results.json"]

    frame = np.asarray(Image.open(tmp_path / "a/b/frame_00002.png"))
    assert frame.shape == (540, 960, 3)
    letters = {(255, 0, 0): "R", (0, 0, 255): "B"}
    column = [letters[pixel] for pixel in map(tuple, frame[:, 150]) if pixel in letters]
    changes = [letter for index, letter in enumerate(column) if index == 0 or letter != column[index - 1]]
    assert changes == ["R", "B", "R"]


@pytest.mark.parametrize("problem", ["flip --size 64x48", "matmul --size 5x4x3 --batch 2 --type u32"])
def test_a_replay_is_the_same_bytes_every_time(gpuworth: Program, tmp_path: Path, problem: str) -> None:
    gpuworth("render", *problem.split(), "--method", "gl/tuned", "--frames", 1, *SMALL, "--out", "measured")
    gpuworth.environment["OCL_ICD_VENDORS"] = str(tmp_path)
    gpuworth("render", "--replay", "measured/results.json", "--frames", 9, *SMALL, "--out", "first")
    gpuworth("render", "--replay", "first/results.json", "--frames", 9, *SMALL, "--out", "second")
    first = frames_in(tmp_path / "first")
    assert len(set(first)) == 9
    assert first == frames_in(tmp_path / "second")
    assert (tmp_path / "second/results.json").read_text() == (tmp_path / "first/results.json").read_text()

    gpuworth("render", "--replay", "first/results.json", "--frames", 2, *SMALL, "--out", "second")
    assert frames_in(tmp_path / "second") == first[:2]


def test_refuses_a_damaged_or_newer_result_file(gpuworth: Program, tmp_path: Path) -> None:
    text, _ = gpuworth("run", "add", "--size", "3x3", "--method", "cpu/loop", "--json", "-")
    good = json.loads(text)
    cases = {
        "cut short": text[: len(text) // 2],
        "not a gpuworth result": "[1, 2]",
        "newer": json.dumps(good | {"format": 2}),
        "damaged": json.dumps(good | {"previews": []}),
        "wrong length": text.replace('"rows": 3', '"rows": 4'),
        "no results": json.dumps(good | {"results": []}),
    }
    for cause, content in cases.items():
        (tmp_path / "bad.json").write_text(content)
        assert cause in gpuworth.refusal("render", "--replay", "bad.json", "--out", "frames")
