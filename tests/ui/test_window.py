"""Choosing what the real window runs."""

import signal
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from PIL import Image
from support.processes import wait_until
from support.window import Window


def test_keys_and_clicks_change_what_runs(gpuworth: Program, display: str, tmp_path: Path) -> None:
    np.save(tmp_path / "m.npy", np.ones((3, 3), "f4"))
    with Window(gpuworth, display, "flip", "--size", "320x240", "--method", "cpu/loop") as window:
        window.expect("flip 320x240 rgb8, cpu/loop: ok")
        window.press("Right", "9")
        window.expect("flip 640x480 rgb8, gl/tuned: ok")
        window.press("m", "Left", "Left", "t", "bracketright")
        window.expect("matmul 128x128x128 u32, batch 16, gl/tuned: ok")
        window.press("Up", "Up", "question", "Escape", "s")
        window.enter("5x6x7")
        window.expect("matmul 5x6x7 u32, batch 16, opencl/tuned: ok")
        window.press("o")
        window.enter("m.npy")
        window.enter("m.npy")
        window.expect("matmul 3x3x3 f32, opencl/tuned: ok")
        window.press("o")
        window.enter("missing.png")
        window.click(500, 168)
        window.expect("matmul 3x3x3 f32, cpu/loop: ok")
        window.quit()


def test_text_typed_at_once_reaches_the_box_that_a_key_opens(gpuworth: Program, display: str, tmp_path: Path) -> None:
    np.save(tmp_path / "a.npy", np.ones((3, 3), "f4"))
    with Window(gpuworth, display, "add", "--size", 10, "--method", "cpu/loop") as window:
        window.xdotool("type", "--delay", "0", "s2345\r")
        window.expect("add 2345 f32, cpu/loop: ok")
        window.xdotool("type", "--delay", "0", "oa.npy\r")
        window.enter("a.npy")
        window.expect("add 3x3 f32, cpu/loop: ok")


@pytest.mark.parametrize(("keys", "expected"), [("as", "add 23 f32"), ("]s", "matmul 23x23x23 f32, batch 256")])
def test_the_size_dialog_follows_keys_whose_problem_has_not_loaded(
    gpuworth: Program, display: str, keys: str, expected: str
) -> None:
    with Window(gpuworth, display, "matmul", "--size", 4, "--batch", 16, "--method", "cpu/loop") as window:
        window.expect("batch 16, cpu/loop: ok")
        window.process.send_signal(signal.SIGSTOP)  # All the keys then arrive in one frame.
        window.xdotool("type", "--delay", "0", keys + "23\r")
        window.process.send_signal(signal.SIGCONT)
        window.expect(f"{expected}, cpu/loop: ok")


def test_outlives_a_hang_and_a_crash(faulty: Program, display: str) -> None:
    with Window(faulty, display, "add", "--size", 1000, "--method", "faulty/hang") as window:
        window.expect("faulty/hang: working")
        window.press("l")
        window.xdotool("sleep", "1")
        window.press("Down")
        window.expect("faulty/crash: failed")
        window.press("Down")
        window.expect("faulty/overrun: wrong")
        window.press("1")
        window.expect("cpu/loop: ok")
        window.quit()


def test_outlives_its_file(gpuworth: Program, display: str, tmp_path: Path) -> None:
    Image.new("RGB", (5, 4)).save(tmp_path / "a.png")
    with Window(gpuworth, display, "a.png", "--method", "cpu/loop") as window:
        window.expect("cpu/loop: ok")
        (tmp_path / "a.png").unlink()
        window.press("9")
        window.expect("gl/tuned: failed")
        window.press("p", "1")
        wait_until(lambda: "320x240" in window.title(), "the preset")
        window.press("2")
        window.expect("flip 320x240 rgb8, cpu/memcpy: ok")
        window.quit()


def test_a_classic_flag_opens_test_bmp_and_prints_each_frame(gpuworth: Program, display: str, tmp_path: Path) -> None:
    Image.new("RGB", (33, 21)).save(tmp_path / "test.bmp")
    with Window(gpuworth, display, "-C") as window:
        window.expect("flip 33x21 rgb8, cpu/memcpy: ok")
        lines = [line.split() for line in window.quit().splitlines()]
    assert lines and all(method == "cpu/memcpy" and float(time) >= 0 for method, time, _ in lines)


def test_a_bad_file_on_the_command_line_ends_the_window(gpuworth: Program, display: str, tmp_path: Path) -> None:
    (tmp_path / "a.png").write_text("words")
    gpuworth.environment["DISPLAY"] = display
    assert "not a BMP, PNG or JPEG" in gpuworth.refusal("a.png")
