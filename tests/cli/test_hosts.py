"""Machines that lack a driver, disk space, write access or a reader."""

import contextlib
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import CHARTS_TALK, Program
from support.processes import is_alive, wait_until, workers_of

ADD = ("add", "--size", 100_000, "--method", "cpu/tuned")


@pytest.mark.parametrize("missing", ["driver", "library"])
def test_without_egl_all_but_drawing_works(gpuworth: Program, tmp_path: Path, missing: str) -> None:
    if missing == "driver":
        gpuworth.environment["__EGL_VENDOR_LIBRARY_FILENAMES"] = str(tmp_path / "none.json")
    else:
        (tmp_path / "libEGL.so.1").touch()
        gpuworth.environment["LD_LIBRARY_PATH"] = str(tmp_path)
    cpu, gl = gpuworth.results("bench", *ADD, "--method", "gl/t*")
    assert (cpu["status"], gl["status"]) == ("ok", "unavailable")
    assert "EGL" in gl["reason"]
    assert "EGL" in gpuworth("run", "add", "--method", "gl/tuned", code=3)[1]
    assert "EGL" in gpuworth("doctor")[0]
    process = gpuworth.start("render", *ADD, "--frames", 1, "--out", "frames")
    assert "EGL" in process.communicate(timeout=60)[1]
    assert process.returncode in (1, 3)
    assert not list(tmp_path.glob("frames/*"))


def test_without_opencl_the_rest_works(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth.environment["OCL_ICD_VENDORS"] = str(tmp_path)
    assert "auto chose" in gpuworth("run", "add", "--size", 9)[1]
    methods = json.loads(gpuworth("list", "--json", "-")[0])["methods"]
    assert all("no OpenCL platform" in row["reason"] for row in methods if row["method"] == "opencl/tuned")
    assert any(row["available"] for row in methods if row["method"] == "gl/tuned")


def on_a_small_disk(gpuworth: Program, preparation: str, *arguments: object) -> tuple[int, str, str]:
    """Runs in a 64 kB file system of its own. Returns the exit code, the errors, and what is left in `old.*`."""
    script = f"""mkdir disk && mount -t tmpfs -o size=64k tmpfs disk && cd disk || exit 77
        echo old | tee old.npy old.json >/dev/null; {preparation}
        "$@" >/dev/null; code=$?; ls -A | grep -v filler | xargs cat; exit $code"""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", gpuworth.path, *map(str, arguments)]
    done = subprocess.run(command, cwd=gpuworth.folder, env=gpuworth.environment, capture_output=True, text=True)
    if done.returncode == 77 or done.stderr.startswith("unshare:"):
        pytest.skip("this system lets no test mount a file system")
    return done.returncode, done.stderr, done.stdout


@pytest.mark.parametrize("output", [("--out", "old.npy"), ("--out", "new.csv"), ("--json", "old.json")])
@pytest.mark.parametrize(
    "preparation,code,cause",
    [("cat /dev/zero >filler 2>/dev/null", 1, "No space left"), ("mount -o remount,ro,bind .", 2, "Read-only")],
    ids=["full", "read-only"],
)
def test_a_disk_that_takes_nothing_keeps_what_it_had(
    gpuworth: Program, output: tuple[str, str], preparation: str, code: int, cause: str
) -> None:
    got, errors, left = on_a_small_disk(gpuworth, preparation, "run", *ADD, *output, "--force")
    assert cause in errors and output[1] in errors
    assert (got, left) == (code, "old\nold\n")


@pytest.mark.parametrize("name", ["talk.mp4", "talk.gif"])
@pytest.mark.parametrize("filler_kilobytes", [48, 64])
def test_a_full_disk_fails_a_video(gpuworth: Program, name: str, filler_kilobytes: int) -> None:
    preparation = f"head -c {filler_kilobytes}k /dev/zero >filler 2>/dev/null"
    arguments = ("render", *CHARTS_TALK, "--frames", 2, "--window", "960x540", "--out", name)
    code, errors, remaining = on_a_small_disk(gpuworth, preparation, *arguments)
    assert "No space left" in errors
    assert (code, remaining) == (1, "old\nold\n")


def test_being_killed_while_saving_leaves_no_draft(gpuworth: Program, tmp_path: Path) -> None:
    process = gpuworth.start("run", "add", "--size", 30_000_000, "--method", "cpu/tuned", "--out", "sum.csv")

    def is_saving() -> bool:
        links = (link for worker in workers_of(process.pid) for link in Path(f"/proc/{worker}/fd").iterdir())
        with contextlib.suppress(OSError):
            return any(link.readlink().is_relative_to(tmp_path) for link in links)
        return False

    wait_until(is_saving, "the output to be opened")
    [worker] = workers_of(process.pid)
    process.kill()
    process.communicate()
    wait_until(lambda: not is_alive(worker), "the worker to end")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("command", [("list",), ("run", *ADD), ("bench", *ADD, "--csv", "-"), ("judge",)])
def test_a_closed_pipe_is_a_failed_write(gpuworth: Program, command: tuple[object, ...]) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        assert "Broken pipe" in gpuworth(*command, code=1, stdin="2 2 5\n", stdout=pipe)[1]


@pytest.mark.parametrize("command", ["bench", "run", "bench --csv -"])
def test_a_closed_pipe_loses_no_result_file(gpuworth: Program, tmp_path: Path, command: str) -> None:
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        gpuworth(*command.split(), *ADD, "--json", "r.json", code=1, stdout=pipe)
    assert json.loads((tmp_path / "r.json").read_text())["results"][0]["status"] == "ok"


@pytest.mark.parametrize("name", ["a b", "'q\"", "100%s{}", "a##b", "-x", "=1+1", "a,b\nc", "行列", "\udcff"])
def test_odd_names_stay_names(gpuworth: Program, tmp_path: Path, name: str) -> None:
    (tmp_path / f"{name}.csv").write_text("x\n1\n")
    [row] = gpuworth.results("run", "add", f"./{name}.csv", "--method", "cpu/tuned", f"--out={name}.npy")
    assert row["status"] == "ok"
    assert np.load(tmp_path / f"{name}.npy").tolist() == [[2]]
