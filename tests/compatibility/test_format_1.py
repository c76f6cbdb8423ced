"""Files that the first release (commit e45da58) wrote or documented. Never regenerate those in `format-1`."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, Program
from PIL import Image
from support.window import Window

FIXTURES = Path(__file__).parent / "format-1"
FEW_FRAMES = ("--frames", 4, "--window", "640x360", "--out", "frames")


def list_fixtures(directory: str) -> list[str]:
    return sorted(path.name for path in (FIXTURES / directory).iterdir())


def read_report(path: Path) -> dict:
    report = json.loads(path.read_text())
    for result in report["results"]:
        del result["gb_per_s"], result["gflop_per_s"]  # Recomputed from times that were rounded.
    return report


def list_measurements(report: dict) -> list[tuple]:
    """What was measured, without the sweep's sizes, which depend on the machine's speed."""
    first_sweep_problem = min((sweep["first_problem"] for sweep in report.get("sweeps", [])), default=float("inf"))
    keys = ("op", "size", "type", "batch", "method")
    return [tuple(row[key] for key in keys) for row in report["results"] if row["problem"] < first_sweep_problem]


@pytest.mark.parametrize("name", list_fixtures("results"))
def test_a_result_file_replays_without_loss(gpuworth: Program, tmp_path: Path, name: str) -> None:
    stored = FIXTURES / "results" / name
    gpuworth("render", "--replay", stored, *FEW_FRAMES)
    assert read_report(tmp_path / "frames/results.json") == read_report(stored)


def test_a_scene_file_with_every_key_measures_the_same_problems(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth("render", "--scenes", FIXTURES / "scenes/every-key.toml", *FEW_FRAMES)
    actual, expected = read_report(tmp_path / "frames/results.json"), read_report(FIXTURES / "results/talk.json")
    assert list_measurements(actual) == list_measurements(expected)
    assert actual["talk"] == expected["talk"]
    assert len(actual["sweeps"]) == 1
    for actual_problem, expected_problem in zip(actual["problems"][:3], expected["problems"][:3], strict=True):
        assert actual_problem | {"notices": []} == expected_problem | {"notices": []}
    assert all(row["status"] == "ok" for row in actual["results"] if not row["method"].startswith("cuda/"))


def test_scenes_saved_by_the_window_open_and_accept_another(gpuworth: Program, display: str, tmp_path: Path) -> None:
    scenes = Path(shutil.copy(FIXTURES / "scenes/saved.toml", tmp_path / "gpuworth-scenes.toml"))
    shutil.copy(FIXTURES / "scenes/a.csv", tmp_path)
    with Window(gpuworth, display, "present", scenes) as window:
        window.expect("scene 1, matmul 2x2x2 f32, cpu/loop: ok")
        window.press("Next")
        window.expect("scene 2, flip 64x48 rgb8, source, cpu/loop: ok")
        window.press("w")
        window.quit()
    assert scenes.read_text().startswith((FIXTURES / "scenes/saved.toml").read_text())
    assert scenes.read_text().count("[[scene]]") == 3


def test_settings_apply_and_are_updated(gpuworth: Program, display: str, tmp_path: Path) -> None:
    (tmp_path / "config/gpuworth").mkdir(parents=True)
    settings = Path(shutil.copy(FIXTURES / "settings.json", tmp_path / "config/gpuworth"))
    with Window(gpuworth, display, "add", "--size", 100, "--method", "cpu/loop") as window:
        window.expect("cpu/loop: ok")
        window.press("plus", "F12")
        window.quit()
    (screenshot,) = tmp_path.glob("gpuworth-*.png")
    assert np.asarray(Image.open(screenshot)).mean() > 200
    assert json.loads(settings.read_text()) == {"format": 1, "theme": "light", "scale": 120}


@pytest.mark.parametrize("name", list_fixtures("kernels"))
def test_a_user_kernel_verifies(gpuworth: Program, name: str) -> None:
    operation = Path(name).stem
    devices = json.loads(gpuworth("list", "--json", "-")[0])["devices"]
    if name.endswith(".cu") and not any(device["id"].startswith("cuda") for device in devices):
        pytest.skip("no CUDA device")
    size = {"flip": "67x45", "add": "1001", "matmul": "33x17x9"}[operation]
    (result,) = gpuworth.results("run", "--size", size, "--kernel", FIXTURES / "kernels" / name)
    assert (result["op"], result["method"], result["status"]) == (operation, f"user/{operation}", "ok")


def test_the_library_example_builds_and_runs(tmp_path: Path) -> None:
    for arguments in (
        ("--install", BUILD, "--prefix", "prefix"),
        ("-S", FIXTURES / "library", "-B", "build", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={tmp_path}/prefix"),
        ("--build", "build"),
    ):
        subprocess.run(["cmake", *arguments], cwd=tmp_path, check=True)
    output = subprocess.check_output([tmp_path / "build/rgb565", "cpu"], text=True)
    assert output.endswith("16777216 of 16777216 colours are right\n0xB57FE3 becomes 0xB3FC\n")
