"""The Live view, in the real window and in rendered frames."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image
from support.processes import wait_until
from support.window import Window

# At 960x540, no panel covers these rows and columns.
UNCOVERED = np.s_[200:500, 400:960]


def read_pixels(path: Path) -> np.ndarray:
    return np.asarray(Image.open(path).convert("RGB"))


def find_pan_offset(screen: np.ndarray, image: np.ndarray) -> int:
    """Returns the offset at which `screen` is exactly the flip of the panned `image`."""
    flipped = np.flipud(image)
    offsets = [x for x in range(960) if (np.roll(flipped[200], -x, axis=0)[400:] == screen[200, 400:]).all()]
    assert len(offsets) == 1
    np.testing.assert_array_equal(screen[UNCOVERED], np.roll(flipped, -offsets[0], axis=1)[UNCOVERED])
    return offsets[0]


@pytest.fixture
def noise(tmp_path: Path) -> np.ndarray:
    image = np.random.default_rng(1).integers(0, 256, (540, 960, 3), dtype=np.uint8)
    Image.fromarray(image).save(tmp_path / "noise.png")
    return image


def test_the_window_shows_each_methods_flip_of_the_panning_image(
    gpuworth: Program, display: str, tmp_path: Path, noise: np.ndarray
) -> None:
    offsets = set()
    with Window(gpuworth, display, "noise.png", "--view", "live", "--method", "cpu/memcpy") as window:
        for key, method in (("2", "cpu/memcpy"), ("9", "gl/tuned")):
            window.press(key)
            window.expect(f"live, {method}: ok")
            window.press("F12")
            wait_until(lambda: any(tmp_path.glob("gpuworth-*.png")), "the screenshot")
            (path,) = tmp_path.glob("gpuworth-*.png")
            offsets.add(find_pan_offset(read_pixels(path), noise))
            path.unlink()
        window.press("r")
        window.expect("flip 960x540 rgb8, gl/tuned: ok")
        window.quit()
    assert len(offsets) == 2


@pytest.mark.parametrize(("arguments", "is_live"), [((), True), (("--view", "race"), False), (("add",), False)])
def test_only_a_bare_command_opens_live(
    gpuworth: Program, display: str, arguments: tuple[str, ...], is_live: bool
) -> None:
    with Window(gpuworth, display, *arguments) as window:
        wait_until(lambda: "/" in window.title(), "a method")
        assert (", live, " in window.title()) == is_live
        window.quit()


@pytest.mark.parametrize("problem", ["brightness --method emulator/best", "drift", "matmul --size 40 --type u32"])
def test_live_stats_counts_the_results_of_any_operation(display: str, tmp_path: Path, problem: str) -> None:
    extended = Program("gpuworth-extended", tmp_path)
    extended.environment["DISPLAY"] = display
    output, _ = extended(*problem.split(), "--live-stats", 1, "--window", "320x180")
    match = re.search(r"([\d.]+) displayed results/s, ([\d.]+) frames/s", output)
    assert match and 0 < float(match[1]) <= float(match[2])


def test_live_stats_gives_no_rate_for_a_wrong_method(faulty: Program, display: str) -> None:
    assert "needs a display" in faulty.refusal("--live-stats", 1)
    assert "only for --view live" in faulty.refusal("--live-stats", 1, "--view", "race")
    faulty.environment["DISPLAY"] = display
    output, errors = faulty("add", "--size", 1000, "--method", "faulty/overrun", "--live-stats", 1, code=1)
    assert not output and "faulty/overrun: wrong" in errors


def test_a_replay_advances_at_the_recorded_rate(gpuworth: Program, tmp_path: Path, noise: np.ndarray) -> None:
    arguments = ("run", "flip", "noise.png", "--method", "cpu/memcpy", "--include-previews", "--json", "-")
    report = json.loads(gpuworth(*arguments)[0])
    look = ("--view", "live", "--window", "960x540", "--fps", 10, "--frames", 6, "--out", "frames")
    for round_trip_ms, expected_changes in ((240, [3, 5]), (1, [1, 2, 3, 4, 5])):
        report["results"][0]["round_trip_ms"] = round_trip_ms
        (tmp_path / "r.json").write_text(json.dumps(report))
        gpuworth("render", "--replay", "r.json", *look)
        offsets = [find_pan_offset(read_pixels(path), noise) for path in sorted(tmp_path.glob("frames/*.png"))]
        assert [index for index in range(1, 6) if offsets[index] != offsets[index - 1]] == expected_changes


def test_a_still_marks_three_seconds_of_results(gpuworth: Program, tmp_path: Path) -> None:
    report = json.loads(gpuworth("run", "flip", "--size", "8x8", "--method", "cpu/memcpy", "--json", "-")[0])
    rectangle_counts = []
    for round_trip_ms in (700, 70):
        report["results"][0]["round_trip_ms"] = round_trip_ms
        (tmp_path / "r.json").write_text(json.dumps(report))
        gpuworth("render", "--replay", "r.json", "--view", "live", "--window", "640x360", "--out", "still.svg")
        rectangle_counts.append((tmp_path / "still.svg").read_text().count("<rect"))
    assert rectangle_counts[1] - rectangle_counts[0] == 3000 // 70 - 3000 // 700


def test_a_number_key_leaves_a_method_that_hangs(faulty: Program, display: str) -> None:
    with Window(faulty, display, "add", "--size", 1000, "--method", "faulty/hang", "--view", "live") as window:
        window.expect("live, faulty/hang: working")
        window.press("1")
        window.expect("live, cpu/loop: ok")
        window.quit()
