"""`tuned` times its variants once, and keeps the choice under $XDG_CACHE_HOME."""

import re
from pathlib import Path

import numpy as np
import pytest
from conftest import Program


def test_the_choice_is_cached_and_a_damaged_cache_changes_no_result(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth.environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
    generator = np.random.default_rng(1)
    a, b = (generator.integers(-9, 9, shape).astype("f4") for shape in ((29, 88), (88, 782)))
    np.save(tmp_path / "a.npy", a)
    np.save(tmp_path / "b.npy", b)

    def run_and_get_route() -> str:
        (result,) = gpuworth.results("run", "matmul", "a.npy", "b.npy", "--method", "cpu/tuned", "--out", "c.npy")
        np.testing.assert_array_equal(np.load(tmp_path / "c.npy"), a @ b)
        return result["route"]

    route = run_and_get_route()
    (entry,) = (tmp_path / "cache/gpuworth/tuning").iterdir()
    *header, stored_route = entry.read_text().splitlines()
    assert stored_route == route

    other_route = next(name for name in header[-1].split(": ")[1].split("; ") if name != route)
    entry.write_text("\n".join([*header, other_route, ""]))
    assert run_and_get_route() == other_route

    entry.write_bytes(generator.bytes(10_000))
    route = run_and_get_route()
    assert entry.read_text().splitlines() == [*header, route]


@pytest.mark.parametrize("backend", ["opencl", "gl"])
def test_a_shader_route_names_its_tile_size(gpuworth: Program, backend: str) -> None:
    (result,) = gpuworth.results("run", "matmul", "--size", "40", "--method", f"{backend}/tiled")
    assert re.fullmatch(r"matmul_tiled TILE=\d+", result["route"])
