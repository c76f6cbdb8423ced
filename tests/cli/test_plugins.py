"""Users' operations, given with --plugin."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, Program
from PIL import Image
from support.window import Window

ROOT = Path(__file__).parents[2]
KERNEL_METHODS = ("cpu/tuned", "opencl/tuned", "gl/tuned")
KERNEL_LINE = "distance[i] = sqrt(x[i] * x[i] + y[i] * y[i]);"


def build_library(source: Path, directory: Path) -> Path:
    library = directory / f"{source.stem}.so"
    includes = [f"-I{ROOT}/backends/dsl/include", f"-I{BUILD}/backends/plugin/include"]
    subprocess.run(["c++", "-std=c++20", "-fPIC", "-shared", *includes, source, "-o", library], check=True)
    return library


@pytest.fixture(scope="module")
def module_directory(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("plugins")


@pytest.fixture(scope="module")
def examples(module_directory: Path) -> Path:
    return build_library(ROOT / "examples/plugin/loops.cpp", module_directory)


@pytest.fixture(scope="module")
def faults(module_directory: Path) -> Path:
    return build_library(ROOT / "tests/support/faulty_plugin.cpp", module_directory)


@pytest.fixture
def program(gpuworth: Program, module_directory: Path) -> Program:
    """With the default compiler, and a cache that the tests share."""
    gpuworth.environment["XDG_CACHE_HOME"] = str(module_directory)
    gpuworth.environment.pop("CXX", None)
    return gpuworth


def test_the_template_gives_a_verdict_and_matches_numpy(program: Program, tmp_path: Path) -> None:
    program("new", "plugin", "my loop.cpp")
    x, y = np.random.default_rng(1).standard_normal((2, 100_003, 1), dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    np.savetxt(tmp_path / "y.csv", y, fmt="%.9g")
    problem = ("my_loop", "x.npy", "y.csv", "--plugin", "my loop.cpp")
    for method in ("cpu/loop", *KERNEL_METHODS):
        program("run", *problem, "--method", method, "--out", "distance.npy", "--force")
        np.testing.assert_allclose(np.load(tmp_path / "distance.npy"), np.hypot(x, y).T, rtol=1e-6)


def test_a_sweep_has_a_verdict_and_includes_the_loop(program: Program, faults: Path) -> None:
    report = json.loads(program("sweep", "--plugin", faults, "--method", "cpu/loop", "--json", "-")[0])
    assert report["verdict"] and {row["status"] for row in report["results"]} == {"ok"}
    program.environment["PLUGIN_FAULT"] = "throw_in_loop"  # Ends the sweep after one size.
    rows = program.results("sweep", "--plugin", faults, code=1)
    assert {row["method"] for row in rows} == {"cpu/loop", "cuda/tuned", *KERNEL_METHODS}


@pytest.mark.parametrize("method", ["cpu/tuned", "gl/tuned"])
def test_the_examples_match_numpy(program: Program, examples: Path, tmp_path: Path, method: str) -> None:
    def run_example(*problem: str) -> np.ndarray:
        program("run", *problem, "--plugin", examples, "--method", method, "--out", "out.npy", "--force")
        return np.load(tmp_path / "out.npy")

    random = np.random.default_rng(2)
    x, y = random.standard_normal((2, 1, 50_021), dtype=np.float32)
    indices = random.integers(0, x.size, (1, 1237))
    pixels = random.integers(0, 256, (101, 203, 4 if method == "cpu/tuned" else 3), dtype=np.uint8)
    for name, array in (("x", x), ("y", y), ("indices", indices)):
        np.save(tmp_path / f"{name}.npy", array)
    Image.fromarray(pixels).save(tmp_path / "photo.png")

    average = np.convolve(x[0], np.ones(16) / 16, "valid")
    np.testing.assert_allclose(run_example("moving_average", "x.npy")[0], average, atol=1e-6)
    np.testing.assert_array_equal(run_example("gather", "x.npy", "indices.npy"), x[0][indices], strict=True)
    np.testing.assert_allclose(run_example("dot", "x.npy", "y.npy"), x.astype(float) @ y.T, rtol=1e-4)
    grey = pixels[..., :3].astype(int) @ (77, 150, 29) >> 8
    toned = np.dstack([np.minimum(grey + 40, 255), grey, grey * 3 // 4, pixels[..., 3:]])
    np.testing.assert_array_equal(run_example("sepia", "photo.png"), toned)


def test_sizes_ranges_and_files_follow_the_declarations(
    program: Program, examples: Path, faults: Path, tmp_path: Path
) -> None:
    program("run", "--size", 20_000, "--plugin", faults, "--method", "cpu/loop", "--out", "copy.npy")
    generated = np.load(tmp_path / "copy.npy")
    assert 1 <= generated.min() < 1.01 and 2.49 < generated.max() < 2.5
    program("run", "gather", "--size", "7x1000", "--plugin", examples, "--out", "gathered.npy")
    gathered = np.load(tmp_path / "gathered.npy")
    assert gathered.size == 1000 and len(np.unique(gathered)) == 7
    assert "is empty" in program.refusal("run", "moving_average", "--size", 15, "--plugin", examples)
    message = program.refusal("run", "dot", "copy.npy", "gathered.npy", "--plugin", examples)
    assert "the file for y is 1x1000, but dot of size 20000 needs 1x20000" in message


@pytest.mark.parametrize(
    ("fault", "method", "status", "reason"),
    [
        ("wide_tolerance", "cpu/tuned", "ok", ""),
        ("inexact", "gl/tuned", "wrong", r"^y\[0\]: expected .*; the tolerance is"),
        ("short_range", "cpu/tuned", "wrong", r"^y\[999\].*never written"),
        ("out_of_bounds", "cpu/tuned", "failed", "outside x"),
        ("loop_accumulates", "cpu/loop", "wrong", "must assign every element of y"),
        ("loop_overruns", "cpu/tuned", "failed", "loop wrote outside y"),
        ("throw_in_loop", "cpu/loop", "failed", "thrown by the plugin"),
        ("exit_in_loop", "cpu/loop", "failed", "exit status 0"),
        ("crash_in_loop", "cpu/loop", "failed", "Segmentation fault"),
        ("crash_in_loop", "cpu/tuned", "failed", "running the plugin's loop.*Segmentation fault"),
        ("hang_in_loop", "cpu/loop", "timeout", "still running"),
        ("hang_in_loop", "cpu/tuned", "timeout", "still running"),
        ("crash_in_passes", "gl/tuned", "failed", "Segmentation fault"),
        ("hang_in_passes", "cpu/tuned", "timeout", "still running"),
        ("kernel_unrolls_forever", "gl/tuned", "failed", "loop()"),
    ],
)
def test_a_fault_is_a_result_row(
    program: Program, faults: Path, fault: str, method: str, status: str, reason: str
) -> None:
    program.environment["PLUGIN_FAULT"] = fault
    timeout = ("--timeout", 0.1) if status == "timeout" else ()
    exit_code = {"ok": 0, "timeout": 3}.get(status, 1)
    [row] = program.results("run", "--plugin", faults, "--method", method, *timeout, code=exit_code)
    assert row["status"] == status and re.search(reason, row.get("reason") or "")


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("crash_in_definition", "crashed while loading: Segmentation fault"),
        ("hang_in_definition", "still loading after"),
        ("throw_in_definition", "thrown by the plugin"),
        ("no_operation", "defines no operation"),
        ("no_loop", "call set_loop()"),
        ("two words", "the operation name 'two words'"),
        ("add", "already an operation named add"),
    ],
)
def test_a_bad_definition_is_refused(program: Program, faults: Path, fault: str, message: str) -> None:
    program.environment["PLUGIN_FAULT"] = fault
    assert message in program.refusal("list", "--plugin", faults)


def test_other_versions_and_files_are_refused_before_they_run(program: Program, faults: Path, tmp_path: Path) -> None:
    program.environment["PLUGIN_FAULT"] = "crash_in_definition"
    (tmp_path / "old.so").write_bytes(re.sub(rb"(gpuworth plugin ABI: )\d\.\d", rb"\g<1>0.0", faults.read_bytes()))
    assert re.search(r"built for gpuworth 0\.0.*compile it again", program.refusal("list", "--plugin", "old.so"))
    (tmp_path / "other.so").write_bytes(faults.read_bytes().replace(b"gpuworth plugin ABI", b"some other library!"))
    assert "not a plugin" in program.refusal("list", "--plugin", "other.so")
    assert "ends in .cpp" in program.refusal("list", "--plugin", "mine.cl")
    assert "missing.cpp" in program.refusal("list", "--plugin", "missing.cpp")
    for name, message in (("add.cpp", "my_add.cpp"), ("mine.cl", "ends in .cpp"), ("42.cpp", "needs a letter")):
        assert message in program.refusal("new", "plugin", name)
    program("new", "plugin", "mine.cpp")
    assert "put --plugin before it" in program.refusal("sweep", "mine.cpp")
    assert "there already" in program.refusal("new", "plugin", "mine.cpp")
    program.environment["CXX"] = "no-such-compiler"
    assert "'no-such-compiler' was not found" in program.refusal("list", "--plugin", "mine.cpp")


@pytest.mark.parametrize("compiler", ["c++", "clang++-22"])
def test_an_error_inside_the_headers_is_reported_at_the_users_line(
    program: Program, tmp_path: Path, compiler: str
) -> None:
    if not shutil.which(compiler):
        pytest.skip(f"{compiler} is not installed")
    program.environment["CXX"] = f"{compiler} -O0"
    program("new", "plugin", "mine.cpp")
    source = (tmp_path / "mine.cpp").read_text()
    (tmp_path / "mine.cpp").write_text(source.replace(KERNEL_LINE, "distance[i] = x[i] + y[i] * i;"))
    line = source[: source.index(KERNEL_LINE if compiler == "c++" else "const auto body")].count("\n") + 1
    assert f"\nmine.cpp:{line}: error: the types differ" in program.refusal("run", "--plugin", "mine.cpp")


def test_the_cache_is_used_only_for_the_same_code_and_compiler(program: Program, faults: Path, tmp_path: Path) -> None:
    def is_compiled() -> bool:
        return "compiling mine.cpp" in program("list", "--plugin", "mine.cpp")[1]

    # The real preprocessor, and a library that is already built.
    compiler = tmp_path / "compiler"
    compiler.write_text(
        f'#!/bin/sh\nfor last; do :; done\ncase "$*" in *-shared*) exec cp {faults} "$last";; esac\nexec c++ "$@"\n'
    )
    compiler.chmod(0o755)
    program.environment |= {"CXX": str(compiler), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    cache = tmp_path / "cache/gpuworth/plugins"
    for name, text in (("mine.cpp", '#include "outer.h"\n'), ("outer.h", '#include "é.h"\n'), ("é.h", "int a;\n")):
        (tmp_path / name).write_text(text)
    assert is_compiled() and not is_compiled()
    [entry] = cache.iterdir()
    entry.write_bytes(entry.read_bytes()[:-1000])
    assert is_compiled() and not is_compiled()
    (tmp_path / "é.h").write_text("int b;\n")
    assert is_compiled() and not is_compiled()
    assert "input" in program.refusal("list", "--plugin", "mine.cpp", "--json", "é.h")
    compiler.write_text(compiler.read_text() + "# Another version.\n")
    assert is_compiled() and not is_compiled()
    program.environment["CXX"] += " -O1"
    assert is_compiled() and not is_compiled()
    cache.chmod(0o777)
    assert is_compiled()
    assert len(list(cache.iterdir())) == 4


def test_the_window_reloads_on_save(program: Program, display: str, tmp_path: Path) -> None:
    path, header = tmp_path / "my loop.cpp", tmp_path / "factor.h"
    program("new", "plugin", path.name)
    source = path.read_text()
    with Window(program, display, "--size", 1000, "--plugin", path.name, "--method", "cpu/tuned") as window:
        window.expect("my_loop 1000 f32, cpu/tuned: ok")
        header.write_text("#error not finished\n")
        # With another array, the problem returns to its default size.
        edited = source.replace("1 << 22", "2000").replace('output<float>("distance"', 'output<float>("length"')
        path.write_text('#include "factor.h"\n' + edited.replace(KERNEL_LINE, KERNEL_LINE[:-1] + " * factor;"))
        window.expect("cpu/tuned: ok, but as saved it does not compile")
        header.write_text("constexpr float factor = 2;\n")
        window.expect("my_loop 2000 f32, cpu/tuned: wrong")
        path.write_text(source)
        window.expect("my_loop 4194304 f32, cpu/tuned: ok")
        window.quit()


def test_the_live_view_keeps_inputs_in_their_range(program: Program, examples: Path, display: str) -> None:
    program.environment["DISPLAY"] = display
    arguments = ("gather", "--size", "7x1000", "--plugin", examples, "--method", "cpu/tuned", "--window", "640x360")
    assert "verified result" in program(*arguments, "--live-stats", 1)[0]


@pytest.mark.parametrize(("table_length", "uses_files"), [(100, True), (5000, False), (2_000_000, False)])
def test_a_rendered_live_view_never_subsamples_an_indexed_array(
    program: Program, examples: Path, tmp_path: Path, table_length: int, uses_files: bool
) -> None:
    generator = np.random.default_rng(1)
    np.save(tmp_path / "table.npy", generator.random((1, table_length), "f4"))
    np.save(tmp_path / "indices.npy", generator.integers(0, table_length, (1, 100), "u4"))
    problem = ("gather", "table.npy", "indices.npy", "--plugin", examples, "--method", "cpu/loop")
    program("render", *problem, "--view", "live", "--window", "1280x720", "--out", "still.svg")
    text = " ".join(re.findall(r">([^<]+)</text>", (tmp_path / "still.svg").read_text()))
    assert "This CPU redraws" in text and ("on generated inputs" not in text) == uses_files


def test_a_race_names_its_pass_and_quotes_the_generated_lines(program: Program, faults: Path, tmp_path: Path) -> None:
    program.environment["PLUGIN_FAULT"] = "race"
    problem = ("--plugin", faults, "--method", "opencl/tuned")
    output, _ = program("explain", *problem)
    races = re.findall(r"data race on y .* line (\d+), in the generated source of pass (\d)\n +\1 \| (.*)", output)
    assert [race[1:] for race in races] == [("2", "values[x] = values[x + 1u];")]
    still = ("--view", "explain", "--window", "1280x720", "--out", "still.svg", "--json", "still.json")
    program("render", *problem, *still, code=1)
    text = "".join(re.findall(r">([^<]+)</text>", (tmp_path / "still.svg").read_text()))
    assert "values[" in text and "Load from y" in text
    assert "generated_lines" in json.dumps(json.loads((tmp_path / "still.json").read_text())["traces"])


def test_a_trace_reports_the_subscript_that_a_gpu_would_guard(program: Program, faults: Path) -> None:
    program.environment["PLUGIN_FAULT"] = "out_of_bounds"
    output, _ = program("explain", "--plugin", faults, "--method", "opencl/tuned")
    assert re.search(r"out-of-bounds load at line \d+, at byte 4000 of x, in the generated source of pass 1", output)


@pytest.mark.parametrize("operation, unit", [("rounded", "elem"), ("transpose", "elem"), ("add", "FLOP")])
def test_the_roofline_shows_flops_only_if_they_are_counted(
    program: Program, faults: Path, tmp_path: Path, operation: str, unit: str
) -> None:
    problem = (operation, "--size", 99, "--plugin", faults, "--method", "cpu/loop")
    program("render", *problem, "--view", "limits", "--window", "1280x720", "--out", "still.svg")
    text = " ".join(re.findall(r">([^<]+)</text>", (tmp_path / "still.svg").read_text()))
    assert f"{unit}/byte" in text and ("FLOP" in text) == (unit == "FLOP")


def test_scenes_and_replays_need_the_plugin_and_survive_its_faults(
    program: Program, faults: Path, tmp_path: Path
) -> None:
    views = ("race", "source", "live", "explain")
    scene = '[[scene]]\nproblem = "rounded"\nmethods = ["gl/tuned"]\nduration = 1\nview = "{}"\n'
    (tmp_path / "talk.toml").write_text("".join(map(scene.format, views)))
    options = ("--fps", 1, "--window", "640x360")
    assert "--plugin" in program.refusal("render", "--scenes", "talk.toml", *options, "--out", "measured")
    program("render", "--scenes", "talk.toml", "--plugin", faults, *options, "--out", "measured")
    replay = ("render", "--replay", "measured/results.json", *options)
    message = program.refusal(*replay, "--out", "replayed")
    assert "--plugin" in message and "damaged" not in message
    program(*replay, "--plugin", faults, "--out", "replayed")
    program.environment["PLUGIN_ALWAYS_CRASHES"] = "1"
    program(*replay, "--plugin", faults, "--out", "crashed")

    def count_changed_pixels(view: str, directory: str) -> int:
        name = f"frame_{views.index(view):05}.png"
        first, second = (np.asarray(Image.open(tmp_path / parent / name)) for parent in ("replayed", directory))
        return int((first != second).any(axis=2).sum())

    # Only the generated source and the Live view's output come from the plugin's code.
    assert count_changed_pixels("race", "crashed") == 0
    assert count_changed_pixels("source", "crashed") > 1000 and count_changed_pixels("live", "crashed") > 1000
