"""Keyboard layouts, scaled outputs, other scripts and old GL versions."""

import os
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest
from conftest import BUILD, CHARTS_TALK, Program
from PIL import Image, ImageDraw, ImageFont
from support.processes import wait_until
from support.window import Window

# X keycodes of physical keys, named by the US layout.
KEYCODES = {"1": 10, "q": 24, "t": 28, "a": 38, "s": 39}
CJK_FONT = Path("/usr/share/fonts/truetype/wqy/wqy-microhei.ttc")
REPLAY = (*CHARTS_TALK, "--frames", 1)


def press_physical_keys(window: Window, *keys: str) -> None:
    window.press(*(str(KEYCODES[key]) for key in keys))


def set_keyboard_layout(display: str, layout: str) -> None:
    subprocess.run(["setxkbmap", "-display", display, layout], check=True)


@pytest.fixture
def resettable_display(display: str) -> Iterator[str]:
    yield display
    set_keyboard_layout(display, "us")


def test_shortcuts_under_a_russian_layout(gpuworth: Program, resettable_display: str) -> None:
    set_keyboard_layout(resettable_display, "ru")
    with Window(gpuworth, resettable_display, "add", "--size", 10, "--method", "cpu/loop") as window:
        window.expect("cpu/loop: ok")
        press_physical_keys(window, "t")
        window.expect("add 10 u32, cpu/loop: ok")
        press_physical_keys(window, "s")
        window.enter("25")
        window.expect("add 25 u32, cpu/loop: ok")
        press_physical_keys(window, "q")
        assert window.process.wait(timeout=60) == 0


def test_shortcuts_under_a_french_layout(gpuworth: Program, resettable_display: str) -> None:
    set_keyboard_layout(resettable_display, "fr")
    with Window(gpuworth, resettable_display, "matmul", "--size", 4, "--method", "cpu/tuned") as window:
        window.expect("cpu/tuned: ok")
        press_physical_keys(window, "1")
        window.expect("matmul 4x4x4 f32, cpu/loop: ok")
        window.press("bracketright")  # With AltGr.
        window.expect("matmul 4x4x4 f32, batch 16, cpu/loop: ok")
        window.press("bracketleft")  # With AltGr, in the digit row.
        window.expect("matmul 4x4x4 f32, cpu/loop: ok")
        press_physical_keys(window, "q")  # It types "a".
        wait_until(lambda: " add " in window.title(), "the add operation")
        press_physical_keys(window, "a")  # It types "q".
        assert window.process.wait(timeout=60) == 0


def read_frame(directory: Path) -> np.ndarray:
    return np.asarray(Image.open(directory / "frame_00000.png").convert("L"), int)


# With 2.1, only an OpenGL ES context is new enough.
@pytest.mark.parametrize("gl_version", ["3.1", "2.1"])
def test_draws_without_opengl_3_2(gpuworth: Program, display: str, tmp_path: Path, gl_version: str) -> None:
    gpuworth("render", *REPLAY, "--window", "640x360", "--out", "expected")
    gpuworth.environment["MESA_GL_VERSION_OVERRIDE"] = gl_version
    gpuworth("render", *REPLAY, "--window", "640x360", "--out", "actual")
    assert np.abs(read_frame(tmp_path / "actual") - read_frame(tmp_path / "expected")).max() <= 2
    unit_test = [str(BUILD / "unit-tests"), "--gtest_filter=DrawLists.*"]
    assert "PASSED  ] 1 test" in subprocess.check_output(unit_test, env=gpuworth.environment, text=True)

    with Window(gpuworth, display, "flip", "--size", "64x48", "--method", "cpu/loop") as window:
        window.expect("cpu/loop: ok")
        window.press("F12")
        wait_until(lambda: list(tmp_path.glob("*.png")), "the screenshot")
    [screenshot] = tmp_path.glob("*.png")
    assert np.asarray(Image.open(screenshot).convert("L")).std() > 10


