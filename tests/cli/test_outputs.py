"""Outputs replace only what they may, and interruptions lose no results."""

import json
import os
import pty
import signal
import stat
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.processes import hanging_worker

ADD = ("add", "--size", 100, "--method", "cpu/loop")
MATRIX = "1,2\n3,4\n"
HANGING_BENCH = ("bench", "add", "--size", 1000, "--method", "cpu/loop", "--method", "faulty/hang")


def read_methods(path: Path) -> list[str]:
    return [row["method"] for row in json.loads(path.read_text())["results"]]


@pytest.mark.parametrize("command", ["run --json", "bench --json", "bench --csv", "sweep --json", "sweep --csv"])
def test_result_options_refuse_a_user_file_before_measuring(faulty: Program, tmp_path: Path, command: str) -> None:
    name, option = command.split()
    for file_name in ("a.csv", "b.csv"):
        (tmp_path / file_name).write_text(MATRIX)
    message = faulty.refusal(name, "add", "--method", "faulty/hang", "--timeout", 500, option, "a.csv", "b.csv")
    assert "a.csv" in message and "--force" in message
    assert (tmp_path / "a.csv").read_text() == MATRIX


def test_only_an_empty_file_or_a_result_is_replaced(gpuworth: Program, tmp_path: Path) -> None:
    path = tmp_path / "output"
    gpuworth("bench", *ADD, "--json", "r.json", "--csv", "r.csv")
    report, table = (tmp_path / "r.json").read_text(), (tmp_path / "r.csv").read_text()
    released = (Path(__file__).parents[1] / "compatibility/format-1/results/matmul-4096.json").read_text()
    for content in ("", report, table, json.dumps(json.loads(report)), released, gpuworth("list", "--json", "-")[0]):
        path.write_text(content)
        gpuworth("run", *ADD, "--seed", 77, "--json", path)
        assert "seed 77" in path.read_text()
    user_files = ["\n", '{"format": 1, "results": []}', "op,size\n1,2\n", "[" * 100_000]
    user_files += [report + report, report + "notes\n", table.replace("\n", ",notes\n")]
    for content in user_files:
        path.write_text(content)
        for command in (("run", *ADD), ("list",)):
            assert "not a gpuworth result" in gpuworth.refusal(*command, "--json", path)
        assert path.read_text() == content
    gpuworth("run", *ADD, "--json", path, "--force")
    assert read_methods(path) == ["cpu/loop"]


@pytest.mark.parametrize("alias", ["b.csv", "./directory/../b.csv", "symlink.csv", "hardlink.csv", "self/b.csv"])
def test_out_refuses_an_input_under_any_name(gpuworth: Program, tmp_path: Path, alias: str) -> None:
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text(MATRIX)
    (tmp_path / "directory").mkdir()
    (tmp_path / "self").symlink_to(".")
    (tmp_path / "symlink.csv").symlink_to("b.csv")
    (tmp_path / "hardlink.csv").hardlink_to(tmp_path / "b.csv")
    command = ("run", "add", "a.csv", "b.csv", "--method", "cpu/loop", "--out", alias)
    assert "is the input b.csv" in gpuworth.refusal(*command)
    assert (tmp_path / "b.csv").read_text() == MATRIX
    gpuworth(*command, "--force")
    assert (tmp_path / alias).read_text() == "2,4\n6,8\n"


