"""A backend that misbehaves costs its own row and nothing else."""

import csv
import io
import json
import os
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.processes import hanging_worker, is_alive, wait_until, workers_of

ADD = ("add", "--size", 1000)


def test_each_fault_is_named_and_the_next_method_still_runs(faulty: Program) -> None:
    rows = faulty.results("bench", *ADD, "--method", "faulty/*", "--timeout", 1, code=1)
    expected = {
        "faulty/hang": ("timeout", "still running"),
        "faulty/crash": ("failed", "Segmentation fault"),
        "faulty/overrun": ("wrong", "outside its output"),
        "faulty/underrun": ("wrong", "outside its output"),
        "faulty/nan": ("wrong", "got nan"),
        "faulty/short": ("wrong", "column 999"),
        "faulty/once": ("wrong", "column 0"),
        "faulty/sticky": ("failed", "context is lost"),
        "faulty/library": ("ok", ""),
        "faulty/tuned": ("ok", ""),
    }
    assert [row["method"] for row in rows] == list(expected)
    for row in rows:
        status, cause = expected[row["method"]]
        assert row["status"] == status and cause in row["reason"]
        assert (row["round_trip_ms"] is None) == (status != "ok")


def test_a_librarys_loading_is_not_held_against_the_time_limit(faulty: Program) -> None:
    faulty.environment["FAULTY_LOADS_SLOWLY"] = "1"
    [row] = faulty.results("bench", *ADD, "--method", "faulty/library", "--timeout", 0.1)
    assert row["status"] == "ok" and row["first_call_ms"] > 1000 > row["round_trip_ms"]


@pytest.mark.parametrize("method", ["faulty/nan", "faulty/crash", "faulty/once"])
def test_a_bad_answer_is_never_saved(faulty: Program, tmp_path: Path, method: str) -> None:
    faulty("run", *ADD, "--method", method, "--out", "sum.npy", code=1)
    assert not list(tmp_path.iterdir())


def test_a_driver_that_crashes_while_probed_is_unavailable(faulty: Program) -> None:
    faulty.environment["FAULTY_PROBE_CRASHES"] = "1"
    assert "crashed while probing" in faulty("list")[0]


def test_a_driver_that_hangs_while_probed_is_given_up_on(faulty: Program) -> None:
    faulty.environment["FAULTY_PROBE_HANGS"] = "1"
    fine, hung = faulty.results("bench", *ADD, "--method", "cpu/loop", "--method", "faulty/t*")
    assert fine["status"] == "ok"
    assert hung["status"] == "unavailable" and "still probing" in hung["reason"]


def test_a_worker_killed_mid_run_costs_one_row(faulty: Program) -> None:
    methods = ("--method", "faulty/hang", "--method", "faulty/tuned")
    process = faulty.start("bench", *ADD, *methods, "--timeout", 500, "--json", "-")
    os.kill(hanging_worker(process.pid), signal.SIGKILL)
    killed, next_one = json.loads(process.communicate(timeout=60)[0])["results"]
    assert killed["status"] == "failed" and "Killed" in killed["reason"]
    assert (next_one["status"], process.returncode) == ("ok", 1)


def test_names_stay_text_in_csv(faulty: Program) -> None:
    [row] = csv.DictReader(io.StringIO(faulty("bench", *ADD, "--method", "faulty/tuned", "--csv", "-")[0]))
    assert row["device"] == """'=a "device", 100% ##odd"""


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_nothing_but_the_rows_so_far(faulty: Program, tmp_path: Path, how: signal.Signals) -> None:
    faulty.environment["TMPDIR"] = str(tmp_path)
    methods = ("--method", "cpu/loop", "--method", "faulty/hang")
    outputs = ("--json", "r.json", "--csv", "r.csv")
    process = faulty.start("bench", "add", "--size", 30_000_000, *methods, "--timeout", 500, *outputs, process_group=0)
    hanging_worker(process.pid)
    workers = workers_of(process.pid)
    for pid in (process.pid, *workers):
        assert not re.search("/dev/shm|/SYSV", Path(f"/proc/{pid}/maps").read_text()), "shared memory would outlive it"
    (os.killpg if how == signal.SIGINT else os.kill)(process.pid, how)  # Ctrl-C reaches the workers too.
    table, _ = process.communicate(timeout=60)
    wait_until(lambda: not any(map(is_alive, workers)), "the workers to end")
    if how == signal.SIGKILL:
        assert not list(tmp_path.iterdir())
        return
    assert process.returncode == 130 and "cpu/loop" in table
    assert sorted(path.name for path in tmp_path.iterdir()) == ["r.csv", "r.json"]
    assert [row["method"] for row in json.loads((tmp_path / "r.json").read_text())["results"]] == ["cpu/loop"]
    assert [row["method"] for row in csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text()))] == ["cpu/loop"]


@pytest.mark.parametrize("fate", ["rewritten", "removed"])
def test_a_file_that_changes_costs_only_the_rows_that_would_read_it(faulty: Program, tmp_path: Path, fate: str) -> None:
    np.save(tmp_path / "a.npy", np.ones((4, 4), "f4"))
    methods = ("--method", "cpu/loop", "--method", "faulty/hang", "--method", "faulty/tuned")
    process = faulty.start("bench", "add", "a.npy", *methods, "--timeout", 1, "--json", "-")
    hanging_worker(process.pid)
    if fate == "removed":
        (tmp_path / "a.npy").unlink()
    else:
        np.save(tmp_path / "a.npy", np.ones((9, 9), "f4"))
    first, _, last = json.loads(process.communicate(timeout=60)[0])["results"]
    assert first["status"] == "ok"
    assert last["status"] == "failed" and "a.npy changed on disk" in last["reason"]
