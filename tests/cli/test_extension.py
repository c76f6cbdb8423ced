"""Operations and a backend that tests/extension defines work in every front end, with no edit to the product."""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image

ROOT = Path(__file__).parents[2]
DRIFT_KERNELS = {
    "cl": """// gpuworth: drift, group 64
        kernel void drift(global const T* x, global const T* v, global T* next_x, global T* next_v,
                          uint particle_count, float time_step) {
          uint i = get_global_id(0);
          if (i < particle_count) { next_x[i] = x[i] + time_step * v[i]; next_v[i] = time_step * v[i]; }
        }""",
    "comp": """// gpuworth: drift, group 64
        layout(std430, binding = 0) buffer X { T x[]; }; layout(std430, binding = 1) buffer V { T v[]; };
        layout(std430, binding = 2) buffer NextX { T next_x[]; };
        layout(std430, binding = 3) buffer NextV { T next_v[]; };
        void main() {
          uint i = thread_index();
          if (i < particle_count) { next_x[i] = x[i] + time_step * v[i]; next_v[i] = time_step * v[i]; }
        }""",
}


@pytest.fixture
def extended(tmp_path: Path) -> Program:
    return Program("gpuworth-extended", tmp_path)


def test_list_and_help_show_them(extended: Program) -> None:
    listing = json.loads(extended("list", "--json", "-")[0])
    methods = {(row["op"], row["method"]): row["types"] for row in listing["methods"]}
    assert methods["brightness", "emulator/best"] == ["rgb8", "rgba8"] and methods["drift", "cpu/loop"] == ["f32"]
    assert "emulator:0" in [device["id"] for device in listing["devices"]]
    assert "nbody, brightness or drift" in " ".join(extended("run", "--help")[0].split())


@pytest.mark.parametrize(
    "arguments",
    [("--method", "emulator/best")]
    + [("--method", "opencl/atomic", "--transfer", mode) for mode in ("pageable", "staged", "mapped", "pipelined")],
)
def test_run_reads_an_image_and_saves_counts(extended: Program, tmp_path: Path, arguments: tuple[str, ...]) -> None:
    pixels = np.random.default_rng(1).integers(0, 256, (301, 403, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "image.png")
    extended("run", "brightness", "image.png", *arguments, "--out", "counts.npy")
    expected = np.bincount(pixels.ravel(), minlength=256).astype(np.uint32)[np.newaxis]
    np.testing.assert_array_equal(np.load(tmp_path / "counts.npy"), expected, strict=True)


def test_bench_ranks_the_correct_methods_and_gives_a_verdict(extended: Program, tmp_path: Path) -> None:
    arguments = ("bench", "brightness", "--method", "cpu/loop", "--method", "emulator/*", "--json", "r.json")
    output, errors = extended(*arguments, code=1)
    statuses = {row["method"]: row["status"] for row in json.loads((tmp_path / "r.json").read_text())["results"]}
    assert statuses == {"cpu/loop": "ok", "emulator/best": "ok", "emulator/short": "wrong"}
    assert "emulator/best against cpu/loop" in output and "expected" in errors


def test_doctor_reports_a_shared_library_once(extended: Program) -> None:
    assert re.findall(r"(emulator/\w+) +its library loads", extended("doctor")[0]) == ["emulator/best"]


def test_sweep_finds_the_tuned_methods_by_their_role(extended: Program) -> None:
    report = json.loads(extended("sweep", "brightness", "--json", "-")[0])
    assert {row["method"] for row in report["results"]} == {"cpu/tuned", "emulator/best"}
    assert len(report["problems"]) >= 5 and "histogram" in report["verdict"]


def test_render_draws_them_and_replay_draws_the_same(extended: Program, tmp_path: Path) -> None:
    scenes = [f'[[scene]]\nproblem = "brightness"\nview = "{view}"' for view in ("race", "source", "limits")]
    scenes.append('[[scene]]\nproblem = "drift"')
    (tmp_path / "talk.toml").write_text("".join(f"{scene}\nduration = 1\n" for scene in scenes))
    options = ("--fps", 1, "--window", "1920x1080")
    extended("render", "--scenes", "talk.toml", *options, "--out", "measured")
    extended("render", "--replay", "measured/results.json", *options, "--out", "replayed")
    for directory in ("measured", "replayed"):
        assert len(list((tmp_path / directory).glob("*.png"))) == len(scenes)
    measured, replayed = (
        np.asarray(Image.open(tmp_path / directory / "frame_00000.png").convert("RGB"))
        for directory in ("measured", "replayed")
    )
    assert (measured == (255, 0, 255)).all(axis=2).sum() > 1000, "the backend's bar has its colour"
    # Below the operands and the bars, the status line differs by its Replay badge.
    assert np.mean(measured[:700] != replayed[:700]) < 0.001


@pytest.mark.parametrize("extension", DRIFT_KERNELS)
def test_a_users_kernel_gets_every_array_and_scalar(extended: Program, tmp_path: Path, extension: str) -> None:
    positions, velocities = np.random.default_rng(2).standard_normal((2, 1, 1001), dtype=np.float32)
    np.save(tmp_path / "x.npy", positions)
    np.save(tmp_path / "v.npy", velocities)
    kernel = tmp_path / f"mine.{extension}"
    kernel.write_text(DRIFT_KERNELS[extension])
    arguments = ("run", "drift", "x.npy", "v.npy", "--kernel", kernel)
    extended(*arguments, "--out", "next.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "next.npy"), positions + np.float32(0.5) * velocities, strict=True)

    kernel.write_text(DRIFT_KERNELS[extension].replace("next_v[i] = time_step * v[i];", "next_v[i] = v[i];"))
    assert "a velocity is wrong" in extended(*arguments, code=1)[1]
    kernel.write_text(DRIFT_KERNELS[extension].replace("next_v[i] =", "next_v[i + 8u] = next_v[i] ="))
    assert "wrote outside its output" in extended(*arguments, code=1)[1]


@pytest.mark.parametrize(
    ("source", "header", "is_allowed"),
    [
        ("app/ui/a.h", "core/base/b.h", True),
        ("core/base/a.cpp", "core/io/b.h", False),
        ("backends/gl/a.cpp", "backends/cpu/b.h", False),
        ("core/unlisted/a.cpp", "core/base/b.h", False),
    ],
)
def test_the_layer_check_allows_only_lower_layers(tmp_path: Path, source: str, header: str, is_allowed: bool) -> None:
    (tmp_path / "cmake").symlink_to(ROOT / "cmake")
    (tmp_path / source).parent.mkdir(parents=True)
    (tmp_path / source).write_text(f'#include "{header}"\n')
    check = subprocess.run([sys.executable, ROOT / "scripts/check_layers.py", tmp_path], capture_output=True, text=True)
    assert (check.returncode == 0, source in check.stderr) == (is_allowed, not is_allowed)
