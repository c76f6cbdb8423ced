"""The real window under Xvfb, driven by real keys and clicks, and watched through its title."""

import os
import select
import subprocess
from collections.abc import Callable

from conftest import Program
from support.processes import wait_until


class Window:
    def __init__(self, program: Program, display: str, *arguments: object) -> None:
        program.environment["DISPLAY"] = display
        self.environment = program.environment
        self.process = program.start(*arguments, "--window", "960x540")

    def __enter__(self) -> "Window":
        wait_until(lambda: self.title().startswith("gpuworth"), "the first frame")
        self.xdotool("mousemove", "480", "535", "search", "--name", "^gpuworth", "windowfocus", "--sync")
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    def xdotool(self, *words: str) -> str:
        return subprocess.run(
            ["xdotool", *words], env=self.environment, capture_output=True, text=True, check=False
        ).stdout

    def title(self) -> str:
        assert self.process.poll() is None, self.process.communicate()
        return self.xdotool("search", "--name", "^gpuworth", "getwindowname").strip()

    def expect(self, ending: str) -> None:
        self.wait_for_title(lambda title: title.endswith(ending), f"a title ending in '{ending}'")

    def wait_for_title(self, condition: Callable[[str], bool], description: str) -> None:
        try:
            wait_until(lambda: condition(self.title()), description)
        except AssertionError as error:
            error.add_note(f"The title is '{self.title()}'")
            raise

    def wait_for_error(self, text: str) -> None:
        errors = bytearray()

        def has_text() -> bool:
            if select.select([self.process.stderr], [], [], 0)[0]:
                errors.extend(os.read(self.process.stderr.fileno(), 4096))
            return text.encode() in errors

        wait_until(has_text, f"'{text}' on standard error")

    def press(self, *keys: str) -> None:
        self.xdotool("key", "--delay", "120", *keys)

    def enter(self, text: str) -> None:
        self.xdotool("sleep", "0.7", "type", "--delay", "60", text)
        self.xdotool("key", "Return")

    def click(self, x: int, y: int) -> None:
        self.xdotool("mousemove", str(x), str(y), "sleep", "0.3", "click", "1")

    def quit(self) -> str:
        self.press("q")
        output, errors = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, errors
        return output
