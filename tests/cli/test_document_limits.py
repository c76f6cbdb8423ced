"""Scene and result files past a limit are refused in little memory, and long real ones are not."""

import base64
import io
import json
import struct
import subprocess
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from conftest import Program
from PIL import Image

REAL_REPORT = Path(__file__).parents[2] / "assets/results/h100-talk.json"
SCENE = '[[scene]]\nproblem = "flip"\nsize = "320x240"\n'
RENDER = ("render", "--frames", 1, "--window", "640x360", "--out", "frames")


def assert_refused_in_little_memory(gpuworth: Program, cause: str, *arguments: object) -> None:
    command = ["/usr/bin/time", "--quiet", "--format=%M", gpuworth.path, *map(str, arguments)]
    done = subprocess.run(command, cwd=gpuworth.folder, env=gpuworth.environment, capture_output=True, text=True)
    assert done.returncode == 2 and cause in done.stderr, done.stderr[:1000]
    assert int(done.stderr.split()[-1]) * 1024 < 200e6
    assert len(done.stderr) < 100_000


def load_report() -> dict[str, Any]:
    return json.loads(REAL_REPORT.read_text())


def dump_report(**members: object) -> str:
    return json.dumps(load_report() | members)


def make_preview(side: int, declared_side: int, header_side: int | None = None) -> dict[str, Any]:
    png = io.BytesIO()
    Image.new("1", (side, side)).save(png, "PNG")
    if header_side:
        header = b"IHDR" + struct.pack(">IIBBBBB", header_side, header_side, 1, 0, 0, 0, 0)
        png.getbuffer()[12:33] = header + struct.pack(">I", zlib.crc32(header))
    fields = {"type": "rgb8", "source": [1, side, side], "rows": declared_side, "columns": declared_side}
    return fields | {"base64": base64.b64encode(png.getvalue()).decode()}


SCENE_FILES: dict[str, tuple[Callable[[], str], str]] = {
    "dotted key": (lambda: "a." * 70_000 + "a = 1", "depth of a dotted key"),
    "quoted dotted key": (lambda: '\'#\'."\\"".' * 70_000 + "a = 1", "depth of a dotted key"),
    "dotted header": (lambda: "x = '''a''''\n[" + "a." * 70_000 + "a]", "depth of a dotted key"),
    "many dotted keys": (lambda: "".join(f"k{index}.a=1\n" for index in range(70_000)), "count of keys and values"),
    "arrays": (lambda: "a = " + "[" * 200_000 + "]" * 200_000, "nesting depth"),
    "inline tables": (lambda: "a = " + "{a=" * 200_000, "nesting depth"),
    "keys": (lambda: SCENE + "".join(f"{index:x}=1\n" for index in range(120_000)), "count of keys and values"),
    "unknown keys": (lambda: SCENE + "".join(f"k{index}=1\n" for index in range(40_000)), "not listed"),
    "bytes": (lambda: "[" * 40_000_000, "file size"),
    "string": (lambda: SCENE + f'methods = "{"*a" * 100_000}"', "length of a string"),
    "list": (lambda: SCENE + "methods = [" + '"*",' * 257 + "]", "length of methods"),
    "scenes": (lambda: SCENE * 1001, "scene count"),
}
RESULT_FILES: dict[str, tuple[Callable[[], str], str]] = {
    "brackets": (lambda: "[" * 40_000_000, "nesting depth"),
    "arrays": (lambda: '{"format": ' + "[" * 200_000 + "]" * 200_000 + "}", "nesting depth"),
    "objects": (lambda: '{"a":' * 200_000, "nesting depth"),
    "keys": (lambda: json.dumps({f"k{index}": 1 for index in range(150_000)}), "key count"),
    "values": (lambda: "[" + "{}," * 13_000_000 + "0]", "value count"),
    "string": (lambda: '["' + "a" * 40_000_000 + '"]', "length of a string"),
    "whitespace": (lambda: "\n" * 40_000_000, "length of unquoted text"),
    "name": (lambda: dump_report(selected="a" * 20_000), "length of a name"),
    "problems": (lambda: dump_report(problems=[{}] * 2001), "problem count"),
    "results": (lambda: dump_report(results=[{}] * 20_001), "result count"),
    "results of a problem": (lambda: dump_report(results=[{"problem": 0}] * 4097), "count of a problem"),
    "sweep": (lambda: dump_report(sweeps=[{"problem_count": 257}]), "count of a sweep"),
    "overlapping sweeps": (lambda: dump_report(sweeps=load_report()["sweeps"] * 2), "no results of its own"),
    "previews": (lambda: dump_report(previews=[{}] * 4001), "preview count"),
    "preview side": (lambda: dump_report(previews=[make_preview(4096, 4096)]), "side of a preview"),
    "decoded previews": (lambda: dump_report(previews=[make_preview(2048, 2048)] * 33), "decoded size"),
    "understated preview": (lambda: dump_report(previews=[make_preview(12_000, 2)]), "not a PNG of 2x2"),
    "excess pixel data": (lambda: dump_report(previews=[make_preview(2000, 2, 2)]), "not a PNG of 2x2"),
    "talk": (lambda: dump_report(talk="a." * 70_000 + "a = 1"), "depth of a dotted key"),
}


