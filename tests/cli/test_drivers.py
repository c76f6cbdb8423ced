"""Other machines' OpenCL and GL drivers, as support/fake_driver.cpp imitates them on PoCL and llvmpipe."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import BUILD, Program
from test_kernels import MATMUL_2D, MATMUL_2D_GLSL

GLES_ONLY = {"MESA_GL_VERSION_OVERRIDE": "3.1"}
OLD_OPENCL_GPU = "gpu,version-1.1,no-profiling,alignment=16384,small-groups"
PAGEABLE = ("--transfer", "pageable")
# 768 groups of 256 threads, which the slow driver takes 768 ms for.
LONG_ADD = ("add", "--size", 768 * 256)

ADD_WITHOUT_GROUP = {
    "cl": """// gpuworth: add
        kernel void add(global const T* a, global const T* b, global T* sum, uint count) {
          const uint i = get_group_id(0) * GROUP_SIZE + get_local_id(0);
          if (i < count) sum[i] = a[i] + b[i];
        }""",
    "comp": """// gpuworth: add
        layout(std430, binding = 0) readonly buffer A { T a[]; };
        layout(std430, binding = 1) readonly buffer B { T b[]; };
        layout(std430, binding = 2) writeonly buffer Sum { T sum[]; };
        void main() {
          uint stride = gl_NumWorkGroups.x * GROUP_SIZE, i = gl_GlobalInvocationID.x;
          if (i < count && stride >= count) sum[i] = a[i] + b[i];
        }""",
}


def use_fake_driver(program: Program, behaviours: str) -> None:
    program.environment |= {"LD_PRELOAD": str(BUILD / "tests/libfake-driver.so"), "FAKE_DRIVER": behaviours}


def run_conformance_test(program: Program, backend: str, test_name: str) -> str:
    command = [BUILD / "conformance", backend, f"--gtest_filter={test_name}"]
    done = subprocess.run(command, env=program.environment, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0 and "[       OK ]" in done.stdout, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("behaviours", ["", "gpu"])
def test_every_gl_method_runs_without_desktop_gl(gpuworth: Program, behaviours: str) -> None:
    use_fake_driver(gpuworth, behaviours)
    gpuworth.environment |= GLES_ONLY
    assert "OpenGL ES" in run_conformance_test(gpuworth, "gl", "Drivers.EveryMethod*")


def test_every_opencl_method_runs_on_an_old_driver(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, OLD_OPENCL_GPU)
    assert "Clover" in run_conformance_test(gpuworth, "opencl", "Drivers.*")


def test_overlapped_transfers_never_race_on_a_buffer(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, "rusticl")
    run_conformance_test(gpuworth, "opencl", "Drivers.Overlapped*")


def test_a_queue_without_profiling_is_timed_by_the_host(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, OLD_OPENCL_GPU)
    [row] = gpuworth.results("run", "add", "--size", 1000, "--method", "opencl/naive", *PAGEABLE)
    assert (row["status"], row["kernel_clock"]) == ("ok", "host")


@pytest.mark.parametrize("backend", ["opencl", "gl"])
def test_a_long_launch_survives_the_watchdog(gpuworth: Program, backend: str) -> None:
    use_fake_driver(gpuworth, "gpu,slow")
    [row] = gpuworth.results("run", *LONG_ADD, "--method", f"{backend}/naive", *PAGEABLE)
    assert row["status"] == "ok"


@pytest.mark.parametrize(("name", "source"), [("mine.cl", MATMUL_2D), ("mine.comp", MATMUL_2D_GLSL)], ids=["cl", "gl"])
def test_a_split_2d_launch_keeps_its_indices(gpuworth: Program, name: str, source: str) -> None:
    use_fake_driver(gpuworth, "gpu")
    (gpuworth.folder / name).write_text(source)
    assert gpuworth.results("run", "--size", "37x91x5", "--batch", 3, "--kernel", name, *PAGEABLE)[0]["status"] == "ok"


def test_a_split_kernel_reads_the_whole_grid_size(gpuworth: Program, tmp_path: Path) -> None:
    use_fake_driver(gpuworth, "gpu,slow")
    condition = """i < count && get_num_groups(0) == (count + GROUP_SIZE - 1) / GROUP_SIZE && get_num_groups(1) == 1
        && get_global_size(0) == get_num_groups(0) * GROUP_SIZE && get_global_offset(0) == 0"""
    (tmp_path / "mine.cl").write_text(ADD_WITHOUT_GROUP["cl"].replace("i < count", condition))
    assert gpuworth.results("run", *LONG_ADD, "--kernel", "mine.cl", *PAGEABLE)[0]["status"] == "ok"


def test_a_long_vendor_call_survives_the_watchdog(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, "gpu,slow")
    [row] = gpuworth.results("run", "matmul", "--size", "1024x129x8", "--method", "opencl/clblast", *PAGEABLE)
    assert (row["status"], row["route"]) == ("ok", "split into several calls")


# Without `gpu`, no launch is calibrated, so a staging fence is the first to see the loss.
@pytest.mark.parametrize(
    ("backend", "transfer", "behaviours", "environment"),
    [
        ("opencl", "pageable", "gpu,reset=4", {}),
        ("opencl", "pipelined", "gpu,reset=2", {}),
        ("opencl", "staged", "reset=1", {}),
        ("gl", "pageable", "gpu,reset=4", {}),
        ("gl", "mapped", "gpu,reset=2", GLES_ONLY),
        ("gl", "staged", "reset=1", {}),
    ],
)
def test_a_lost_device_is_a_failed_row(
    gpuworth: Program, backend: str, transfer: str, behaviours: str, environment: dict[str, str]
) -> None:
    use_fake_driver(gpuworth, behaviours)
    gpuworth.environment |= environment
    [row] = gpuworth.results(
        "run", "add", "--size", 10_000, "--method", f"{backend}/naive", "--transfer", transfer, code=1
    )
    assert row["status"] == "failed" and "was lost" in row["reason"]


@pytest.mark.parametrize(("extension", "behaviours"), [("cl", "gpu,small-groups"), ("comp", "gpu")])
def test_a_users_default_group_fits_the_device(gpuworth: Program, extension: str, behaviours: str) -> None:
    use_fake_driver(gpuworth, behaviours)
    path = gpuworth.folder / f"mine.{extension}"
    arguments = ("run", "--size", 10_000, "--kernel", path, "--gl-api", "es", *PAGEABLE)
    path.write_text(ADD_WITHOUT_GROUP[extension])
    assert gpuworth.results(*arguments)[0]["status"] == "ok"
    path.write_text(ADD_WITHOUT_GROUP[extension].replace("gpuworth: add", "gpuworth: add, group 256"))
    assert "a group of 256 threads is too large" in gpuworth(*arguments, code=1)[1]


@pytest.mark.parametrize(("behaviours", "status", "code"), [("gpu", "unsupported", 3), ("tegra", "ok", 0)])
def test_dedicated_memory_limits_only_a_discrete_gpu(
    gpuworth: Program, behaviours: str, status: str, code: int
) -> None:
    use_fake_driver(gpuworth, f"{behaviours},carve-out")
    [row] = gpuworth.results("run", *LONG_ADD, "--method", "gl/naive", *PAGEABLE, code=code)
    assert row["status"] == status


def test_an_egl_with_only_a_default_display_works(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, "default-display")
    gpuworth.environment |= GLES_ONLY | {"EGL_PLATFORM": "surfaceless"}
    assert gpuworth.results("run", "add", "--size", 1000, "--method", "gl/naive", *PAGEABLE)[0]["status"] == "ok"


def test_an_emulated_accelerator_is_not_a_gpu(gpuworth: Program) -> None:
    use_fake_driver(gpuworth, "fpga")
    devices = json.loads(gpuworth("list", "--json", "-")[0])["devices"]
    assert [device["kind"] for device in devices if "FPGA" in device["name"]] == ["cpu"]


def test_doctor_names_each_cause_and_fix(gpuworth: Program, tmp_path: Path) -> None:
    use_fake_driver(gpuworth, "fpga,version-1.1")
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    (vendors / "pocl.icd").symlink_to("/etc/OpenCL/vendors/pocl.icd")
    (vendors / "rusticl.icd").write_text("absent.so\n")
    (tmp_path / "lib64").mkdir()
    (tmp_path / "lib64/libEGL.so").touch()
    gpuworth.environment |= GLES_ONLY | {"OCL_ICD_VENDORS": str(vendors), "ANDROID_ROOT": str(tmp_path)}
    gpuworth.environment.pop("RUSTICL_ENABLE", None)
    lines = gpuworth("doctor")[0].splitlines()
    fixes = dict(zip(lines, lines[1:], strict=False))
    for cause, fix in (
        ("has no OpenGL 4.3", "GLSL ES 3.10"),
        ("driver on Android", "LD_LIBRARY_PATH"),
        ("RUSTICL_ENABLE is not set", "export RUSTICL_ENABLE="),
        ("only OpenCL C 1.1", "Rusticl"),
        ("runs on the CPU", "intel-opencl-icd"),
    ):
        assert any(cause in line and fix in next_line for line, next_line in fixes.items()), lines


def test_a_software_device_allocates_a_staging_ring_only_on_request(gpuworth: Program) -> None:
    arguments = ("run", "add", "--size", "512x512", "--method", "gl/tuned", "--transfer", "staged")
    assert gpuworth.results(*arguments)[0]["setup_ms"] > 0
    del gpuworth.environment["GPUWORTH_STAGING_RING"]
    assert gpuworth.results(*arguments)[0]["setup_ms"] == 0
