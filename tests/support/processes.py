"""Watching the program's worker processes."""

import time
from collections.abc import Callable
from pathlib import Path


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.02)


def read_process_file(path: Path) -> str:
    """Empty if the process or thread has exited."""
    try:
        return path.read_text()
    except OSError:
        return ""


def workers_of(pid: int) -> set[int]:
    try:
        threads = list(Path(f"/proc/{pid}/task").iterdir())
    except OSError:
        return set()
    return {int(child) for thread in threads for child in read_process_file(thread / "children").split()}


def is_alive(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def hanging_worker(pid: int) -> int:
    """Waits for a faulty method to hang, which renames its process."""

    found: list[int] = []

    def find_worker() -> bool:
        found.extend(one for one in workers_of(pid) if read_process_file(Path(f"/proc/{one}/comm")) == "hanging\n")
        return bool(found)

    wait_until(find_worker, "the hanging worker")
    return found[0]
