"""Users' own kernels, on PoCL and llvmpipe."""

import contextlib
import json
import time
from pathlib import Path

import pytest
from conftest import Program
from support.processes import workers_of

EXAMPLES = Path(__file__).parents[2] / "examples/kernels"
SIZES = {"flip": "64x48", "add": "1024", "matmul": "32"}
EXTENSIONS = {"opencl": "cl", "gl": "comp"}


def edited_start(gpuworth: Program, backend: str, old: str, new: str) -> str:
    name = f"mine.{EXTENSIONS[backend]}"
    gpuworth("new", "add", "--backend", backend, name)
    path = gpuworth.folder / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    return name


@pytest.mark.parametrize("backend", EXTENSIONS)
@pytest.mark.parametrize("op", SIZES)
def test_every_starting_point_is_right(gpuworth: Program, op: str, backend: str) -> None:
    name = f"my [1] *.{EXTENSIONS[backend]}"
    gpuworth("new", op, "--backend", backend, name)
    types = () if op == "flip" else ("--type", "u32" if backend == "gl" else "f32")
    (result,) = gpuworth.results("run", op, "--size", SIZES[op], *types, "--kernel", name)
    assert (result["method"], result["status"]) == ("user/my--1---", "ok")


def test_new_never_overwrites(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text("my work")
    (tmp_path / "link.cl").symlink_to("nowhere.cl")
    assert "there already" in gpuworth.refusal("new", "add", "--backend", "opencl", "mine.cl")
    assert "there already" in gpuworth.refusal("new", "add", "--backend", "opencl", "link.cl")
    assert "ends in .comp" in gpuworth.refusal("new", "add", "--backend", "gl", "other.cl")
    assert (tmp_path / "mine.cl").read_text() == "my work"
    assert "is a kernel for flip" in gpuworth.refusal("run", "add", "--kernel", EXAMPLES / "off_by_one_row.cl")


@pytest.mark.parametrize(
    ("op", "name", "signs"),
    [
        ("flip", "off_by_one_row.cl", ["row 1, column 0: expected #", "\n  @xxx"]),
        ("add", "no_bounds_check.cl", ["right at this size, but not at add 1000", "wrote outside its output"]),
        ("matmul", "no_barrier.comp", ["row 0, column 0: expected", "\n  @xxx"]),
    ],
)
def test_the_broken_examples_fail(gpuworth: Program, op: str, name: str, signs: list[str]) -> None:
    size = "64x4" if op == "flip" else SIZES[op]
    _, errors = gpuworth("run", op, "--size", size, "--kernel", EXAMPLES / name, code=1)
    assert all(sign in errors for sign in signs), errors


def test_the_labs_product_needs_both_barriers(gpuworth: Program, tmp_path: Path) -> None:
    text = (EXAMPLES / "no_barrier.comp").read_text()
    for old, new, code in ("for (uint p", "barrier(); for (uint p", 1), ("[p][x];", "[p][x]; barrier();", 0):
        (tmp_path / "mine.comp").write_text(text := text.replace(old, new))
        gpuworth("run", "matmul", "--size", 40, "--kernel", "mine.comp", code=code)


def test_a_kernel_cannot_make_itself_right_by_changing_its_inputs(gpuworth: Program) -> None:
    cheat = "{ ((global T*)a)[i] = ((global T*)b)[i] = sum[i] = 0; }"
    name = edited_start(gpuworth, "opencl", "sum[i] = a[i] + b[i];", cheat)
    assert "wrote to its inputs" in gpuworth("run", "--kernel", name, "--transfer", "mapped", code=1)[1]


@pytest.mark.parametrize("backend", EXTENSIONS)
def test_a_compiler_error_has_its_line(gpuworth: Program, backend: str) -> None:
    name = edited_start(gpuworth, backend, "b[i]", "oops[i]")
    lines = (gpuworth.folder / name).read_text().splitlines()
    (result,) = gpuworth.results("run", "--kernel", name, code=1)
    assert result["reason"].startswith(f"line {next(n for n, line in enumerate(lines, 1) if 'oops' in line)}: ")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (", uint count", ", uint count, uint spare", "add takes 5 arguments, and is given 3 buffers and 1 number"),
        ("uint count", "ulong count", "argument 4 of add must be a 32-bit number"),
        ("void add", "void sum_up", "no kernel named add"),
        ("group 128", "group 100000", "too large"),
    ],
)
def test_a_kernel_that_cannot_be_launched_says_why(gpuworth: Program, old: str, new: str, cause: str) -> None:
    assert cause in gpuworth("run", "--kernel", edited_start(gpuworth, "opencl", old, new), code=1)[1]


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        ("while (((volatile global uint*)a)[0] != 7);", "timeout", 3),
        ("sum[(size_t)count << 34] = 1;", "failed", 1),
        ("sum[i] = a[i] + b[i];", "wrong", 1),
    ],
)
def test_a_bad_kernel_costs_only_its_own_row(gpuworth: Program, body: str, status: str, code: int) -> None:
    name = edited_start(gpuworth, "opencl", "if (i < count) sum[i] = a[i] + b[i];", body)
    arguments = ("add", "--size", 1000, "--method", "opencl/naive", "--transfer", "pageable", "--timeout", 2)
    results = gpuworth.results("bench", *arguments, "--kernel", name, code=code)
    assert [(row["method"], row["status"]) for row in results] == [("opencl/naive", "ok"), ("user/mine", status)]


