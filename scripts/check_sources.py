#!/usr/bin/env python3
"""Runs clang-tidy, or a compiler's syntax check, on source files, many to a translation unit.

Most of the time goes on library headers, which files joined end to end share. The files that a batch's messages point
into are checked again alone, so every message is about a real file, and a name clash between files costs only time.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from bisect import bisect_left
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
# backends/dsl is apart, because its `using enum` clashes with the kernel language's functions.
JOINED_DIRECTORIES = [ROOT / name for name in ("core", "backends", "backends/dsl", "app", "tests/unit")]
TIDY = ["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}", "--extra-arg=-Wno-unknown-warning-option"]


@dataclass
class Batch:
    paths: list[Path]
    flags: list[str]


# Makes the command that checks a file with some compiler flags.
CommandFactory = Callable[[str, list[str]], list[str]]


def built_batches() -> list[Batch]:
    """The build's translation units, with those of each of `JOINED_DIRECTORIES` merged into one."""
    batches = []
    merged: dict[Path, Batch] = {}
    for row in json.loads((BUILD / "compile_commands.json").read_text()):
        file = Path(row["file"])
        members = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        flags = shlex.split(row["command"].split(" -o ")[0].replace("-isystem ", "-isystem"))[1:]
        paths = [Path(member).resolve() for member in members]
        directory = next((parent for parent in paths[0].parents if parent in JOINED_DIRECTORIES), None)
        # Highway includes a file again for each instruction set.
        if directory is None or paths[0].suffix == ".cu" or "foreach_target" in paths[0].read_text():
            batches.append(Batch(paths, flags))
            continue
        batch = merged.setdefault(directory, Batch([], []))
        batch.paths += [path for path in paths if path.is_relative_to(directory)]
        batch.flags += [flag for flag in flags if flag not in batch.flags]
    return [*merged.values(), *batches]


def cuda_flags(include: str) -> list[str]:
    only_host = ("-x", "cuda", "--cuda-host-only", "-nocudalib", "-nocudainc")
    return ["-std=c++20", f"-I{ROOT}", *only_host, "-isystem", include, "-include", str(ROOT / ".ci/cuda_for_tidy.h")]


def batches_of(files: list[Path], cuda_include: str) -> list[Batch]:
    built = [batch for batch in built_batches() if batch.paths[0].suffix != ".cu"]
    batches = [Batch([path for path in batch.paths if path in files], batch.flags) for batch in built]
    batches.append(Batch([path for path in files if path.suffix == ".cu"], cuda_flags(cuda_include)))
    for path in set(files).difference(*(batch.paths for batch in batches)):
        # A file that this build leaves out borrows from its nearest neighbour.
        nearest = max(built, key=lambda batch: len(os.path.commonpath([path, batch.paths[0]])))
        batches.append(Batch([path], nearest.flags))
    return sorted((batch for batch in batches if batch.paths), key=lambda batch: -len(batch.paths))


def find_failing_paths(batch: Batch, output: str, joined_name: str) -> list[Path]:
    """The members that the errors lie in. An error in a header or without a location could come from any of them."""
    texts = [path.read_text() for path in batch.paths]
    line_ends = list(accumulate(text.count("\n") + 1 for text in texts))
    failing: set[Path] = set()
    for name, line, message in re.findall(r"^(.*):(\d+):\d+: error: (.*)", output, re.MULTILINE):
        if name == joined_name and "clang-diagnostic-error" not in message:
            failing.add(batch.paths[bisect_left(line_ends, int(line))])
        elif "readability-redundant-declaration" in message:  # Joining puts definitions before their header.
            includers = [path for path, text in zip(batch.paths, texts, strict=True) if f'/{Path(name).name}"' in text]
            failing.update(includers or batch.paths)
        else:
            return batch.paths
    return sorted(failing) or batch.paths


def complaints(batch: Batch, make_command: CommandFactory) -> str:
    first, half = batch.paths[0], len(batch.paths) // 2
    with tempfile.NamedTemporaryFile("w", suffix=first.suffix, dir=BUILD) as joined:
        joined.write("\n".join(path.read_text() for path in batch.paths))
        joined.flush()
        file = joined.name if half else str(first)
        done = subprocess.run(make_command(file, batch.flags), capture_output=True, text=True)
    if done.returncode == 0:
        return ""
    if not half:
        return done.stdout + done.stderr
    failing = find_failing_paths(batch, done.stdout + done.stderr, file)
    parts = (
        [batch.paths[:half], batch.paths[half:]] if set(failing) == set(batch.paths) else [[path] for path in failing]
    )
    return "".join(complaints(Batch(paths, batch.flags), make_command) for paths in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cuda", default="", help="the toolkit's include directory, for .cu files")
    parser.add_argument("files", nargs="+", type=lambda name: Path(name).resolve())
    checker = parser.add_mutually_exclusive_group(required=True)
    checker.add_argument("--gcc-install-dir", help="run clang-tidy, with this GCC's libstdc++ headers")
    checker.add_argument("--compiler", type=shlex.split, help="run this command instead")
    arguments = parser.parse_args()

    def make_command(file: str, flags: list[str]) -> list[str]:
        if arguments.compiler:
            return [*arguments.compiler, *flags, "-O0", "-fPIC", "-fsyntax-only", file]
        clang_flags = [flag for flag in flags if not flag.startswith(("-fno-tree-", "--param="))]  # Only GCC has these.
        return [*TIDY, f"--extra-arg=--gcc-install-dir={arguments.gcc_install_dir}", file, "--", *clang_flags]

    batches = batches_of(arguments.files, arguments.cuda)
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", len(os.sched_getaffinity(0))))) as pool:
        sys.exit("".join(pool.map(lambda batch: complaints(batch, make_command), batches)) or 0)


if __name__ == "__main__":
    main()
