#!/usr/bin/env python3
"""Measures gpuworth's tuned methods beside NVIDIA's libraries, PyTorch and CuPy, and prints Markdown tables.

Needs an NVIDIA GPU, PyTorch and CuPy. Usage: compare.py GPUWORTH [SECTION...]
Sections: kernels trips staged apis shapes kinds errors (default: all, about five minutes on an H100).
If GPUWORTH_KEEP names a folder, the result files of the run are kept there.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import torch

torch.backends.cuda.matmul.allow_tf32 = False
BALLAST = torch.ones(256 << 20, dtype=torch.uint8, device="cuda")


@dataclass(frozen=True)
class Problem:
    op: str
    size: str
    batch: int = 1
    type: str = "f32"

    def __str__(self) -> str:
        kind = "" if self.op == "flip" else f" {self.type}"
        return f"{self.op}{kind} {self.size}" + (f", batch {self.batch}" if self.batch > 1 else "")

    def arguments(self) -> list[str]:
        numbers = [] if self.op == "flip" else ["--type", self.type, "--batch", str(self.batch)]
        return [self.op, "--size", self.size, *numbers]

    def shapes(self) -> list[tuple[int, ...]]:
        """Of the inputs, then of the output."""
        sides = [int(side) for side in self.size.split("x")]
        if self.op == "flip":
            return [(sides[1], sides[0], 3)] * 2
        if self.op == "add":
            return [tuple(sides)] * 3
        m, n, k = sides * (3 // len(sides))
        return [(self.batch, m, k), (self.batch, k, n), (self.batch, m, n)]


def gpuworth(*arguments: str) -> dict[str, dict[str, Any]]:
    output = subprocess.run([sys.argv[1], *arguments, "--json", "-"], stdout=subprocess.PIPE, check=True).stdout
    if folder := os.environ.get("GPUWORTH_KEEP"):
        Path(folder, "_".join(Path(word).name.lstrip("-") for word in arguments) + ".json").write_bytes(output)
    return {result["method"]: result for result in json.loads(output)["results"]}


def time_cold_kernels(problem_arguments: list[str], methods: Iterable[str]) -> dict[str, float]:
    choices = [word for method in methods for word in ("--method", method)]
    results = gpuworth("bench", *problem_arguments, *choices, "--cold", "--transfer", "pinned")
    return {method: result["kernel_ms"] for method, result in results.items()}


@cache
def cold_kernels(problem: Problem, *methods: str) -> dict[str, float]:
    return time_cold_kernels(problem.arguments(), methods)


def kernel_ms(work: Callable[[], object]) -> float:
    work()
    times = []
    for _ in range(11):
        start, stop = torch.cuda.Event(True), torch.cuda.Event(True)
        BALLAST.sum()  # Evicts the cache, and keeps the launch's delay outside the events.
        start.record()
        work()
        stop.record()
        torch.cuda.synchronize()
        times.append(float(start.elapsed_time(stop)))
    return statistics.median(times)


def torch_call(problem: Problem) -> tuple[Callable[[], object], list[Any]]:
    *inputs, out = operands = [torch.rand(shape, device="cuda") * 2 - 1 for shape in problem.shapes()]
    function = torch.add if problem.op == "add" else torch.bmm
    return lambda: function(*inputs, out=out), operands


def peer_kernel(problem: Problem) -> tuple[str, float, float]:
    """The best peer's name and time, and the time of cuda/tuned."""
    library = {"flip": "cuda/npp", "matmul": "cuda/cublas"}.get(problem.op) if problem.type == "f32" else None
    ours = cold_kernels(problem, "cuda/tuned", *([library] if library else []))
    if problem.type == "u32":
        a, b = (cupy.random.randint(0, 2**32, shape, dtype=cupy.uint32).squeeze(0) for shape in problem.shapes()[:2])
        return "CuPy", kernel_ms(lambda: cupy.matmul(a, b)), ours["cuda/tuned"]
    if problem.op == "flip":
        return "NPP", ours["cuda/npp"], ours["cuda/tuned"]
    work, (a, b, _) = torch_call(problem)
    if problem.op == "add":
        return "PyTorch", kernel_ms(work), ours["cuda/tuned"]
    if problem.size == "4":
        fused = torch.compile(lambda x, y: (x[:, :, :, None] * y[:, None, :, :]).sum(2))
        return "torch.compile", kernel_ms(lambda: fused(a, b)), ours["cuda/tuned"]
    return "cuBLAS", min(ours["cuda/cublas"], kernel_ms(work)), ours["cuda/tuned"]