def test_a_kernel_file_is_an_input(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth("new", "add", "--backend", "opencl", "mine.cl")
    (tmp_path / "sum.csv").symlink_to("mine.cl")
    for output in (("--out", "sum.csv"), ("--json", "mine.cl")):
        assert "is the input mine.cl" in gpuworth.refusal("run", "add", "--kernel", "mine.cl", *output)


@pytest.mark.parametrize("option,name", [("--out", "sum.npy"), ("--json", "r.json")])
def test_mode_and_symlink_are_kept_and_a_read_only_file_stays(
    gpuworth: Program, tmp_path: Path, option: str, name: str
) -> None:
    target = tmp_path / "target"
    (tmp_path / name).symlink_to(target)
    gpuworth("run", *ADD, option, name)
    target.chmod(0o640)
    gpuworth("run", *ADD, option, name)
    assert (tmp_path / name).is_symlink() and stat.S_IMODE(target.stat().st_mode) == 0o640
    target.chmod(0o444)
    content = target.read_bytes()
    for force in ((), ("--force",)):
        assert "read-only" in gpuworth.refusal("run", *ADD, "--seed", 2, option, name, *force)
    assert target.read_bytes() == content


@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/stderr", "/dev/fd/{}", "/proc/self/fd/{}", "link"])
def test_a_descriptor_opened_for_appending_is_appended_to(gpuworth: Program, tmp_path: Path, path: str) -> None:
    (tmp_path / "link").symlink_to("/dev/stdout")
    (tmp_path / "log").write_text("earlier\n")
    with (tmp_path / "log").open("a") as log:
        redirection = {"pass_fds": [log.fileno()]} if "{}" in path else {"stderr" if "err" in path else "stdout": log}
        gpuworth("run", *ADD, "--json", path.format(log.fileno()), **redirection)
    first_line, report = (tmp_path / "log").read_text().split("\n", 1)
    assert first_line == "earlier" and json.loads(report)["results"][0]["status"] == "ok"


@pytest.mark.parametrize("path", ["/dev/stdin", "/dev/fd/99"])
def test_a_descriptor_that_is_not_writable_is_refused(gpuworth: Program, path: str) -> None:
    assert "not open for writing" in gpuworth.refusal("run", *ADD, "--json", path)


def test_a_fifo_is_written_and_stays_a_fifo(gpuworth: Program, tmp_path: Path) -> None:
    os.mkfifo(tmp_path / "fifo")
    process = gpuworth.start("run", *ADD, "--json", "fifo")
    assert read_methods(tmp_path / "fifo") == ["cpu/loop"]
    process.communicate(timeout=60)
    assert process.returncode == 0 and (tmp_path / "fifo").is_fifo()


def test_a_file_created_while_measuring_is_kept(faulty: Program, tmp_path: Path) -> None:
    process = faulty.start(*HANGING_BENCH, "--timeout", 500, "--csv", "a.csv")
    worker = hanging_worker(process.pid)
    (tmp_path / "a.csv").write_text(MATRIX)
    os.kill(worker, signal.SIGKILL)
    assert "would replace a.csv" in process.communicate(timeout=60)[1]
    assert (tmp_path / "a.csv").read_text() == MATRIX


@pytest.mark.parametrize("signal_number", [signal.SIGHUP, signal.SIGTERM, signal.SIGINT])
def test_a_repeated_signal_to_the_group_keeps_the_rows_without_a_terminal(
    faulty: Program, tmp_path: Path, signal_number: signal.Signals
) -> None:
    controller, terminal = pty.openpty()
    arguments = (*HANGING_BENCH, "--timeout", 500, "--json", "r.json")
    process = faulty.start(*arguments, stdout=terminal, stderr=terminal, process_group=0)
    os.close(terminal)
    hanging_worker(process.pid)
    os.close(controller)
    os.kill(process.pid, signal_number)
    os.killpg(process.pid, signal_number)
    assert process.wait(timeout=60) == 130
    rows = json.loads((tmp_path / "r.json").read_text())["results"]
    assert [(row["method"], row["status"]) for row in rows] == [("cpu/loop", "ok")]


def test_sighup_is_ignored_under_nohup(faulty: Program, tmp_path: Path) -> None:
    command = ["nohup", faulty.path, *map(str, HANGING_BENCH), "--timeout", "1", "--json", "r.json"]
    process = subprocess.Popen(command, cwd=tmp_path, env=faulty.environment, stdout=subprocess.PIPE, process_group=0)
    hanging_worker(process.pid)
    os.killpg(process.pid, signal.SIGHUP)
    process.communicate(timeout=60)
    assert [row["status"] for row in json.loads((tmp_path / "r.json").read_text())["results"]] == ["ok", "timeout"]


@pytest.mark.parametrize("command", ["run", "bench", "sweep"])
@pytest.mark.parametrize("signal_number", [signal.SIGHUP, signal.SIGINT])
def test_an_early_interruption_keeps_the_earlier_result(
    faulty: Program, tmp_path: Path, command: str, signal_number: signal.Signals
) -> None:
    faulty("run", *ADD, "--json", "r.json")
    earlier = (tmp_path / "r.json").read_text()
    arguments = ("add", "--size", 1000, "--method", "faulty/hang", "--timeout", 500, "--json", "r.json")
    process = faulty.start(command, *arguments, process_group=0)
    hanging_worker(process.pid)
    os.killpg(process.pid, signal_number)
    process.communicate(timeout=60)
    assert process.returncode == 130
    assert (tmp_path / "r.json").read_text() == earlier


@pytest.mark.parametrize("name", ["-a.csv", "--json", "--", "bench"])
def test_a_double_dash_ends_the_options(gpuworth: Program, tmp_path: Path, name: str) -> None:
    (tmp_path / name).write_text(MATRIX)
    for operands in (("add", "--", name, name), ("--", "add", name)):
        gpuworth("run", "--method", "cpu/loop", "--out", "sum.npy", *operands)
        assert np.load(tmp_path / "sum.npy").tolist() == [[2, 4], [6, 8]]


def test_every_command_takes_operands_after_a_double_dash(gpuworth: Program, tmp_path: Path) -> None:
    for command in ((), ("run",), ("bench",), ("sweep",), ("render", "--out", "frames")):
        assert "-a.csv: No such file" in gpuworth(*command, "add", "--", "-a.csv", code=2)[1]
    assert "-a.toml: No such file" in gpuworth.refusal("present", "--", "-a.toml")
    gpuworth("new", "--backend", "opencl", "--", "add", "-a.cl")
    assert "gpuworth: add" in (tmp_path / "-a.cl").read_text()
    for command_name in ("list", "doctor", "judge"):
        assert "not expected: --help" in gpuworth.refusal(command_name, "--", "--help")
    assert "must come before --" in gpuworth.refusal("run", *ADD, "--json", "--", "r.json")
