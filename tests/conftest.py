"""Runs the built program as a user would."""

import json
import os
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

BUILD = Path(os.environ.get("GPUWORTH_BUILD", Path(__file__).parents[1] / "build"))
# Options for `render` that play a chart of each view, from the built-in results.
CHARTS_TALK = ("--scenes", Path(__file__).parent / "support/charts_talk.toml", "--replay", "h100")


class Program:
    """The program, in a scratch folder and with no display."""

    def __init__(self, name: str, folder: Path) -> None:
        self.path = BUILD / name
        self.folder = folder
        hidden = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
        self.environment = {key: value for key, value in os.environ.items() if key not in hidden}
        self.environment["XDG_CONFIG_HOME"] = str(folder / "config")
        self.environment["GPUWORTH_STAGING_RING"] = "1"

    def start(self, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        command = [str(self.path), *map(str, arguments)]
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")} | options
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, text=True, errors="replace", **pipes)

    def __call__(self, *arguments: object, code: int = 0, stdin: str = "", **options: Any) -> tuple[str, str]:
        """Returns standard output and standard error."""
        process = self.start(*arguments, **options)
        output, errors = process.communicate(stdin, timeout=300)
        assert process.returncode == code, errors
        return output, errors

    def results(self, *arguments: object, code: int = 0) -> list[dict[str, Any]]:
        return json.loads(self(*arguments, "--json", "-", code=code)[0])["results"]

    def refusal(self, *arguments: object) -> str:
        """Expects exit 2 with nothing written, and returns the message."""
        before = set(self.folder.rglob("*"))
        output, errors = self(*arguments, code=2)
        assert not output
        assert set(self.folder.rglob("*")) == before
        return errors


@pytest.fixture
def gpuworth(tmp_path: Path) -> Program:
    return Program("gpuworth", tmp_path)


@pytest.fixture
def faulty(tmp_path: Path) -> Program:
    return Program("gpuworth-faulty", tmp_path)


@pytest.fixture(scope="module")
def display() -> Iterator[str]:
    reader, writer = os.pipe()
    command = ["Xvfb", "-displayfd", str(writer), "-screen", "0", "960x540x24", "-noreset", "-nolisten", "tcp"]
    with subprocess.Popen(command, pass_fds=[writer]) as server:
        os.close(writer)
        with os.fdopen(reader) as pipe:
            yield ":" + pipe.readline().strip()
        server.terminate()
