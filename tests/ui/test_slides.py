"""Slides, and stills of any scene as PNG and SVG."""

import base64
import io
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import Program
from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"
SMALL = ("--window", "640x360")
SLIDE = '[[scene]]\nview = "slide"\ncaption = "Title"\n'
FLIP = '[[scene]]\nname = "flip"\nproblem = "flip"\nsize = "3840x2160"\nmethods = ["cpu/tuned", "cuda/tuned"]\n'
ADD = '[[scene]]\nname = "{}"\nproblem = "add"\nsize = {}\nmethods = "cpu/loop"\n'


def render_svg(gpuworth: Program, talk: str, *options: object) -> ElementTree.Element:
    (gpuworth.folder / "t.toml").write_text(talk)
    gpuworth("render", "--scenes", "t.toml", "--out", "s.svg", *options)
    return ElementTree.parse(gpuworth.folder / "s.svg").getroot()


def get_texts(svg: ElementTree.Element) -> list[str]:
    return [element.text or "" for element in svg.iter(f"{SVG}text")]


def test_a_slide_takes_figures_from_a_later_scene_and_names_the_replay(gpuworth: Program) -> None:
    talk = SLIDE + 'bullets = ["GPU: {flip: gpu}", "{flip: gpu vs cpu}", "{flip: verdict}"]\n' + FLIP
    texts = get_texts(render_svg(gpuworth, talk, "--replay", "h100", "--scene", 1, "--json", "r.json", *SMALL))
    rows = json.loads((gpuworth.folder / "r.json").read_text())["results"]
    times = {row["method"]: row["round_trip_ms"] for row in rows if row["size"] == "3840x2160"}
    ratio = times["cuda/tuned"] / times["cpu/tuned"]
    assert texts[:3] == ["Title", "GPU: ", f"{1000 * times['cuda/tuned']:.0f} µs"]
    assert texts[3:6] == [f"{ratio:.1f}× as slow as", f"The GPU loses by {ratio:.1f}×.", "Replay"]
    assert "NVIDIA H100" in texts[6]


def test_a_still_measures_only_the_scenes_that_it_shows(gpuworth: Program, tmp_path: Path) -> None:
    talk = ADD.format("a", 11) + ADD.format("b", 12) + SLIDE + 'bullets = ["{b: cpu}", "{b: gpu}"]\n' + SLIDE
    for number, expected_sizes in ((1, [11]), (4, []), (3, [12])):
        texts = get_texts(render_svg(gpuworth, talk, "--scene", number, "--json", "r.json", *SMALL))
        problems = json.loads((tmp_path / "r.json").read_text()).get("problems", [])
        assert [problem["m"] * problem["n"] for problem in problems] == expected_sizes
    assert re.fullmatch(r"[\d.]+ [nµm]s", texts[1]) and texts[2] == "[not measured]" and "Replay" not in texts


def test_a_scene_without_a_gpu_uses_its_replay_file_and_a_slide_marks_those_figures(gpuworth: Program) -> None:
    talk = FLIP.replace("cuda/tuned", "user/absent") + 'replay = "h100"\n' + ADD.format("add", 9)
    talk += SLIDE + 'bullets = ["{flip: cpu}", "{add: cpu}"]\n'
    assert {"Replay", "207 µs"} <= set(get_texts(render_svg(gpuworth, talk, "--scene", 1, *SMALL)))
    texts = get_texts(render_svg(gpuworth, talk, "--scene", 3, *SMALL))
    assert texts[1] == "207 µs*" and not texts[2].endswith("*") and "Replay*" in texts


def test_markup_and_control_characters_stay_text(gpuworth: Program) -> None:
    markup = "</text><script>&amp;]]>--> '%s ##"
    value = json.dumps(markup + "\x1b\x00\uffff")
    escaped = markup + r"\x1b\x00\uffff"
    svg = render_svg(gpuworth, f'[[scene]]\nview = "slide"\ncaption = {value}\nbullets = [{value}]\n', *SMALL)
    assert " ".join(get_texts(svg)) == f"{escaped} {escaped}"
    assert svg.findtext(f"{SVG}title") == escaped
    svg = render_svg(gpuworth, FLIP + f"caption = {value}\n", "--replay", "h100", *SMALL)
    assert any(text.startswith(markup + r"\x1b") for text in get_texts(svg))
    assert {element.tag.removeprefix(SVG) for element in svg.iter()} <= {
        *("svg", "title", "rect", "circle", "polyline", "polygon", "image", "text")
    }


