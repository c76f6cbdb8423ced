"""A talk in the real window: its keys, the speaker's terminal, and measuring while it is given."""

import os
import pty
import select
import signal
import subprocess
from pathlib import Path

import numpy as np
from conftest import Program
from PIL import Image
from support.processes import hanging_worker, wait_until
from support.window import Window

SLIDE = '[[scene]]\nview = "slide"\ncaption = "{}"\n'
ADD = '[[scene]]\nproblem = "add"\n{}\nmethods = "{}"\n'


def take_screenshot(window: Window, directory: Path) -> np.ndarray:
    window.press("F12")
    wait_until(lambda: any(directory.glob("gpuworth-*.png")), "the screenshot")
    (path,) = directory.glob("gpuworth-*.png")
    pixels = np.asarray(Image.open(path))
    path.unlink()
    return pixels


def test_clicker_keys_drive_the_talk_and_the_speaker_can_jump(gpuworth: Program, display: str, tmp_path: Path) -> None:
    talk = SLIDE.format("First") + 'bullets = ["a", "b"]\nspeaker_notes = "Say \\u001b[2J hello"\n'
    talk += ADD.format("size = 100", "cpu/loop") + 'speaker_notes = "It takes {cpu}."\n' + SLIDE.format("Last")
    (tmp_path / "talk.toml").write_text(talk)
    with Window(gpuworth, display, "present", "talk.toml") as window:
        for keys, title in (
            ("Right Down", "scene 1, slide, bullet 2 of 2"),
            ("space", "scene 2, add 100 f32, cpu/loop: ok"),
            ("Left Up", "scene 1, slide, bullet 1 of 2"),
            ("period", "blank"),
            ("Next", "scene 1, slide, bullet 1 of 2"),
            ("g 3 Return w", "scene 3, slide"),
            ("Prior", "scene 2, add 100 f32, cpu/loop: ok"),
        ):
            window.press(*keys.split())
            window.expect(title)
        assert not (tmp_path / "gpuworth-scenes.toml").exists()
        window.press("shift+Right")
        wait_until(lambda: window.title().startswith("gpuworth: add "), "another size")
        window.press("b")
        assert not take_screenshot(window, tmp_path).any()
        notes = window.quit()
    assert "Scene 1 of 3: First\n\nSay \\x1b[2J hello\n\nNext: Add, race\n" in notes and "\x1b" not in notes
    assert "s.\n\nNext: Last" in notes


def test_slides_go_on_while_a_later_scene_is_measured_and_fails(faulty: Program, display: str, tmp_path: Path) -> None:
    talk = SLIDE.format("First") + SLIDE.format("Second") + ADD.format("size = 9", "faulty/hang")
    (tmp_path / "talk.toml").write_text(talk + ADD.format('files = "a.csv"', "cpu/loop"))
    (tmp_path / "a.csv").write_text("1,2\n")
    with Window(faulty, display, "present", "talk.toml", "--timeout", 600) as window:
        worker = hanging_worker(window.process.pid)
        window.press("Next")
        window.expect("scene 2, slide")
        window.press("Next")
        window.expect("scene 3: measuring")
        (tmp_path / "a.csv").unlink()
        os.kill(worker, signal.SIGKILL)
        window.expect("faulty/hang: failed")
        window.press("Next")
        window.expect("scene 4: failed")
        window.press("Home")
        window.expect("scene 1, slide")
        window.press("q")
        assert "talk.toml:11: a.csv: No such file" in window.process.communicate(timeout=60)[1]


def test_saving_the_scene_file_reloads_it_at_the_same_scene(gpuworth: Program, display: str, tmp_path: Path) -> None:
    def save_by_renaming(text: str) -> None:
        (tmp_path / "swap").write_text(text)
        (tmp_path / "swap").rename(tmp_path / "talk.toml")

    scene = ADD.format('caption = "Sum"\nsize = {}', "cpu/loop")
    replayed = '[[scene]]\nproblem = "flip"\nsize = "320x240"\nmethods = "cpu/loop"\nreplay = "h100"\n'
    save_by_renaming(scene.format(100))
    with Window(gpuworth, display, "present", "talk.toml") as window:
        window.expect("scene 1, add 100 f32, cpu/loop: ok")
        save_by_renaming("[[scene")
        window.wait_for_error("talk.toml:1: not valid TOML")
        assert window.title().endswith("scene 1, add 100 f32, cpu/loop: ok")
        save_by_renaming(replayed + scene.format(200))
        window.expect("scene 2, add 200 f32, cpu/loop: ok")
        window.press("Left")
        window.expect("scene 1, replay, flip 320x240 rgb8, cpu/loop: ok")
        window.press("Right")
        window.expect("scene 2, add 200 f32, cpu/loop: ok")
        (tmp_path / "a.csv").write_text("1,2\n3,4\n")
        save_by_renaming(ADD.format('files = "a.csv"', "cpu/loop"))
        window.expect("scene 1, add 2x2 f32, cpu/loop: ok")
        (tmp_path / "a.csv").write_text("1,2\n3,4\n5,6\n")
        window.expect("scene 1, add 3x2 f32, cpu/loop: ok")
        window.quit()


def test_controls_hide_until_the_mouse_moves(gpuworth: Program, display: str, tmp_path: Path) -> None:
    def shows_view_tabs() -> bool:
        return bool(np.ptp(take_screenshot(window, tmp_path)[:40, 600:].reshape(-1, 3), axis=0).any())

    def move_mouse_and_look() -> bool:
        window.xdotool("mousemove_relative", "--", "0", "-1")
        return shows_view_tabs()

    (tmp_path / "talk.toml").write_text('[[scene]]\nproblem = "flip"\nsize = "320x240"\n')
    with Window(gpuworth, display, "present", "talk.toml", "--replay", "h100") as window:
        wait_until(move_mouse_and_look, "the controls to show")
        window.press("z")
        wait_until(lambda: not shows_view_tabs(), "the controls to hide")
        window.quit()


def test_a_terminal_gets_a_running_clock(gpuworth: Program, display: str, tmp_path: Path) -> None:
    (tmp_path / "talk.toml").write_text(SLIDE.format("First") + SLIDE.format("Second"))
    reader, writer = pty.openpty()
    output = bytearray()

    def has_running_clock() -> bool:
        if select.select([reader], [], [], 0)[0]:
            output.extend(os.read(reader, 4096))
        return output.partition(b"Scene 2 of 2")[2].count(b" elapsed") >= 2

    start = gpuworth.start
    gpuworth.start = lambda *arguments: start(*arguments, stdout=writer, stderr=subprocess.PIPE)  # type: ignore[method-assign]
    with Window(gpuworth, display, "present", "talk.toml") as window:
        window.press("Next")
        wait_until(has_running_clock, "the clock")
        window.quit()
    os.close(reader)
    os.close(writer)