@cache
def pinned_peer_round_trip(problem: Problem) -> float:
    if problem.op == "flip":
        results = gpuworth("bench", *problem.arguments(), "--method", "cuda/npp", "--transfer", "pinned")
        return float(results["cuda/npp"]["round_trip_ms"])
    work, operands = torch_call(problem)
    on_host = [operand.cpu().pin_memory() for operand in operands]
    times = []
    for _ in range(11):
        start = time.perf_counter()
        for to, source in zip(operands[:-1], on_host[:-1], strict=True):
            to.copy_(source, non_blocking=True)
        work()
        on_host[-1].copy_(operands[-1], non_blocking=True)
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times)


def row(what: object, peer: str, theirs: float, ours: float) -> str:
    return f"| {what} | {peer} | {theirs:.3g} | {ours:.3g} | {theirs / ours:.2f}x |"


HEADER = "| Problem | Peer | Its ms | Our ms | Ratio |\n|---|---|--:|--:|--:|"
BIG_ADD = Problem("add", "65535x384")
MANY_4X4 = Problem("matmul", "4", 6_291_456)


def kernels() -> Iterator[str]:
    yield HEADER
    problems = [Problem("matmul", str(side)) for side in (8192, 4096, 2048, 1024)]
    problems += [Problem("matmul", "256", 3584), MANY_4X4]
    problems += [Problem("matmul", side, type="u32") for side in ("4096", "2048")]
    problems += [Problem("flip", size) for size in ("3840x2160", "7680x4320", "4001x3001")]
    for problem in [*problems, BIG_ADD, Problem("add", "262140x384")]:
        yield row(problem, *peer_kernel(problem))


def round_trip_row(problem: Problem, method: str) -> str:
    ours = gpuworth("bench", *problem.arguments(), "--method", method)[method]
    peer = "NPP, pinned" if problem.op == "flip" else "PyTorch, pinned"
    return row(
        f"`{method}` {problem}, {ours['transfer']}", peer, pinned_peer_round_trip(problem), ours["round_trip_ms"]
    )


def trips() -> Iterator[str]:
    yield HEADER
    for problem in (
        Problem("flip", "320x240"),
        Problem("flip", "3840x2160"),
        BIG_ADD,
        MANY_4X4,
        Problem("matmul", "4096"),
    ):
        yield round_trip_row(problem, "cuda/tuned")
    for method in ("opencl/tuned", "gl/tuned"):
        yield round_trip_row(BIG_ADD, method)


def staged() -> Iterator[str]:
    yield HEADER
    problems = (Problem("flip", "320x240"), Problem("flip", "3840x2160"), BIG_ADD, MANY_4X4, Problem("matmul", "4096"))
    cases = [(problem, "cuda/tuned") for problem in problems] + [(BIG_ADD, "opencl/tuned"), (BIG_ADD, "gl/tuned")]
    for problem, method in cases:
        ours = gpuworth("bench", *problem.arguments(), "--method", method, "--transfer", "staged")[method]
        yield row(f"`{method}` {problem}", "`pageable`", ours["pageable_round_trip_ms"], ours["round_trip_ms"])


def apis() -> Iterator[str]:
    yield HEADER
    both = ("opencl/tuned", "gl/tuned")
    for problem, peer, methods in (
        (Problem("matmul", "4096"), "opencl/clblast", both),
        (Problem("matmul", "2048", type="u32"), "opencl/row-cached", both[:1]),
        *((problem, "cuda/tuned", both) for problem in (Problem("flip", "7680x4320"), BIG_ADD, MANY_4X4)),
    ):
        times = cold_kernels(problem, peer, *methods)
        for method in methods:
            yield row(f"`{method}` {problem}", f"`{peer}`", times[peer], times[method])


def random_problem() -> Problem:
    def side(most: int) -> int:
        return round(math.pow(most, random.random()))

    while True:
        op = random.choice(["flip", "add", *["matmul"] * 6])
        if op == "matmul":
            batched = random.random() < 0.3
            size = "x".join(str(side(300 if batched else 30_000)) for _ in range(3))
            problem = Problem(
                op, size, side(100_000) if batched else 1, "f32" if batched else random.choice(["f32", "f32", "u32"])
            )
        else:
            problem = Problem(op, f"{side(9000)}x{side(9000)}")
        if 1e6 < sum(map(math.prod, problem.shapes())) < 6e7:
            return problem


def shapes() -> Iterator[str]:
    yield HEADER
    for _ in range(16):
        problem = random_problem()
        yield row(problem, *peer_kernel(problem))


