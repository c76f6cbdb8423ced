"""Termux's restrictions, reproduced on Linux."""

import io
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, Program

# What Bionic lacks at API level 24 and a program like this one might call, after its docs/status.md.
MISSING_FROM_BIONIC = re.compile(
    r"sig(descr|abbrev)_np|strerror(desc|name)_np|pthread_(getname|[gs]etaffinity)_np|pthread_cancel|posix_spawn.*"
    r"|memfd_create|close_range|closefrom|copy_file_range|renameat2|statx|pidfd_.*|p(read|write)v2|syncfs|fexecve"
    r"|aligned_alloc|reallocarray|mallopt|malloc_trim|get(random|entropy|loadavg)|glob(free)?|iconv.*|nl_langinfo.*"
    r"|shm_(open|unlink)|backtrace.*|wordexp|confstr|dlinfo|dlmopen|secure_getenv|program_invocation_.*|qsort_r"
)


def test_calls_nothing_that_bionic_lacks() -> None:
    archives = [path for path in BUILD.glob("libgpuworth_*.a") if path.name != "libgpuworth_cuda.a"]
    symbols = set(subprocess.check_output(["nm", "--undefined-only", *archives], text=True).split())
    assert "socketpair" in symbols
    assert not set(filter(MISSING_FROM_BIONIC.fullmatch, symbols))


@pytest.mark.parametrize("linker_options", [(), ("--library-path", "", "--argv0", "other")])
def test_starts_workers_through_the_dynamic_linker(gpuworth: Program, linker_options: tuple[str, ...]) -> None:
    executable = gpuworth.path
    gpuworth.path = Path(subprocess.check_output(["patchelf", "--print-interpreter", executable], text=True).strip())
    [row] = gpuworth.results(*linker_options, executable, "run", "add", "--size", 9, "--method", "cpu/tuned")
    assert row["status"] == "ok"
    # The tracer plugin is found beside the program, not beside the linker.
    gpuworth(*linker_options, executable, "explain", "add", "--size", 64, "--method", "opencl/naive")


def test_writes_files_where_hard_links_are_forbidden(gpuworth: Program, tmp_path: Path) -> None:
    source = '#include <cerrno>\nextern "C" int linkat(...) { errno = EACCES; return -1; }'
    library = tmp_path / "no_links.so"
    subprocess.run(["g++", "-shared", "-fPIC", "-xc++", "-", "-o", library], input=source, text=True, check=True)
    gpuworth.environment["LD_PRELOAD"] = str(library)
    values = np.arange(1_000_000, dtype="f4").reshape(1000, 1000)
    np.save(tmp_path / "a.npy", values)
    (tmp_path / "sum.npy").write_text("old")
    (tmp_path / "sum.npy").chmod(0o640)
    gpuworth("run", "add", "a.npy", "--method", "cpu/tuned", "--out", "sum.npy", "--force")
    np.testing.assert_array_equal(np.load(tmp_path / "sum.npy"), 2 * values)
    assert (tmp_path / "sum.npy").stat().st_mode & 0o777 == 0o640
    assert {path.name for path in tmp_path.iterdir()} == {"a.npy", "no_links.so", "sum.npy"}


@pytest.mark.parametrize("byte_order", "<>")
def test_refuses_long_double_npy(gpuworth: Program, tmp_path: Path, byte_order: str) -> None:
    """These bytes are 1.0 on aarch64, and 0.0 with padding on x86-64."""
    header = io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": f"{byte_order}f16", "fortran_order": False, "shape": (1,)})
    (tmp_path / "a.npy").write_bytes(header.getvalue() + bytes(14) + b"\xff\x3f")
    assert "save it as float64" in gpuworth.refusal("run", "add", "a.npy")
