"""The installed library, as another project uses it."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD

EXAMPLE = Path(__file__).parents[2] / "examples" / "rgb565"
RIGHT = "16777216 of 16777216 colours are right\n0xB57FE3 becomes 0xB3FC\n"


def run(*command: object, code: int = 0, stdin: str = "", **environment: str) -> str:
    """Returns standard output and then standard error."""
    done = subprocess.run(
        list(map(str, command)), input=stdin, env=os.environ | environment, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def prefix(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Moved after installing, so that nothing can depend on where it was put."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def example(prefix: Path) -> Path:
    build = prefix.parent / "example"
    run("cmake", "-S", EXAMPLE, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", CMAKE_GENERATOR="Ninja")
    run("cmake", "--build", build)
    return build / "rgb565"


def test_with_no_gpu_and_no_opencl_platform(example: Path, tmp_path: Path) -> None:
    bare = {"CUDA_VISIBLE_DEVICES": "", "OCL_ICD_VENDORS": str(tmp_path), "__EGL_VENDOR_LIBRARY_DIRS": str(tmp_path)}
    output = run(example, code=0, stdin="", **bare)
    assert set(re.findall(r"^not on (\w+): .", output, re.MULTILINE)) == {"cuda", "opencl", "gl"}
    assert "not on opencl: no OpenCL platform is installed\n" in output
    assert "ran on cpu:0" in output
    assert output.endswith(RIGHT)
    refusal = run(example, "opencl", code=1, stdin="", **bare)
    assert refusal == "cannot run on opencl: no OpenCL platform is installed\n"


def test_with_pocl(example: Path) -> None:
    output = run(example, "opencl", OCL_ICD_VENDORS="pocl.icd")
    assert "kernel void rgb565_kernel(" in output
    assert "ran on opencl:0 (PoCL)" in output
    assert output.endswith(RIGHT)

    output = run(example, OCL_ICD_VENDORS="pocl.icd")
    assert "ran on opencl" not in output
    assert "(llvmpipe)" not in output
    assert output.endswith(RIGHT)


def test_headers_need_only_the_standard_library(prefix: Path) -> None:
    text = "".join(header.read_text() for header in (prefix / "include").rglob("*.h"))
    included = re.findall(r"^#include (.*)", text, re.MULTILINE)
    assert included
    assert [name for name in included if not re.fullmatch(r'<\w+>|"gpuworth/\w+\.h"', name)] == []


def test_the_manuals_reduction_compiles_and_runs(prefix: Path, tmp_path: Path) -> None:
    manual = (EXAMPLE.parents[1] / "docs" / "library.md").read_text()
    statements = re.findall(r"^    .*", manual.split("## Work-groups")[1].split("|")[0], re.MULTILINE)
    source = "\n".join(
        [
            "#include <gpuworth/gpuworth.h>\n#include <iostream>\nusing namespace gpuworth;",
            "int main(int, char** argv) { const uint32_t n = 1'000'003; std::vector<float> values(n, 2);",
            *(line.replace("execute(", "execute_on(argv[1], ") for line in statements),
            "std::cout << int(result); }",
        ]
    )
    library = next(prefix.rglob("libgpuworth.so"))
    options = ("-std=c++20", f"-I{prefix}/include", library, f"-Wl,-rpath,{library.parent}", "-xc++", "-")
    run(os.environ.get("CXX", "c++"), "-Wl,--no-as-needed", *options, "-o", tmp_path / "sum", stdin=source)
    assert [run(tmp_path / "sum", backend) for backend in ("cpu", "gl")] == ["2000006"] * 2


BODIES = {
    "if (id.x > 0) o[0] = 1;": "use when() for if",
    "for (int j = 0; j < id.x; ++j) o[j] = 1;": "loop() for for",
    "float sum = f[0]; o[0] = sum;": "id.variable() for a variable",
    "o[0] = f[0] + id.x;": "the types differ",
    "when(id.x, [] {});": "compare to get a condition",
    "o[id.x * 0.5] = 1;": "a floating-point constant meets an integer",
    "o[id.x + sizeof 0] = 1;": "no 64-bit integers",
    'o[0] = "text";': "only numbers",
    "o[f[0]] = 1;": "a subscript is an integer",
    "o[0] = f[0] % 2;": "are for integers",
    "o[sqrt(id.x)] = 1;": "is for floats",
    "when(!id.x, [] {});": "are for conditions",
    "when((id.x > 0) + (id.x > 1), [] {});": "a condition is not a number",
    "f[0] = 1;": "an in() array cannot be written",
    "o[0] += 1;": "an out() array cannot be read",
    "loop(8, [&](auto j) { o[j] = 1; });": "wrap one in id.variable()",
    "loop(f[0], [](auto) {});": "counts in integers",
    "when(id.x > 0, [] { return 1; });": "cannot return a value",
    "auto&& r = o[0]; r = 5.f;": "may be a copy or a reference",
    "return f[0];": "a kernel returns nothing",
    "id.barrier();": "a barrier needs work-groups",
    "shared_array<float>(id, 4);": "a shared array needs work-groups",
    "atomic_add(o, 0, 1);": "an atomic operation reads and writes",
    "atomic_min(o, 0, 1);": "take arrays of integers",
    "load_vector<3>(f, 0);": "2 or 4 elements",
    "as_words(f);": "takes an array of uint8_t",
    "loop_while(3, [] { return true; }, [](auto) {});": "must return a kernel's value",
}
CALLS = {
    "kernel([](auto, auto) {}).execute(Range{1}, 0.5);": "an argument is a float",
    "kernel([](auto, auto) {}).execute(Range{1}, in(std::vector<double>{}));": "an array holds float",
    "kernel([](auto, auto) {}).execute(Range{1}, out(std::as_const(v)));": "a const array can only be in()",
    "kernel([](auto) {}).execute(Range{1}, in(v));": "one `auto` for each argument",
    "Range(1, 2, 3, 4);": "one, two or three sides",
}


def test_what_cannot_be_translated_does_not_compile(prefix: Path) -> None:
    def compiled(statements: list[str], code: int) -> str:
        lines = "\n".join(statements)
        source = f"#include <gpuworth/gpuworth.h>\nusing namespace gpuworth;\nvoid f(std::vector<float> v) {{{lines}}}"
        options = ("-std=c++20", "-fsyntax-only", f"-I{prefix}/include", "-xc++", "-")
        return run(os.environ.get("CXX", "c++"), *options, code=code, stdin=source)

    def call(body: str) -> str:
        return f"kernel([](auto id, auto f, auto o) {{ {body} }}).execute(Range{{1}}, in(v), out(v));"

    compiled([call("o[id.x] = f[id.x];")], code=0)
    errors = compiled([*map(call, BODIES), *CALLS], code=1)
    reasons = "\n".join(re.findall(r"error: static.assert.*gpuworth: (.*)", errors))
    assert [fault for fault, reason in (BODIES | CALLS).items() if reason not in reasons] == []
