"""Speaking from the real window: talks, sweeps, live kernels, and what it saves."""

import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image
from support.processes import wait_until
from support.window import Window

TALK = """
[[scene]]
problem = "add"
size = 100
methods = ["cpu/loop", "cpu/tuned"]
guess = true

[[scene]]
problem = "flip"
size = "64x48"
view = "source"
select = "gl/naive"
methods = ["cpu/loop"]
"""


def test_a_clicker_steps_through_a_talk(gpuworth: Program, display: str, tmp_path: Path) -> None:
    (tmp_path / "talk.toml").write_text(TALK)
    with Window(gpuworth, display, "present", "talk.toml") as window:
        window.expect("scene 1, add 100 f32: hidden")
        window.press("Next")
        window.expect(": ok")
        assert "scene 1" in window.title()
        window.press("Next", "Next")
        window.expect("scene 2, flip 64x48 rgb8, source, gl/naive: ok")
        window.press("Prior")
        window.expect("scene 1, add 100 f32: hidden")
        window.quit()


def test_a_sweep_fills_in_and_can_be_left(gpuworth: Program, display: str) -> None:
    with Window(gpuworth, display, "add", "--size", 100, "--method", "cpu/loop") as window:
        window.press("F2")
        wait_until(lambda: window.title().endswith(("2 sizes", "3 sizes", "4 sizes", "complete")), "the sweep")
        window.press("F4")
        window.expect("add 100 f32, limits, cpu/loop: ok")
        window.press("F2")
        wait_until(lambda: "sweep" in window.title(), "the view")
        assert not window.title().endswith(" 0 sizes")
        window.quit()


@pytest.mark.parametrize(("backend", "name"), [("opencl", "mine.cl"), ("gl", "mine.comp")])
def test_a_kernel_is_tried_each_time_it_is_saved(
    gpuworth: Program, display: str, tmp_path: Path, backend: str, name: str
) -> None:
    gpuworth("new", "add", "--backend", backend, name)
    right = (tmp_path / name).read_text()

    def save_by_renaming(text: str) -> None:
        (tmp_path / "swap").write_text(text)
        (tmp_path / "swap").rename(tmp_path / name)

    (tmp_path / name).write_text("nonsense")
    with Window(gpuworth, display, "add", "--size", 1000, "--kernel", name, "--view", "source") as window:
        window.expect("user/mine: failed, but as saved it does not compile")
        (tmp_path / name).write_text(right.replace("a[i] + b[i]", "a[i] - b[i]"))
        window.expect("user/mine: wrong")
        save_by_renaming(right)
        window.expect("user/mine: ok")
        save_by_renaming(right.replace("b[i]", "oops"))
        window.expect("user/mine: ok, but as saved it does not compile")
        save_by_renaming('#include "operand.h"\n' + right.replace("b[i]", "OPERAND"))
        for operand, status in ("a[i]", "wrong"), ("b[i]", "ok"):
            (tmp_path / "operand.h").write_text(f"#define OPERAND {operand}")
            window.expect(f"user/mine: {status}")
        window.quit()


def test_keys_save_a_screenshot_a_recording_a_scene_and_the_theme(
    gpuworth: Program, display: str, tmp_path: Path
) -> None:
    with Window(gpuworth, display, "add", "--size", 100, "--method", "cpu/loop") as window:
        window.expect("cpu/loop: ok")
        assert not list(tmp_path.iterdir())
        window.press("F9", "i", "F3", "w", "F12", "F12")
        window.quit()
    shots = [np.asarray(Image.open(path)) for path in tmp_path.glob("gpuworth-*.png")]
    assert len(shots) == 2 and shots[0].shape == (540, 960, 3) and shots[0].mean() > 200
    (video,) = tmp_path.glob("gpuworth-*.mp4")
    probe = ["ffprobe", "-v", "error", "-show_entries", "stream=width,nb_frames", "-of", "json", video]
    (stream,) = json.loads(subprocess.check_output(probe))["streams"]
    assert stream["width"] == 960 and int(stream["nb_frames"]) > 10
    assert json.loads((tmp_path / "config/gpuworth/settings.json").read_text())["theme"] == "light"
    with Window(gpuworth, display, "present", "gpuworth-scenes.toml") as window:
        window.expect("scene 1, add 100 f32, source, cpu/loop: ok")
        window.quit()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"theme": 3', "damaged"),
        ('{"format": 2}', "newer"),
        ("[" * 60_000, "nesting depth"),
        (" " * 70_000, "file size"),
    ],
    ids=["damaged", "newer", "deep", "large"],
)
def test_bad_settings_are_named_and_kept(
    gpuworth: Program, display: str, tmp_path: Path, content: str, cause: str
) -> None:
    path = tmp_path / "config/gpuworth/settings.json"
    path.parent.mkdir(parents=True)
    path.write_text(content)
    with Window(gpuworth, display, "--replay", "h100") as window:
        window.press("i", "q")
        assert cause in window.process.communicate(timeout=60)[1]
    assert path.read_text() == content


def test_a_result_without_previews_opens_and_a_read_only_scene_file_stays(
    gpuworth: Program, display: str, tmp_path: Path
) -> None:
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    gpuworth("run", "add", "a.csv", "--method", "cpu/loop", "--json", "r.json")
    scenes = tmp_path / "gpuworth-scenes.toml"
    scenes.write_text(TALK)
    scenes.chmod(0o444)
    with Window(gpuworth, display, "--replay", "r.json") as window:
        window.expect("cpu/loop: ok")
        window.press("w", "F3", "F4", "F1")
        window.quit()
    assert scenes.read_text() == TALK


def test_ten_thousand_keys_leave_memory_and_files_flat(gpuworth: Program, display: str) -> None:
    keys = [*"famtprlxdkvcujhzi123456789", "Left", "Left", "Right", "Up", "Down", "Next", "Prior", "Escape", "F1", "F4"]
    keys += ["F6", "bracketleft", "bracketleft", "bracketright", "comma", "period", "plus", "minus", "question"]
    chance = random.Random(1)
    with Window(gpuworth, display, "add", "--size", 100) as window:
        proc = Path(f"/proc/{window.process.pid}")

        def footprint_after(count: int) -> tuple[int, int]:
            window.xdotool("key", "--delay", "2", *chance.choices(keys, k=count))
            window.xdotool("key", "--delay", "2", "Escape", "F1", "f", "a", "s")
            window.enter(str(count))
            window.press("1")
            window.wait_for_title(lambda title: f"add {count} " in title, "the window to catch up")
            descriptors = list((proc / "fd").iterdir())
            # The Live view's buffers are made when first needed: one being written, and up to three in snapshots.
            buffer_count = sum("gpuworth-frame" in os.path.realpath(path) for path in descriptors)
            assert buffer_count <= 4
            return int((proc / "statm").read_text().split()[1]) * 4096, len(descriptors) - buffer_count

        early_memory, early_files = footprint_after(3000)
        late_memory, late_files = footprint_after(7000)
        window.quit()
    assert late_memory < early_memory + 60e6
    assert late_files <= early_files + 4  # One for each worker that happens to be alive.
