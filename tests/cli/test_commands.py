"""The commands, their output and their exit codes."""

import csv
import io
import json
from pathlib import Path

import pytest
from conftest import Program


@pytest.mark.parametrize(
    "line,cause",
    [
        ("run", "needs a problem"),
        ("run invert", "'invert' is not"),
        ("run flip missing.png", "missing.png: No such file"),
        ("run flip .", "folder"),
        ("run flip a.png --size 3x3", "not both"),
        ("run flip --size 100", "WIDTHxHEIGHT"),
        ("run flip --batch 2", "--batch"),
        ("run flip --type u32", "no type u32"),
        ("run add --size 0", "at least 1"),
        ("run add --size 3x", "not a size"),
        ("run add --size=-5", "not a size"),
        ("run add --size 99999999999999999999999", "past the limit"),
        ("run matmul --size 2000000000 --batch 2000000000", "past the limit"),
        ("run matmul --size 3x3", "MxNxK"),
        ("run matmul --batch 0", "--batch"),
        ("run matmul --type f64", "f32, u32"),
        ("run matmul --method cuda/tunde", "did you mean cuda/tuned"),
        ("run add --method cpu/memcpy", "has no method"),
        ("run add --transfer fast", "--transfer"),
        ("run add --threads 0", "--threads"),
        ("run add --device cpu:7", "no device 'cpu:7'"),
        ("run add --out sum.png", "use .npy"),
        ("run matmul --size 2 --batch 2 --out c.csv", "only .npy"),
        ("run add --out nowhere/sum.npy", "nowhere"),
        ("bench add --method 'x*'", "no method matches"),
        ("bench add --json nowhere/r.json", "nowhere"),
        ("run add --out x.npy --json ./x.npy", "two outputs"),
        ("bench add --json - --csv -", "standard output"),
        ("bench add --timeout soon", "--timeout"),
        ("bench --preset none", "four-flips"),
        ("bench --size 5", "need an operation"),
        ("bench --frobnicate", "--frobnicate"),
        ("render flip", "--out"),
        ("render flip missing.png --out frames", "missing.png"),
        ("render --frames 0 --out frames", "--frames"),
        ("render --window 10x10 --out frames", "--window"),
        ("-c -g", "one of them"),
    ],
)
def test_bad_usage_names_its_cause(gpuworth: Program, line: str, cause: str) -> None:
    assert cause in gpuworth.refusal(*line.replace("'", "").split())


def test_software_devices_are_present_and_labelled_as_cpus(gpuworth: Program) -> None:
    listing = json.loads(gpuworth("list", "--json", "-")[0])
    kinds = {device["name"]: device["kind"] for device in listing["devices"]}
    assert kinds["PoCL"] == kinds["llvmpipe"] == "cpu"
    offered = {(method["op"], method["method"]) for method in listing["methods"]}
    for op in ("flip", "add", "matmul"):
        assert {(op, f"{backend}/tuned") for backend in ("cpu", "cuda", "opencl", "gl")} <= offered
    assert all(method["available"] != bool(method["reason"]) for method in listing["methods"])


def test_a_missing_backend_is_listed_unless_named(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth.environment["OCL_ICD_VENDORS"] = str(tmp_path)
    [row] = gpuworth.results("bench", "add", "--size", 9, "--method", "opencl/t*")
    assert (row["status"], row["round_trip_ms"]) == ("unavailable", None)
    for command in ("run", "bench"):
        assert "no OpenCL platform" in gpuworth(command, "add", "--method", "opencl/tuned", code=3)[1]
    gpuworth.environment["PATH"] = ""
    findings = gpuworth("doctor")[0]
    assert "pocl-opencl-icd" in findings and "oclgrind" in findings


def test_a_mode_that_an_api_lacks_is_unsupported(gpuworth: Program) -> None:
    [row] = gpuworth.results("run", "add", "--method", "gl/tuned", "--transfer", "pipelined", code=3)
    assert row["status"] == "unsupported"


def test_bench_gives_the_same_rows_in_every_form(gpuworth: Program, tmp_path: Path) -> None:
    methods = ("--method", "cpu/loop", "--method", "gl/t*")
    table, _ = gpuworth("bench", "add", "--size", "30x40", *methods, "--cold", "--json", "r.json", "--csv", "r.csv")
    rows = json.loads((tmp_path / "r.json").read_text())["results"]
    assert [row["method"] for row in rows] == ["cpu/loop", "gl/tuned"]
    for row, line in zip(rows, csv.DictReader(io.StringIO((tmp_path / "r.csv").read_text())), strict=True):
        assert (row["status"], row["size"], row["caches"]) == ("ok", "30x40", "cold")
        assert min(row["kernel_ms"], row["round_trip_ms"], row["first_call_ms"]) > 0
        assert float(line["round_trip_ms"]) == row["round_trip_ms"]
        assert row["method"] in table


def test_a_rung_too_slow_is_forecast_and_skipped(gpuworth: Program) -> None:
    [row] = gpuworth.results("bench", "matmul", "--size", 8192, "--method", "cpu/l*")
    assert row["status"] == "timeout"
    assert "forecast" in row["reason"]


@pytest.mark.parametrize(
    "line,sizes",
    [
        ("add --size 100000000 --method opencl/tuned", "needs 1.20 GB of device memory, and can have 1.07 GB"),
        ("add --size 70000000 --method opencl/tuned", "needs a buffer of 280 MB, and this device allows 268 MB"),
        ("matmul --size 1x6000x6000 --method gl/tuned", "needs 144 MB in one binding, and this device allows 134 MB"),
    ],
)
def test_a_problem_too_big_for_the_device_is_refused_with_both_sizes(gpuworth: Program, line: str, sizes: str) -> None:
    gpuworth.environment["POCL_MEMORY_LIMIT"] = "1"
    assert sizes in gpuworth("run", *line.split(), code=3)[1]


def test_shared_buffers_take_little_more_than_the_arrays(gpuworth: Program) -> None:
    [row] = gpuworth.results(
        "run", "--preset", "big-add", "--size", "262140x384", "--method", "gl/tuned", "--transfer", "mapped"
    )
    assert 0.95 < row["peak_memory_bytes"] / (3 * 262140 * 384 * 4) < 1.25


@pytest.mark.parametrize("method", ["cpu/tuned", "opencl/row-cached", "gl/tuned"])
def test_judge_gives_the_published_signatures(gpuworth: Program, method: str) -> None:
    lines = "2 2 5\r\n\n  64\t1 2\n320 1 2\r1000 1 2\n1024 1 2"
    output, _ = gpuworth("judge", "--method", method, stdin=lines)
    assert output.split() == ["573770929", "3376147904", "3664302016", "2444176208", "1587440960"]


def test_judge_accepts_a_byte_order_mark(gpuworth: Program) -> None:
    assert gpuworth("judge", "--method", "cpu/tuned", stdin="\ufeff2 2 5\r\n")[0] == "573770929\n"


def test_judge_names_a_bad_line(gpuworth: Program) -> None:
    assert "line 2" in gpuworth("judge", stdin="2 2 5\n0 1 1\n", code=2)[1]


def test_with_no_display_the_window_gives_way_to_a_benchmark(gpuworth: Program) -> None:
    output, errors = gpuworth()
    assert "no display" in errors
    assert "cpu/tuned" in output and "render" in output