@pytest.mark.parametrize("case", SCENE_FILES)
def test_a_scene_file_past_a_limit_is_refused(gpuworth: Program, tmp_path: Path, case: str) -> None:
    make_text, cause = SCENE_FILES[case]
    (tmp_path / "t.toml").write_text(make_text())
    assert_refused_in_little_memory(gpuworth, cause, "present", "t.toml")
    assert_refused_in_little_memory(gpuworth, cause, *RENDER, "--scenes", "t.toml")


@pytest.mark.parametrize("case", RESULT_FILES)
def test_a_result_file_past_a_limit_is_refused(gpuworth: Program, tmp_path: Path, case: str) -> None:
    make_text, cause = RESULT_FILES[case]
    (tmp_path / "r.json").write_text(make_text())
    assert_refused_in_little_memory(gpuworth, cause, "--replay", "r.json")
    assert_refused_in_little_memory(gpuworth, cause, *RENDER, "--replay", "r.json")


def test_a_result_file_past_the_size_limit_is_refused(gpuworth: Program, tmp_path: Path) -> None:
    with (tmp_path / "r.json").open("wb") as file:
        file.truncate(256 * 2**20 + 1)
    assert_refused_in_little_memory(gpuworth, "file size", "--replay", "r.json")


def test_the_most_rows_of_a_problem_open_with_full_timelines(gpuworth: Program, tmp_path: Path) -> None:
    report = load_report()
    race_check = {"status": "passed", "summary": "", "lines": [{"line": 1, "message": ""}] * 16}
    row = report["results"][0] | {"timeline_ms": [1] * 120, "race_check": race_check}
    rows = [row | {"method": f"user/{index}"} for index in range(4096)]
    (tmp_path / "r.json").write_text(dump_report(results=rows, sweeps=[], talk=""))
    assert "user/4095" in gpuworth("report", "r.json")[0]


def test_a_talk_of_1000_scenes_and_50_times_the_stock_results_opens(gpuworth: Program, tmp_path: Path) -> None:
    report = load_report()
    problem_count = len(report["problems"])
    report["problems"] *= 50
    report["results"] = [
        row | {"problem": row["problem"] + copy * problem_count} for copy in range(50) for row in report["results"]
    ]
    punctuation = "[{.,=" * 20
    report["talk"] = f"{SCENE}methods = ['cpu/loop']\nnote = '''{'.[' * 50}'''  # {punctuation}\n" * 1000
    (tmp_path / "r.json").write_text(json.dumps(report, indent=4))
    assert "a good talk of 1,000 scenes" in gpuworth.refusal("present", "--replay", "r.json")