def generate_operands(kind: str, m: int, n: int, k: int) -> tuple[Any, Any]:
    """An m x k and a k x n matrix on the GPU. The structured kinds need m = n = k."""
    torch.manual_seed(1)
    a, b = (torch.randn(shape, dtype=torch.float64, device="cuda") for shape in ((m, k), (k, n)))
    index = torch.arange(k, dtype=torch.float64, device="cuda")

    def draw_scales(count: int, decades: float) -> Any:
        return 10 ** (decades * (2 * torch.rand(count, dtype=torch.float64, device="cuda") - 1))

    match kind:
        case "positive":
            a, b = torch.rand_like(a), torch.rand_like(b)
        case "relu":
            a = a.relu()
        case "softmax":
            a = (4 * a).softmax(1)
        case "lognormal":
            a, b = (3 * a).exp(), (3 * b).exp()
        case "rbf":
            a = b = (-400 * ((index[:, None] - index) / k) ** 2).exp()
        case "decaying":
            a = b = (-0.3 * (index[:, None] - index).abs()).exp()
        case "mixed_units":
            a = a * draw_scales(k, 4)
        case "scaled_along_k":
            scales = draw_scales(k, 15)
            a, b = a * scales, b / scales[:, None]
        case "scaled_lines":
            a, b = a * draw_scales(m, 8)[:, None], b * draw_scales(n, 8)
        case "hilbert":
            a = b = 1 / (index[:, None] + index + 1)
        case "dft":
            a = (2 * math.pi * index.outer(index) / k).cos()
        case "banded":
            a, b = (matrix.tril(5).triu(-5) for matrix in (a, b))
        case "sparse":
            a, b = (matrix * (torch.rand_like(matrix) < 0.01) for matrix in (a, b))
        case "permutation":
            a = torch.eye(k, device="cuda")[torch.randperm(k, device="cuda")]
    return a.float(), b.float()


def measure_errors(product: Any, exact: Any) -> tuple[float, float]:
    """The relative error in the Frobenius norm, and that of the worst row."""
    difference = product - exact
    row_errors = difference.norm(dim=1) / exact.norm(dim=1).clamp(min=sys.float_info.min)
    return float(difference.norm() / exact.norm()), float(row_errors.max())


def format_kind_row(kind: str, m: int, n: int, k: int) -> str:
    a, b = generate_operands(kind, m, n, k)
    with tempfile.TemporaryDirectory() as directory:
        a_path, b_path, c_path = (str(Path(directory, f"{kind}-{m}-{letter}.npy")) for letter in "abc")
        np.save(a_path, a.cpu().numpy())
        np.save(b_path, b.cpu().numpy())
        arguments = ["matmul", a_path, b_path, "--method", "cuda/tuned", "--transfer", "pinned"]
        gpuworth("run", *arguments, "--out", c_path)
        output = torch.from_numpy(np.load(c_path)).cuda()
        results = gpuworth("bench", *arguments, "--cold")
    # cuBLAS takes the same time on any data.
    their_ms = cold_kernels(Problem("matmul", f"{m}x{n}x{k}"), "cuda/cublas")["cuda/cublas"]
    our_ms = results["cuda/tuned"]["kernel_ms"]
    exact = a.double() @ b.double()
    errors = zip(measure_errors(a @ b, exact), measure_errors(output, exact), strict=True)
    cells = [kind, m if m == n == k else f"{m}x{n}x{k}", f"{our_ms:.3g}", f"{their_ms / our_ms:.2f}x"]
    cells += [f"{error:.1e}" for pair in errors for error in pair]
    return "| " + " | ".join(map(str, [*cells, results["cuda/tuned"]["route"].split(":")[0]])) + " |"


KINDS = (
    "normal positive relu hilbert dft softmax lognormal rbf decaying mixed_units scaled_along_k banded sparse "
    "permutation"
)
KIND_HEADER = (
    "| Data | Size | Our ms | Ratio | cuBLAS's error | Ours | cuBLAS's worst row | Ours | Route |\n"
    "|---|--:|--:|--:|--:|--:|--:|--:|---|"
)


def kinds() -> Iterator[str]:
    yield KIND_HEADER
    for side in (2048, 3001, 4096):
        for kind in KINDS.split():
            yield format_kind_row(kind, side, side, side)


def errors() -> Iterator[str]:
    yield KIND_HEADER
    for sides in ((1024, 1024, 1024), (6001, 70, 2051)):
        for kind in ("normal", "positive", "scaled_lines", "scaled_along_k", "sparse"):
            yield format_kind_row(kind, *sides)


if __name__ == "__main__":
    sections = {section.__name__: section for section in (kernels, trips, staged, apis, shapes, kinds, errors)}
    for title in sys.argv[2:] or sections:
        print(f"\n## {title} on {torch.cuda.get_device_name()}\n")
        for line in sections[title]():
            print(line, flush=True)
