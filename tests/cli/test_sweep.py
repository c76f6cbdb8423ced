"""`sweep`, on this machine's own devices."""

import csv
import json
import signal
from pathlib import Path

import numpy as np
from conftest import Program
from support.processes import hanging_worker


def test_sweeps_around_the_users_files_and_ends_with_the_verdict(gpuworth: Program, tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.ones((30, 30), "f4"))
    output, _ = gpuworth("sweep", "matmul", "a.npy", "--method", "cpu/loop", "--json", "s.json", "--csv", "s.csv")
    report = json.loads((tmp_path / "s.json").read_text())
    assert output.splitlines()[-1] == report["verdict"]
    assert report["verdict"].startswith("At 30x30 the fastest is cpu/loop")

    sides = [int(row["size"].split("x")[0]) for row in report["results"]]
    assert sides == sorted(set(sides)) and sides[0] < 30 < sides[-1] and any(side % 2 for side in sides)
    assert len(list(csv.DictReader((tmp_path / "s.csv").open()))) == len(sides)
    gpuworth("render", "--replay", "s.json", "--frames", 1, "--window", "640x360", "--out", "frames")
    assert json.loads((tmp_path / "frames/results.json").read_text())["sweeps"] == report["sweeps"]


def test_ctrl_c_keeps_the_sizes_so_far(faulty: Program, tmp_path: Path) -> None:
    faulty.environment["FAULTY_HANGS_WHEN_SMALL"] = "1"
    process = faulty.start("sweep", "add", "--size", 5000, "--method", "faulty/tuned", "--json", "s.json")
    hanging_worker(process.pid)
    process.send_signal(signal.SIGINT)
    output, _ = process.communicate(timeout=60)
    assert process.returncode == 130
    assert "stopped early" in output
    report = json.loads((tmp_path / "s.json").read_text())
    assert [row["size"] for row in report["results"]] == ["5000"] and not report["sweeps"][0]["complete"]
