#!/usr/bin/env python3
"""Checks that each source file includes only from its own layer and from those above it in cmake/layers.txt."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SOURCE_SUFFIXES = {".cpp", ".h", ".cu", ".cuh"}
# The installed headers are included by their installed names.
INCLUDE_ALIASES = {"gpuworth": "backends/dsl"}


def read_layer_ranks(root: Path) -> dict[str, int]:
    lines = [line for line in (root / "cmake/layers.txt").read_text().splitlines() if not line.startswith("#")]
    return {directory: rank for rank, line in enumerate(lines) for directory in line.split()}


def get_layer(path: str) -> str:
    parts = path.split("/")
    return INCLUDE_ALIASES.get(parts[0], "/".join(parts[:2]))


def find_violations(root: Path) -> list[str]:
    ranks = read_layer_ranks(root)
    violations = []
    for source in sorted(path for top in ("core", "backends", "app") for path in (root / top).glob("*/**/*")):
        if source.suffix not in SOURCE_SUFFIXES:
            continue
        name = source.relative_to(root).as_posix()
        layer = get_layer(name)
        if layer not in ranks:
            violations.append(f"{name}: {layer} is not in cmake/layers.txt")
            continue
        for header in re.findall(r'^#include "([^"]+)"', source.read_text(), re.MULTILINE):
            included_layer = get_layer(header)
            if included_layer != layer and ranks.get(included_layer, len(ranks)) >= ranks[layer]:
                violations.append(f"{name}: includes {header}, but {included_layer} is not above {layer}")
    return violations


if __name__ == "__main__":
    sys.exit("\n".join(find_violations(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT)) or 0)
