"""The Explain view, rendered, replayed and in the real window."""

import json
from pathlib import Path

from conftest import Program
from support.simulator import RACY_MATMUL, TILED_MATMUL, hide_simulator, requires_simulator
from support.window import Window

pytestmark = requires_simulator

TALK = """[[scene]]
problem = "matmul"
size = 16
view = "explain"
methods = ["gl/naive", "user/mine"]
duration = 2
"""


def read_frames(directory: Path) -> list[bytes]:
    return [path.read_bytes() for path in sorted(directory.glob("*.png"))]


def test_a_still_shows_the_least_efficient_request(gpuworth: Program, tmp_path: Path) -> None:
    # Both kernels begin with a coalesced load. The naive one's store is strided.
    problem = ("transpose", "--size", 64, "--method", "opencl/naive")
    gpuworth("render", *problem, "--view", "explain", "--window", "1280x720", "--out", "still.svg")
    assert ">32 sectors<" in (tmp_path / "still.svg").read_text()


def test_a_talk_replays_its_traces_without_oclgrind_and_refuses_damaged_ones(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "talk.toml").write_text(TALK)
    (tmp_path / "mine.cl").write_text(TILED_MATMUL)
    frames = ("--fps", 1, "--window", "640x360")
    gpuworth("render", "--scenes", "talk.toml", "--kernel", "mine.cl", *frames, "--out", "measured")
    text = (tmp_path / "measured/results.json").read_text()
    assert [trace["method"] for trace in json.loads(text)["traces"]] == ["opencl/naive", "user/mine"]
    assert "a_tile[y][x] =" in text and "get_local_id" not in text

    gpuworth("render", "--replay", "measured/results.json", *frames, "--out", "with")
    hide_simulator(gpuworth)
    gpuworth("render", "--replay", "measured/results.json", *frames, "--out", "without")
    first, second = read_frames(tmp_path / "without")
    assert first != second and [first, second] == read_frames(tmp_path / "with")

    for list_name, key, value in [
        ("steps", "site", 999),
        ("steps", "array", 999),
        ("steps", "offsets", [0]),
        ("steps", "offsets", [1 << 40] * 32),
        ("steps", "access_bytes", 1 << 40),
        ("steps", "kind", "jump"),
        ("steps", "group_ranges", [{"array": 0, "offset": 0, "size": 1 << 40}]),
        ("arrays", "row_bytes", 0),
        ("arrays", "byte_count", 1 << 40),
    ]:
        report = json.loads(text)
        report["traces"][0]["kernel"][list_name][0][key] = value
        (tmp_path / "damaged.json").write_text(json.dumps(report))
        assert "damaged: a trace has" in gpuworth.refusal("render", "--replay", "damaged.json", "--out", "x"), key
    for key, value in [("m", 0), ("n", 1 << 40), ("k", -1), ("batch", 0), ("type", "f16")]:
        report = json.loads(text)
        report["traces"][0][key] = value
        (tmp_path / "damaged.json").write_text(json.dumps(report))
        assert "damaged" in gpuworth.refusal("render", "--replay", "damaged.json", "--out", "x"), key


def test_keys_control_playback_and_a_save_is_traced_again(gpuworth: Program, display: str, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text(TILED_MATMUL)
    with Window(gpuworth, display, "--size", 32, "--kernel", "mine.cl", "--view", "explain") as window:
        window.expect("opencl/naive and user/mine, playing")
        window.press("Return")
        (tmp_path / "mine.cl").write_text(RACY_MATMUL)
        window.expect("opencl/naive and user/mine (wrong), step 1")
        window.press("period", "period", "period", "comma")
        window.expect("step 3")
        window.press("c", "1")
        window.expect("user/mine (wrong) and cpu/loop (no trace), step 1")
        window.quit()
