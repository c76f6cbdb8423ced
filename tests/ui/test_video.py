"""Talks as frames and as video."""

import json
import os
import platform
import subprocess
import tomllib
from pathlib import Path

import numpy as np
import pytest
from conftest import CHARTS_TALK, Program
from PIL import Image, ImageFilter

REFERENCES = Path(__file__).parent / "references"
TALK = """
[[scene]]
problem = "flip"
size = "3840x2160"
duration = 0.5

[[scene]]
problem = "matmul"
size = 2048
view = "sweep"
duration = 0.75
"""


def decoded(path: Path, width: int, height: int) -> np.ndarray:
    command = ["ffmpeg", "-v", "error", "-i", f"file:{path}", "-vsync", "0", "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    return np.frombuffer(subprocess.check_output(command), np.uint8).reshape(-1, height, width, 3).astype(int)


def render_talk(gpuworth: Program, out: str, *options: str, code: int = 0) -> str:
    (gpuworth.folder / "talk.toml").write_text(TALK)
    arguments = ("--scenes", "talk.toml", "--replay", "h100", "--fps", 20, "--window", "641x361")
    return gpuworth("render", *arguments, f"--out={out}", *options, code=code)[1]


def test_videos_have_the_frames_and_colours_of_the_folder(gpuworth: Program, tmp_path: Path) -> None:
    render_talk(gpuworth, "frames")
    frames = np.stack([np.asarray(Image.open(path)) for path in sorted(tmp_path.glob("frames/*.png"))]).astype(int)
    assert len(frames) == 25
    for name, width, height in (("-a: '100%d'.mp4", 642, 362), ("pipe:1.GIF", 641, 361)):
        render_talk(gpuworth, name)
        video = decoded(tmp_path / name, width, height)[:, :361, :641]
        assert video.shape == frames.shape
        assert np.abs(video - frames).mean() < 4
        amber = (frames == (0xEB, 0xA4, 0x17)).all(axis=3)
        assert np.abs(np.median(video[amber], axis=0) - (0xEB, 0xA4, 0x17)).max() < 7
    assert not list(tmp_path.glob(".gpuworth*"))


def test_a_talks_video_has_no_controls_like_its_still(gpuworth: Program, tmp_path: Path) -> None:
    render_talk(gpuworth, "frames", "--frames", "1")
    render_talk(gpuworth, "still.png", "--scene", "1")
    frame, still = (Image.open(tmp_path / name).convert("RGB") for name in ("frames/frame_00000.png", "still.png"))
    np.testing.assert_array_equal(np.asarray(frame), np.asarray(still))


def test_the_teaser_needs_only_the_stock_talks_measurements() -> None:
    def list_measurements(name: str) -> set[tuple[object, ...]]:
        scenes = tomllib.loads((Path(__file__).parents[2] / "assets/talks" / name).read_text())["scene"]
        return {
            (scene["problem"], scene["size"], scene.get("view") == "sweep", method)
            for scene in scenes
            if "problem" in scene
            for method in scene.get("methods", ["default"])
        }

    assert set() < list_measurements("teaser.toml") <= list_measurements("stock.toml")


@pytest.mark.parametrize(
    ("script", "cause"),
    [(None, "install ffmpeg"), ("echo No space left >&2; exit 1", "No space left"), ("exit 0", "ffmpeg failed")],
)
def test_a_missing_or_failing_ffmpeg_leaves_the_old_video(
    gpuworth: Program, tmp_path: Path, script: str | None, cause: str
) -> None:
    (tmp_path / "bin").mkdir()
    if script:
        (tmp_path / "bin/ffmpeg").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bin/ffmpeg").chmod(0o755)
    gpuworth.environment["PATH"] = str(tmp_path / "bin")
    (tmp_path / "talk.mp4").write_text("last year's")
    assert cause in render_talk(gpuworth, "talk.mp4", "--force", code=1)
    assert (tmp_path / "talk.mp4").read_text() == "last year's"
    assert not list(tmp_path.glob(".gpuworth*"))


def test_a_talk_is_checked_whole_before_anything_runs(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "t.toml").write_text(TALK + '[[scene]]\nproblem = "add"\nfiles = ["gone.csv"]\n')
    for command in ("render", "--scenes", "t.toml", "--out", "t.mp4"), ("present", "t.toml"):
        assert "t.toml:12: gone.csv: No such file" in gpuworth.refusal(*command)
        assert "t.toml:12: the recording has no race" in gpuworth.refusal(*command, "--replay", "h100")


@pytest.mark.parametrize("text", ["[[scene]", '[[scene]]\nproblem = "matmull"', TALK + "operations = 0"])
def test_a_faulty_talk_is_refused_by_line(gpuworth: Program, tmp_path: Path, text: str) -> None:
    (tmp_path / "t.toml").write_text(text)
    for command in ("render", "--scenes", "t.toml", "--out", "t.mp4"), ("present", "t.toml"):
        assert f"t.toml:{len(text.splitlines())}: " in gpuworth.refusal(*command)


def test_a_measured_talk_greys_out_what_cannot_run_and_replays_alone(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth.environment["OCL_ICD_VENDORS"] = str(tmp_path)
    scene = '[[scene]]\nproblem = "add"\nsize = 99\nmethods = ["cpu/loop", "opencl/tuned"]\nduration = 1\nview = "{}"\n'
    (tmp_path / "t.toml").write_text(scene.format("race") + scene.format("limits"))
    gpuworth("render", "--scenes", "t.toml", "--fps", 2, "--window", "640x360", "--out", "first")
    results = json.loads((tmp_path / "first/results.json").read_text())["results"]
    assert [(row["status"], "peak_gflop_per_s" in row) for row in results] == [("ok", True), ("unavailable", False)]
    (tmp_path / "t.toml").unlink()
    gpuworth("render", "--replay", "first/results.json", "--fps", 2, "--window", "640x360", "--out", "second")
    assert len(list(tmp_path.glob("second/*.png"))) == 4


@pytest.mark.parametrize(("theme", "window"), [("dark", "960x540"), ("light", "768x576")])
def test_replayed_frames_match_their_references(gpuworth: Program, tmp_path: Path, theme: str, window: str) -> None:
    """After a deliberate change, run this with GPUWORTH_NEW_REFERENCES=1, and look at the pictures."""
    # Each system has its own release of the fonts, whose letters differ in width.
    system = platform.freedesktop_os_release()
    folder = REFERENCES / f"{system['ID']}-{system.get('VERSION_ID')}"
    if not folder.exists():
        pytest.skip(f"there is no {folder}")
    gpuworth("render", *CHARTS_TALK, "--fps", 1, "--theme", theme, "--window", window, "--out", "frames")
    for view, second in {"race": 26, "live": 57, "explain": 63, "sweep": 92, "source": 69, "limits": 75}.items():
        frame = Image.open(tmp_path / f"frames/frame_{second:05}.png")
        path = folder / f"{view}-{theme}.png"
        if os.environ.get("GPUWORTH_NEW_REFERENCES"):
            frame.save(path, optimize=True)
        # Drivers differ in how they filter edges, which a blur forgives. A moved or changed word is not forgiven.
        ours, theirs = (np.asarray(one.filter(ImageFilter.GaussianBlur(1.5)), int) for one in (frame, Image.open(path)))
        assert (np.abs(ours - theirs).max(axis=2) > 24).mean() < 0.0005, view