def test_the_svg_has_the_charts_shapes_where_the_png_has_them(gpuworth: Program, tmp_path: Path) -> None:
    talk = '[[scene]]\nproblem = "matmul"\nsize = 2048\nview = "sweep"\nguess = true\n'
    svg = render_svg(gpuworth, talk, "--replay", "h100")
    gpuworth("render", "--scenes", "t.toml", "--replay", "h100", "--out", "s.png")
    pixels = np.asarray(Image.open(tmp_path / "s.png"))
    assert pixels.shape == (1080, 1920, 3) and svg.get("viewBox") == "0 0 1920 1080"
    assert not list(svg.iter(f"{SVG}image"))
    assert "cuda/tuned" in get_texts(svg) and "Explain" not in get_texts(svg)
    curve = max((line.get("points", "").split() for line in svg.iter(f"{SVG}polyline")), key=len)
    assert len(curve) >= 10
    markers = [one.attrib["points"].split() for one in svg.iter(f"{SVG}polygon") if one.get("fill") == "#eba417"]
    centres = [np.array([point.split(",") for point in marker], float).mean(axis=0).astype(int) for marker in markers]
    colours = [tuple(pixels[y, x]) for x, y in centres]
    assert colours.count((0xEB, 0xA4, 0x17)) >= 8  # Other curves cover the rest.


@pytest.mark.parametrize(("width", "factor"), [(300, 1), (3001, 2)])
def test_a_slides_image_matches_pillow(gpuworth: Program, tmp_path: Path, width: int, factor: int) -> None:
    image = Image.fromarray(np.random.default_rng(1).integers(0, 256, (201, width, 3), np.uint8))
    image.save(tmp_path / "a.png")
    (element,) = render_svg(gpuworth, SLIDE + 'image = "a.png"\n', *SMALL).iter(f"{SVG}image")
    encoded = element.attrib["{http://www.w3.org/1999/xlink}href"].removeprefix("data:image/png;base64,")
    embedded = np.asarray(Image.open(io.BytesIO(base64.b64decode(encoded))).convert("RGB"), int)
    assert np.abs(embedded - np.asarray(image.reduce(factor))).max() <= 1
    assert float(element.attrib["width"]) / float(element.attrib["height"]) == pytest.approx(width / 201, rel=0.04)


def test_a_video_reveals_bullets_one_by_one_and_its_results_replay(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "t.toml").write_text(SLIDE + 'bullets = ["One", "Two", "Three"]\nduration = 7\n')
    gpuworth("render", "--scenes", "t.toml", "--fps", 1, *SMALL, "--out", "a")
    gpuworth("render", "--replay", "a/results.json", "--scene", 1, *SMALL, "--out", "s.png")
    frames = [np.asarray(Image.open(path), int) for path in sorted(tmp_path.glob("a/*.png"))]
    assert list(np.sign(np.diff([frame.sum() for frame in frames]))) == [1, 0, 1, 0, 1, 0]
    assert (np.asarray(Image.open(tmp_path / "s.png")) == frames[-1]).all()


def test_text_that_cannot_fit_is_reported_by_line(gpuworth: Program, tmp_path: Path) -> None:
    bullets = "".join(f'"Bullet {number}",\n' for number in range(1, 21))
    tall_code, wide_code = "x;\\n" * 40, "x;\\n" + "y" * 120
    keys = [f"bullets = [\n{bullets}]", f'code = "{tall_code}"', f'code = "{wide_code}"', f'bullets = "{"W" * 60}"']
    talk = "".join(f"{SLIDE}{key}\n" for key in keys) + SLIDE.replace("Title", "word " * 200)
    (tmp_path / "t.toml").write_text(talk)
    for command in (("present", "t.toml"), ("render", "--scenes", "t.toml", "--out", "frames")):
        errors = re.findall(r"t\.toml:(\d+): (.*?) does not fit", gpuworth.refusal(*command))
        lines = [talk.splitlines()[int(line) - 1] for line, _ in errors]
        assert lines[0].lower() == f'"{errors[0][1]}",' and lines[1:4] == keys[1:]
        assert [what for _, what in errors[1:]] == ["the code", "line 2 of the code", "bullet 1", "the caption"]


