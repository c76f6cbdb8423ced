#!/usr/bin/env python3
"""Times loading matrix files against NumPy and SciPy, and prints the table in docs/files.md.

cmake --build build --target load-benchmark && scripts/loading.py [SIDE...]
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io

BENCHMARK = Path(__file__).parents[1] / "build/load-benchmark"
REPEATS = 3


class Case(NamedTuple):
    title: str
    name: str
    write: Callable[[Path], object]
    peer_title: str
    peer: Callable[[Path], object]


def as_c_f32(path: Path) -> Any:
    return np.ascontiguousarray(np.load(path), "<f4")


def cases(side: int) -> Iterator[Case]:
    values = np.random.default_rng(1).uniform(-1, 1, (side, side)).astype("f4")
    yield Case("`.npy`, f32", "a.npy", lambda p: np.save(p, values), "a plain read", lambda p: np.fromfile(p, "u1"))
    yield Case("`.npy`, float64", "a.npy", lambda p: np.save(p, values.astype("f8")), "`load`, converted", as_c_f32)
    yield Case("`.npy`, Fortran order", "a.npy", lambda p: np.save(p, values.T), "`load`, converted", as_c_f32)
    yield Case(
        "CSV, 9 digits",
        "a.csv",
        lambda p: np.savetxt(p, values, "%.9g", ","),
        "`loadtxt`",
        lambda p: np.loadtxt(p, "f4", delimiter=","),
    )
    yield Case("Matrix Market array", "a.mtx", lambda p: scipy.io.mmwrite(p, values), "`mmread`", scipy.io.mmread)


def ours(path: Path) -> tuple[float, float]:
    seconds, peak = subprocess.check_output([BENCHMARK, path], text=True).split()
    return float(seconds), float(peak)


def seconds_of(work: Callable[[Path], object], path: Path) -> float:
    start = time.perf_counter()
    kept = work(path)
    seconds = time.perf_counter() - start
    del kept  # Freeing it is not timed.
    return seconds


def main() -> None:
    print("| File | Size | gpuworth | Peak memory | Peer | Its time | Speed-up |\n|---|---|---|---|---|---|---|")
    for side in map(int, sys.argv[1:] or ["4096"]):
        for case in cases(side):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, case.name)
                case.write(path)
                runs = [(ours(path), seconds_of(case.peer, path)) for _ in range(REPEATS)]
            seconds, peak = min(run[0] for run in runs)
            peer = min(run[1] for run in runs)
            times = f"{seconds * 1e3:,.0f} ms | {peak / 1e6:,.0f} MB | {case.peer_title} | {peer * 1e3:,.0f} ms"
            print(f"| {case.title} | {side}x{side} | {times} | {peer / seconds:.1f}x |", flush=True)


if __name__ == "__main__":
    main()
