"""Results hold no values, pixels or cell text of the user's files, unless they are asked for."""

import base64
import json
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image

TABLE = "confidential,salary\n731257,918273\n645231,577913\n"
SECRETS = ["confidential", "salary", "731257", "918273", "645231", "577913", "1462514", "1155826"]


def assert_has_no_user_data(text: str) -> None:
    report = json.loads(text)
    assert report["previews"] == [] and all(problem["notices"] == [] for problem in report["problems"])
    assert [secret for secret in SECRETS if secret in text] == []


@pytest.mark.parametrize("command", ["run", "bench", "sweep"])
def test_results_of_a_table_have_no_values_and_still_replay(gpuworth: Program, tmp_path: Path, command: str) -> None:
    (tmp_path / "a.csv").write_text(TABLE)
    gpuworth(command, "add", "a.csv", "--method", "cpu/loop", "--json", "r.json")
    assert_has_no_user_data((tmp_path / "r.json").read_text())
    (tmp_path / "a.csv").unlink()
    (tmp_path / "t.toml").write_text('[[scene]]\nproblem = "add"\nfiles = "a.csv"\nmethods = "cpu/loop"\n')
    for scenes in ((), ("--scenes", "t.toml")):
        gpuworth("render", "--replay", "r.json", *scenes, "--frames", 1, "--window", "640x360", "--out", "frames")
    assert "a good talk of 1 scene" in gpuworth.refusal("present", "t.toml", "--replay", "r.json")


def test_results_of_an_image_have_no_pixels(gpuworth: Program, tmp_path: Path) -> None:
    Image.new("RGB", (64, 48), "red").save(tmp_path / "a.png")
    command = ("run", "flip", "a.png", "--method", "cpu/loop", "--json", "-")
    assert_has_no_user_data(gpuworth(*command)[0])
    assert json.loads(gpuworth(*command, "--include-previews")[0])["previews"][0]["columns"] == 64


def test_include_previews_adds_the_values_and_the_loader_warnings(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text(TABLE)
    report = json.loads(gpuworth("run", "add", "a.csv", "--include-previews", "--json", "-")[0])
    values = np.frombuffer(base64.b64decode(report["previews"][0]["base64"]), "<f4")
    assert values.tolist() == [731257, 918273, 645231, 577913]
    assert report["problems"][0]["notices"]


def test_generated_inputs_keep_their_previews(gpuworth: Program) -> None:
    assert len(json.loads(gpuworth("run", "add", "--size", 9, "--json", "-")[0])["previews"]) == 3


def test_a_wrong_result_quotes_values_only_on_the_terminal(faulty: Program, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text(TABLE)
    methods = ("--method", "faulty/nan", "--method", "faulty/overrun", "--method", "faulty/crash")
    _, errors = faulty("bench", "add", "a.csv", *methods, "--json", "r.json", "--csv", "r.csv", code=1)
    assert "expected 1155826" in errors
    text = (tmp_path / "r.json").read_text()
    assert_has_no_user_data(text)
    assert "1155826" not in (tmp_path / "r.csv").read_text()
    rows = {row["method"]: row for row in json.loads(text)["results"]}
    assert rows["faulty/nan"]["reason"].endswith("row 1, column 1: wrong value")
    assert rows["faulty/nan"]["error"] is None and "mistakes" not in rows["faulty/nan"]
    assert "outside its output" in rows["faulty/overrun"]["reason"]
    assert "Segmentation fault" in rows["faulty/crash"]["reason"]
    faulty("render", "--replay", "r.json", "--frames", 1, "--window", "640x360", "--out", "frames")


def test_a_named_method_that_cannot_run_on_a_file_still_exits_with_3(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "a.csv").write_text(TABLE)
    gpuworth.environment["OCL_ICD_VENDORS"] = str(tmp_path)
    [row] = gpuworth.results("bench", "add", "a.csv", "--method", "opencl/tuned", code=3)
    assert "no OpenCL platform" in row["reason"]