def test_characters_that_cannot_be_drawn_are_reported_by_line(gpuworth: Program, tmp_path: Path) -> None:
    causes = {
        "Go 🚀": "above U+FFFF",
        "שלום": "right-to-left",
        "مرحبا": "right-to-left",
        "नमस्ते": "shaping",
        "\u0378": "no installed font",  # An unassigned code point.
    }
    bullets = "".join(f'"{text}",\n' for text in ("Привет 世界 Việt ≈ ✓", *causes))
    talk = f'{SLIDE}bullets = [\n{bullets}]\n{SLIDE}code = "a\\n🚀\\nb\\nשלום"\nspeaker_notes = "שלום"\n'
    talk += '[[scene]]\nproblem = "add"\nsize = 9\nmethods = ["cpu/loop"]\ncaption = "Sum"\nnote = "🚀"\n'
    (tmp_path / "t.toml").write_text(talk)

    def find_reports(messages: str) -> list[tuple[str, str, str]]:
        return re.findall(r":(\d+): (?:in (.*), )?\S+ cannot be drawn: (.*)", messages)

    reports = find_reports(gpuworth("render", "--scenes", "t.toml", "--frames", 1, *SMALL, "--out", "all")[1])
    line_starts = [talk.splitlines()[int(line) - 1].split(" = ")[0] for line, _, _ in reports]
    assert line_starts == [*(f'"{text}",' for text in causes), "code", "code", "[[scene]]"]
    assert all(expected in cause for expected, (_, _, cause) in zip(causes.values(), reports, strict=False))
    assert [part for _, part, _ in reports[5:]] == ["line 2 of the code", "line 4 of the code", "the note"]

    for source in (("--scenes", "t.toml"), ("--replay", "all/results.json")):
        assert find_reports(gpuworth.refusal("present", *(word for word in source if word != "--scenes"))) == reports
        assert find_reports(gpuworth("render", *source, "--scene", 2, *SMALL, "--out", "s.png")[1]) == reports[5:7]
        assert not find_reports(gpuworth("render", *source, "--scene", 2, *SMALL, "--out", "s.svg")[1])


@pytest.mark.parametrize("name", ["s.png", "s.SVG"])
def test_a_still_replaces_only_an_earlier_still(gpuworth: Program, tmp_path: Path, name: str) -> None:
    (tmp_path / "t.toml").write_text(SLIDE)
    command = ("render", "--scenes", "t.toml", *SMALL, "--out", name)
    gpuworth(*command)
    gpuworth(*command, "--theme", "light")
    edited = (tmp_path / name).read_bytes() + b"\n"
    (tmp_path / name).write_bytes(edited)
    assert "not recognized as an earlier render's output" in gpuworth.refusal(*command)
    assert (tmp_path / name).read_bytes() == edited


def test_bad_requests_for_a_still_are_refused(gpuworth: Program, tmp_path: Path) -> None:
    gpuworth("render", "add", "--size", 9, "--method", "cpu/loop", "--scene", 1, *SMALL, "--out", "a.png")
    (tmp_path / "t.toml").write_text(SLIDE + 'image = "a.png"\n' + SLIDE)
    (tmp_path / "gone.toml").write_text(SLIDE + 'image = "gone.png"\n')
    (tmp_path / "other.toml").write_text(ADD.format("a", 9) + 'replay = "h100"\n')
    for arguments, cause in {
        "--scenes t.toml --out s.png": "needs a --scene from 1 to 2",
        "--scenes t.toml --scene 3 --out s.png": "needs a --scene from 1 to 2",
        "--scenes t.toml --scene 0 --out s.png": "--scene is a whole number",
        "--scenes t.toml --scene 1 --out s.mp4": ".png or .svg",
        "--scenes t.toml --scene 1 --frames 2 --out s.png": "--frames is not for a still",
        "--scenes t.toml --scene 2 --out a.png": "input",
        "--scenes t.toml --scene 2 --out absent/s.png": "absent",
        "--scenes gone.toml --out s.png": "gone.toml:1: gone.png: No such file",
        "--scenes other.toml --out s.png": "other.toml:1: the recording has no race",
        "add --scene 2 --out s.png": "without a talk",
    }.items():
        assert cause in gpuworth.refusal("render", *arguments.split())
