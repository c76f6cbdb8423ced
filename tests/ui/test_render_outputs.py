"""`render` replaces and deletes only what an earlier render wrote."""

import json
import resource
import shutil
import stat
import struct
import subprocess
from pathlib import Path

import pytest
from conftest import Program
from PIL import Image

REPORT = Path(__file__).parents[1] / "compatibility/format-1/results/matmul-4096.json"
REPLAY = ("render", "--replay", REPORT, "--window", "320x180")
HANGING_RENDER = ("render", "add", "--size", 1000, "--method", "faulty/hang", "--timeout", 500)


def read_directory(directory: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def install_ffmpeg_wrapper(gpuworth: Program, script: str) -> None:
    wrapper = gpuworth.folder / "bin/ffmpeg"
    wrapper.parent.mkdir()
    wrapper.write_text("#!/bin/sh\n" + script.format(ffmpeg=shutil.which("ffmpeg")))
    wrapper.chmod(0o755)
    gpuworth.environment["PATH"] = f"{wrapper.parent}:{gpuworth.environment['PATH']}"


@pytest.mark.parametrize("name", ["frame_00000.png", "frame_00001.png", "frame_00003.png", "results.json"])
def test_a_user_file_among_earlier_frames_is_kept(faulty: Program, tmp_path: Path, name: str) -> None:
    frames = tmp_path / "frames"
    faulty(*REPLAY, "--frames", 3, "--out", frames)
    if name == "results.json":
        faulty("run", "add", "--size", 9, "--json", frames / name)
    else:
        Image.new("RGB", (320, 180)).save(frames / name)
    before = read_directory(frames)
    for spelling in ("frames", "new/../frames"):
        assert name in faulty.refusal(*HANGING_RENDER, "--frames", 2, "--out", spelling)
    assert read_directory(frames) == before
    faulty(*REPLAY, "--frames", 2, "--out", frames, "--force")
    assert sorted(read_directory(frames)) == ["frame_00000.png", "frame_00001.png", "results.json"]


def test_other_files_modes_and_read_only_frames_are_kept(gpuworth: Program, tmp_path: Path) -> None:
    frames = tmp_path / "frames"
    gpuworth(*REPLAY, "--frames", 3, "--out", frames)
    user_files = {name: b"mine" for name in ("notes.txt", "frame_1.png", "frame_00099.png")}
    for name, content in user_files.items():
        (frames / name).write_bytes(content)
    (frames / "frame_00000.png").chmod(0o600)
    gpuworth(*REPLAY, "--frames", 2, "--out", frames)
    assert user_files.items() <= read_directory(frames).items() and not (frames / "frame_00002.png").exists()
    assert stat.S_IMODE((frames / "frame_00000.png").stat().st_mode) == 0o600
    Image.open(frames / "frame_00000.png").verify()
    (frames / "frame_00001.png").chmod(0o444)
    assert "read-only" in gpuworth.refusal(*REPLAY, "--frames", 1, "--out", frames, "--force")


def test_a_directory_from_before_the_markers_is_recognized(gpuworth: Program, tmp_path: Path) -> None:
    frames = tmp_path / "frames"
    gpuworth(*REPLAY, "--frames", 3, "--out", frames)
    for path in frames.glob("*.png"):
        png = path.read_bytes()
        length, chunk_type = struct.unpack_from(">I4s", png, 33)
        assert chunk_type == b"tEXt"
        path.write_bytes(png[:33] + png[33 + 12 + length :])
    (frames / "results.json").unlink()
    assert "frame_00000.png" in gpuworth.refusal(*REPLAY, "--frames", 1, "--out", frames)
    shutil.copyfile(REPORT, frames / "results.json")
    Image.new("RGB", (320, 180)).save(frames / "frame_00003.png")
    assert "frame_00003.png" in gpuworth.refusal(*REPLAY, "--frames", 1, "--out", frames)
    (frames / "frame_00003.png").unlink()
    gpuworth(*REPLAY, "--frames", 1, "--out", frames)
    assert sorted(read_directory(frames)) == ["frame_00000.png", "results.json"]


def test_inputs_are_kept_even_if_a_render_wrote_them(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth(*REPLAY, "--frames", 1, "--out", "frames")
    (tmp_path / "t.toml").write_text('[[scene]]\nproblem = "flip"\nfiles = "frames/frame_00000.png"\n')
    (tmp_path / "u.toml").write_text('[[scene]]\nproblem = "add"\nfiles = "frames/results.json"\n')
    (tmp_path / "t.mp4").symlink_to("t.toml")
    for arguments in (
        "flip frames/frame_00000.png --out frames",
        "--scenes t.toml --out frames",
        "--scenes t.toml --out t.mp4",
        "--scenes u.toml --json frames/results.json --out other",
        "--replay frames/results.json --out frames",
        "--replay frames/results.json --json frames/results.json --out other",
    ):
        assert "is the input" in gpuworth.refusal("render", *arguments.split())
    assert "two outputs" in gpuworth.refusal(*REPLAY, "--json", "frames/results.json", "--out", "frames")


def test_render_keeps_previews_of_user_files(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text("1,2\n3,4\n")
    gpuworth("render", "add", "a.csv", "--method", "cpu/loop", "--frames", 1, "--window", "320x180", "--out", "frames")
    assert len(json.loads((tmp_path / "frames/results.json").read_text())["previews"]) == 2


@pytest.mark.parametrize("name", ["talk.mp4", "talk.gif"])
def test_a_video_replaces_only_an_earlier_render(faulty: Program, tmp_path: Path, name: str) -> None:
    video = tmp_path / name
    faulty(*REPLAY, "--frames", 2, "--out", name)
    video.chmod(0o600)
    faulty(*REPLAY, "--frames", 3, "--out", name)
    assert stat.S_IMODE(video.stat().st_mode) == 0o600
    decoding = subprocess.run(["ffmpeg", "-v", "warning", "-i", video, "-f", "null", "-"], capture_output=True)
    assert (decoding.returncode, decoding.stderr) == (0, b"")

    edited = tmp_path / f"edited{video.suffix}"
    if video.suffix == ".gif":
        Image.open(video).save(edited)  # Pillow copies the comment.
    else:
        subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-c", "copy", edited], check=True)
    content = edited.read_bytes()
    assert "--force" in faulty.refusal(*HANGING_RENDER, "--out", edited)
    assert edited.read_bytes() == content
    faulty(*REPLAY, "--frames", 3, "--out", edited, "--force")
    assert edited.read_bytes() == video.read_bytes()


@pytest.mark.parametrize("name", ["talk.mp4", "talk.gif"])
def test_a_warning_from_ffmpeg_does_not_discard_the_video(gpuworth: Program, tmp_path: Path, name: str) -> None:
    install_ffmpeg_wrapper(gpuworth, 'echo "libva error: no driver" >&2; exec {ffmpeg} "$@"')
    gpuworth(*REPLAY, "--frames", 3, "--out", name)
    probe = ["ffprobe", "-v", "error", "-count_frames", "-show_entries", "stream=nb_read_frames", "-of", "csv=p=0"]
    assert subprocess.check_output([*probe, tmp_path / name]).strip() == b"3"


def test_a_write_error_fails_even_if_ffmpeg_exits_with_0(gpuworth: Program, tmp_path: Path) -> None:
    install_ffmpeg_wrapper(gpuworth, 'echo warning >&2; {ffmpeg} "$@"; echo "No space left on device" >&2')
    assert "No space left" in gpuworth(*REPLAY, "--frames", 1, "--out", "talk.mp4", code=1)[1]
    assert not (tmp_path / "talk.mp4").exists()


@pytest.mark.parametrize("name", ["talk.mp4", "talk.gif"])
def test_a_file_size_limit_keeps_the_earlier_video(gpuworth: Program, tmp_path: Path, name: str) -> None:
    gpuworth(*REPLAY, "--frames", 1, "--out", name)
    before = (tmp_path / name).read_bytes()
    limit = (2048, 2048)
    gpuworth(
        *REPLAY,
        "--frames",
        3,
        "--out",
        name,
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, limit),
    )
    assert read_directory(tmp_path) == {name: before}