def test_draws_every_pixel_of_a_scaled_wayland_output(gpuworth: Program, display: str, tmp_path: Path) -> None:
    """Weston runs inside Xvfb, which gives it a keyboard and a mouse. Its 960x540 pixels are 480x270 units."""
    runtime_directory = tmp_path / "runtime"
    runtime_directory.mkdir(mode=0o700)
    gpuworth.environment |= {"XDG_RUNTIME_DIR": str(runtime_directory)}
    x11_environment = gpuworth.environment | {"DISPLAY": display}
    command = "weston --backend=x11-backend.so --shell=kiosk-shell.so --use-pixman --no-config --socket=weston"
    command += " --width=480 --height=270 --scale=2"
    gpuworth.environment |= {"WAYLAND_DISPLAY": "weston", "SDL_VIDEODRIVER": "wayland", "WAYLAND_DEBUG": "client"}
    log = tmp_path / "protocol.log"

    def wait_for_title(ending: str) -> None:
        wait_until(lambda: f'{ending}")' in log.read_text(errors="replace"), f"a title ending in '{ending}'")

    def send_input(arguments: str) -> None:
        subprocess.run(["xdotool", *arguments.split()], env=x11_environment, check=True)

    with subprocess.Popen(command.split(), env=x11_environment, stderr=subprocess.DEVNULL) as weston:
        try:
            wait_until((runtime_directory / "weston").exists, "the compositor")
            with log.open("w") as log_file:
                process = gpuworth.start("matmul", "--size", 3, "--method", "cpu/tuned", stderr=log_file)
            wait_for_title("cpu/tuned: ok")
            # With no window manager, an earlier test's window can leave the input focus at None, which drops all keys.
            send_input("search --sync --class Weston windowfocus --sync")
            send_input("mousemove 500 168 sleep 0.5 click 1")
            wait_for_title("cpu/loop: ok")
            send_input("key F12")
            wait_until(lambda: list(tmp_path.glob("*.png")), "the screenshot")
            send_input("key q")
            assert process.wait(timeout=60) == 0
        finally:
            weston.terminate()
    [screenshot] = tmp_path.glob("*.png")
    assert Image.open(screenshot).size == (960, 540)


def use_only_fonts(gpuworth: Program, *fonts: Path) -> None:
    directory = gpuworth.folder / "fonts"
    directory.mkdir()
    for font in fonts:
        (directory / font.name).symlink_to(font)
    config = gpuworth.folder / "fonts.conf"
    config.write_text(f"<fontconfig><dir>{directory}</dir><cachedir>{directory}/cache</cachedir></fontconfig>")
    gpuworth.environment["FONTCONFIG_FILE"] = os.fspath(config)


def render_captions(gpuworth: Program, *captions: str) -> list[np.ndarray]:
    """Returns the caption's line in one frame for each caption."""
    scene = '[[scene]]\nproblem = "flip"\nsize = "3840x2160"\nmethods = ["cpu/loop"]\nduration = 1\ncaption = "{}"\n'
    (gpuworth.folder / "talk.toml").write_text("".join(map(scene.format, captions)))
    gpuworth("render", "--scenes", "talk.toml", "--replay", "h100", "--fps", 1, "--out", "frames")
    paths = sorted(gpuworth.folder.glob("frames/*.png"))
    assert len(paths) == len(captions)
    return [np.asarray(Image.open(path).convert("L"))[884:942] for path in paths]


def normalize_text_image(pixels: np.ndarray) -> np.ndarray:
    """The bounding box of the bright pixels, at a fixed size."""
    box = Image.fromarray(pixels > 128).getbbox()
    return np.asarray(Image.fromarray(pixels).crop(box).resize((96, 16), Image.Resampling.BOX), float).ravel()


def test_cjk_captions_match_pillows_drawing(gpuworth: Program) -> None:
    use_only_fonts(gpuworth, CJK_FONT)
    captions = ["矩阵乘法更快", "行列のかけ算", "행렬곱셈속도"]
    for caption, footer in zip(captions, render_captions(gpuworth, *captions), strict=True):
        expected = Image.new("L", (1200, 240))
        ImageDraw.Draw(expected).text((10, 10), caption, 255, ImageFont.truetype(CJK_FONT.as_posix(), 160))
        correlation = np.corrcoef(normalize_text_image(footer), normalize_text_image(np.asarray(expected)))[0, 1]
        assert correlation > 0.8, caption


def test_characters_that_no_font_has_are_question_marks(gpuworth: Program) -> None:
    use_only_fonts(gpuworth)
    actual, expected = render_captions(gpuworth, "a 行列 b", "a ?? b")
    np.testing.assert_array_equal(actual, expected)


@pytest.mark.parametrize("has_font", [True, False])
def test_doctor_names_a_missing_cjk_font(gpuworth: Program, has_font: bool) -> None:
    use_only_fonts(gpuworth, *[CJK_FONT] * has_font)
    # The other backends' self-tests are slow, and have tests of their own.
    gpuworth.environment |= {"OCL_ICD_VENDORS": "/nonexistent", "__EGL_VENDOR_LIBRARY_DIRS": "/nonexistent"}
    assert ("fonts-noto-cjk" in gpuworth("doctor")[0]) != has_font


def test_cjk_file_names_are_drawn(gpuworth: Program, tmp_path: Path) -> None:
    use_only_fonts(gpuworth, CJK_FONT)
    Image.new("RGB", (5, 4)).save(tmp_path / "写真.png")
    report, _ = gpuworth("run", "flip", "写真.png", "--method", "cpu/loop", "--json", "-")
    frames = []
    for index, name in enumerate(["写真", "사진", "??"]):
        (tmp_path / "report.json").write_text(report.replace("写真", name))
        gpuworth("render", "--replay", "report.json", "--frames", 1, "--window", "960x540", "--out", index)
        frames.append(read_frame(tmp_path / str(index)).tobytes())
    assert len(set(frames)) == 3