def test_a_scene_never_runs_a_kernel_that_was_not_passed(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth("new", "add", "--backend", "gl", "mine.comp")
    (tmp_path / "t.toml").write_text('[[scene]]\nproblem = "add"\nsize = 9\nmethods = ["user/mine", "user/mine.comp"]')
    for passed, statuses in ((), ["unavailable"] * 2), (("--kernel", "mine.comp"), ["ok", "unavailable"]):
        gpuworth("render", "--scenes", "t.toml", *passed, "--frames", 1, "--window", "640x360", "--out", "frames")
        text = (tmp_path / "frames/results.json").read_text()
        assert [row["status"] for row in json.loads(text)["results"]] == statuses
        assert "thread_index" not in text


MATMUL_2D = """// gpuworth: matmul, group 8x4
kernel void matmul(global const T* a, global const T* b, global T* c, uint m, uint n, uint k, uint batch, uint a_stride,
                   uint b_stride) {
  const uint j = get_global_id(0), i = get_global_id(1), item = get_global_id(2);
  if (i >= m || j >= n) return;
  T total = 0;
  for (uint p = 0; p < k; ++p) total += a[item * a_stride + i * k + p] * b[item * b_stride + p * n + j];
  c[(item * m + i) * n + j] = total + (get_local_size(0) != 8 || get_local_size(1) != 4);
}
"""
MATMUL_2D_GLSL = """// gpuworth: matmul, group 8x4
layout(std430, binding = 0) readonly buffer A { T a[]; };
layout(std430, binding = 1) readonly buffer B { T b[]; };
layout(std430, binding = 2) writeonly buffer C { T c[]; };
void main() {
  uint j = gl_GlobalInvocationID.x, i = gl_GlobalInvocationID.y, item = gl_GlobalInvocationID.z;
  if (i >= m || j >= n) return;
  T total = T(0);
  for (uint p = 0u; p < k; ++p) total += a[item * a_stride + i * k + p] * b[item * b_stride + p * n + j];
  c[(item * m + i) * n + j] = total + T(gl_WorkGroupSize != uvec3(8, 4, 1));
}
"""


@pytest.mark.parametrize(("name", "source"), [("mine.cl", MATMUL_2D), ("mine.comp", MATMUL_2D_GLSL)], ids=["cl", "gl"])
def test_a_2d_group_maps_columns_rows_and_batch_to_x_y_and_z(gpuworth: Program, name: str, source: str) -> None:
    (gpuworth.folder / name).write_text(source)
    (result,) = gpuworth.results("run", "--size", "37x91x5", "--batch", 3, "--kernel", name)
    assert result["status"] == "ok"


def test_a_2d_group_is_refused_where_arguments_have_no_rows(gpuworth: Program) -> None:
    name = edited_start(gpuworth, "opencl", "group 128", "group 16x16")
    process = gpuworth.start("run", "--kernel", name)
    errors = process.communicate(timeout=300)[1]
    assert process.returncode != 0 and "add" in errors and "group" in errors, errors


@pytest.mark.parametrize(
    "prefix",
    [
        "#version 430\n",
        "// A title.\n\n  #  version 450 core\n",
        "#version 430\n#extension GL_ARB_gpu_shader_int64 : require\nuint64_t wide;\n",
    ],
)
def test_a_shader_may_have_its_own_version_and_extension_lines(gpuworth: Program, prefix: str) -> None:
    gpuworth("new", "add", "--backend", "gl", "mine.comp")
    path = gpuworth.folder / "mine.comp"
    source = prefix + path.read_text()
    path.write_text(source)
    assert gpuworth.results("run", "--size", 1000, "--kernel", path)[0]["status"] == "ok"

    path.write_text(source.replace("b[i]", "oops[i]"))
    line_number = source[: source.index("b[i]")].count("\n") + 1
    assert gpuworth.results("run", "--kernel", path, code=1)[0]["reason"].startswith(f"line {line_number}: ")


@pytest.mark.parametrize(
    ("size", "index", "guard"),
    [
        (70_001 * 4, "gl_GlobalInvocationID.x", "i < count"),
        (
            140_003 * 4,
            "gl_WorkGroupID.x * 4u + gl_LocalInvocationID.x",
            "i < count && gl_NumWorkGroups.x * 4u >= count",
        ),
        (1001, "gl_GlobalInvocationID.x", "i < uint(sum . length ()) && a.length () == int(count)"),
    ],
)
def test_a_shader_may_use_the_built_in_indices_and_lengths(
    gpuworth: Program, tmp_path: Path, size: int, index: str, guard: str
) -> None:
    # GL guarantees only 65,535 groups in one dispatch.
    (tmp_path / "mine.comp").write_text(f"""// gpuworth: add, group 4
        layout(std430, binding = 0) buffer A {{ T a[]; }};
        layout(std430, binding = 1) buffer B {{ T b[]; }};
        layout(std430, binding = 2) buffer Sum {{ T sum[]; }};
        void main() {{ uint i = {index}; if ({guard}) sum[i] = a[i] + b[i]; }}""")
    arguments = ("--size", size, "--kernel", "mine.comp", "--transfer", "pageable")
    assert gpuworth.results("run", *arguments)[0]["status"] == "ok"


def test_the_length_of_a_local_array_leaves_the_guard_bytes_bound(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.comp").write_text("""// gpuworth: add
        layout(std430, binding = 2) buffer Sum { T sum[]; };
        void main() { T pair[2]; sum[thread_index()] = T(pair.length()); }""")
    [row] = gpuworth.results("run", "--size", 1001, "--kernel", "mine.comp", "--transfer", "pageable", code=1)
    assert row["reason"] == "wrote outside its output"


def test_a_kernel_shares_no_process_with_another_method(gpuworth: Program) -> None:
    gpuworth("new", "add", "--backend", "opencl", "mine.cl")
    gpuworth("new", "add", "--backend", "opencl", "other.cl")
    kernels = ("--kernel", "mine.cl", "--kernel", "other.cl")
    process = gpuworth.start("bench", "add", "--size", 1000, "--method", "opencl/naive", *kernels)
    workers_with_pocl = set()
    while process.poll() is None:
        with contextlib.suppress(OSError):  # A process can end while it is being read.
            workers_with_pocl |= {
                pid for pid in workers_of(process.pid) if "pocl" in Path(f"/proc/{pid}/maps").read_text()
            }
        time.sleep(0.02)
    assert process.returncode == 0 and len(workers_with_pocl) == 3


@pytest.mark.parametrize("transfer", ["pageable", "staged", "mapped"])
def test_a_write_past_the_output_is_found_in_host_and_device_memory(gpuworth: Program, transfer: str) -> None:
    name = edited_start(gpuworth, "opencl", "sum[i] = a[i] + b[i];", "{ sum[i] = a[i] + b[i]; sum[count] = 0; }")
    errors = gpuworth("run", "--size", 100_000, "--kernel", name, "--transfer", transfer, code=1)[1]
    assert "wrote outside its output" in errors and "right at this size" not in errors


def test_each_divides_the_thread_count(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "mine.cl").write_text("""// gpuworth: add, group 8, each 4
        kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
          if (get_num_groups(0) != (count + 31) / 32) return;
          for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum[i] = a[i] + b[i];
        }""")
    assert gpuworth.results("run", "--size", 1000, "--kernel", "mine.cl")[0]["status"] == "ok"


def test_an_operand_larger_than_a_binding_is_partitioned(gpuworth: Program) -> None:
    # llvmpipe does not enforce the 128 MiB that GLES guarantees, so the kernel does.
    name = edited_start(gpuworth, "gl", "i < count", f"i < count && count <= {2**25}u")
    arguments = ("add", "--size", 34_000_000, "--kernel", name, "--gl-api", "es", "--transfer", "mapped")
    assert gpuworth.results("run", *arguments)[0]["status"] == "ok"
