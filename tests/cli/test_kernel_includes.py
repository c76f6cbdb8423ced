"""#include in users' kernels, on PoCL, llvmpipe and the simulator."""

import json
from pathlib import Path

import pytest
from conftest import Program
from support.simulator import requires_simulator

ADD_KERNELS = {
    "cl": """// gpuworth: add, group 64
#include "include/combine.h"
#include "include/type.h"  /* Already included,
                              and has #pragma once. */
kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  const uint i = get_global_id(0);
  if (i < count) sum[i] = combine(a[i], b[i]);
}
""",
    "comp": """#version 450
#extension GL_GOOGLE_include_directive : require
// gpuworth: add, group 64
#include "include/combine.h"
layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer Sum { T sum[]; };
void main() { uint i = thread_index(); if (i < count) sum[i] = combine(a[i], b[i]); }
""",
}
COMBINE_HEADER = """// Helpers for gpuworth: this is no launch directive.
#include "type.h"
#if 0
#include "absent.h"
#endif
T combine(T x, T y) { return identity(x) + y; }"""


def write_files(directory: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)


def write_add_kernel(directory: Path, extension: str, replacement: tuple[str, str] = ("", "")) -> str:
    files = {
        f"source/mine.{extension}": ADD_KERNELS[extension],
        "source/include/combine.h": COMBINE_HEADER,
        "source/include/type.h": '#pragma once\r\n#include "combine.h"\r\nT identity(T x) { return x; }\r\n',
    }
    write_files(directory, {name: text.replace(*replacement) for name, text in files.items()})
    return f"source/mine.{extension}"


@pytest.mark.parametrize("extension", ADD_KERNELS)
def test_a_changed_header_is_compiled_again(gpuworth: Program, tmp_path: Path, extension: str) -> None:
    write_files(tmp_path, {"include/combine.h": "#error relative to the working directory"})
    arguments = ("run", "--size", 1000, "--kernel", write_add_kernel(tmp_path, extension))
    assert gpuworth.results(*arguments)[0]["status"] == "ok"
    write_add_kernel(tmp_path, extension, ("(x) + y", "(x) - y"))
    assert gpuworth.results(*arguments, code=1)[0]["status"] == "wrong"


@pytest.mark.parametrize(("extension", "include_line", "last_line"), [("cl", 2, 7), ("comp", 4, 8)])
def test_a_compile_error_has_its_file_and_line(
    gpuworth: Program, tmp_path: Path, extension: str, include_line: int, last_line: int
) -> None:
    for replacement, prefix, cause in [
        (("b[i]", "oops"), f"line {last_line}: ", "oops"),
        (("return x;", "return oops;"), f"line {include_line}: include/type.h:3: ", "oops"),
        (("#if 0", "#if 1"), f"line {include_line}: include/combine.h:4: ", 'cannot include "absent.h": No such file'),
    ]:
        (result,) = gpuworth.results("run", "--kernel", write_add_kernel(tmp_path, extension, replacement), code=1)
        assert result["reason"].startswith(prefix) and cause in result["reason"].splitlines()[0]


@requires_simulator
def test_the_race_check_and_the_trace_name_the_header(gpuworth: Program, tmp_path: Path) -> None:
    kernel = """// gpuworth: add, group 64
#include "tile.h"
kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
  local T tile[64];
  const uint i = min((uint)get_global_id(0), count - 1);
  store(tile, a[i]);
  sum[i] = tile[(get_local_id(0) + 1) % 64] + b[i];
}"""
    header = "\n\nvoid store(local T* tile, T value) { tile[get_local_id(0)] = value; }\n"
    write_files(tmp_path, {"mine.cl": kernel, "tile.h": header})
    (result,) = gpuworth.results("run", "--size", 64, "--kernel", "mine.cl", code=1)
    assert "data race on tile between the store at tile.h:3 and the load at line 7" in result["reason"]
    first_line = result["race_check"]["lines"][0]
    assert first_line["line"] == 2 and first_line["message"].startswith("tile.h:3: data race")

    trace = json.loads(gpuworth("explain", "--size", 64, "--kernel", "mine.cl", "--json", "-")[0])
    assert (trace["races"][0]["lines"], trace["races"][0]["files"]) == ([3, 7], ["tile.h", ""])
    assert {(site["file"], site["line"]) for site in trace["sites"]} == {("", 6), ("tile.h", 3), ("", 7)}
    for site in trace["sites"]:
        assert site["text"] == (header if site["file"] else kernel).splitlines()[site["line"] - 1]


def test_no_output_replaces_a_header(gpuworth: Program, tmp_path: Path) -> None:
    write_files(tmp_path, {"mine.cl": '#include "weights.csv"\n', "weights.csv": "1, 2"})
    assert "is the input" in gpuworth.refusal("run", "add", "--kernel", "mine.cl", "--out", "weights.csv")
