"""`report`, on stored result files."""

import copy
import html
import json
import re
import resource
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import Program

ROOT = Path(__file__).parents[2]
FORMAT_1_RESULTS = sorted((ROOT / "tests/compatibility/format-1/results").iterdir())
MARKUP = '</svg><script>alert(1)</script> "q" &amp; | *b* [l](//x) `c` \\'
CONTROLS = "\x1b[2J\x9b\u202e\n# h"
ESCAPED_CONTROLS = "\\x1b[2J\\u009b\\u202e # h"


class Page(HTMLParser):
    """The tags, table rows and text of an HTML file."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.attributes: set[str] = set()
        self.rows: list[list[str]] = []
        self.text = ""
        self.is_in_cell = False
        self.feed(path.read_text())

    def handle_starttag(self, tag: str, attrs: list) -> None:
        self.tags.add(tag)
        self.attributes |= {name for name, _ in attrs}
        self.is_in_cell = tag in ("td", "th")
        if tag == "tr":
            self.rows.append([])
        if self.is_in_cell:
            self.rows[-1].append("")

    def handle_endtag(self, tag: str) -> None:
        self.is_in_cell &= tag not in ("td", "th")

    def handle_data(self, data: str) -> None:
        self.text += data
        if self.is_in_cell:
            self.rows[-1][-1] += data


def load_results(name: str) -> dict:
    return json.loads((FORMAT_1_RESULTS[0].parent / name).read_text())


def write_results(path: Path, rows: list[dict]) -> None:
    """Each of `rows` overrides fields of one correct result."""
    report = load_results("matmul-4096.json")
    template = next(row for row in report["results"] if row["status"] == "ok")
    report["results"] = [template | {"samples": 20, "spread": 0.01} | row for row in rows]
    path.write_text(json.dumps(report))


def parse_milliseconds(text: str) -> float:
    number, unit = text.replace(",", "").split()
    return float(number) * {"ns": 1e-6, "µs": 1e-3, "ms": 1, "s": 1e3}[unit]


@pytest.mark.parametrize("path", FORMAT_1_RESULTS, ids=lambda path: path.name)
def test_a_file_of_the_first_release_is_reported_with_its_times(gpuworth: Program, tmp_path: Path, path: Path) -> None:
    stored = json.loads(path.read_text())
    output, _ = gpuworth("report", path)
    gpuworth("report", path, "--out", "r.html")
    page = Page(tmp_path / "r.html")
    for text in output, page.text:
        assert all(device["name"] in text for device in stored["machine"]["devices"])
        assert all(sweep["verdict"] in text for sweep in stored.get("sweeps", []))
        assert all(result["method"] in text for result in stored["results"])
    for result in stored["results"]:
        if result["problem"] == 0 and result["status"] == "ok":
            times = [
                (parse_milliseconds(row[1]), parse_milliseconds(row[7]))
                for row in page.rows
                if row[0] == result["method"] and len(row) > 7
            ]
            assert pytest.approx((result["round_trip_ms"], result["kernel_ms"]), rel=0.01) in times


def test_the_page_is_self_contained_and_its_charts_are_to_scale(gpuworth: Program, tmp_path: Path) -> None:
    phases = {"transfer": "pinned", "upload_ms": 5, "kernel_ms": 3, "download_ms": 2}
    write_results(
        tmp_path / "a.json", [phases | {"method": f"x/{time}", "round_trip_ms": time} for time in (1, 10, 100)]
    )
    gpuworth("report", "a.json", "h100", "--out", "r.html")
    page = Page(tmp_path / "r.html")
    assert not page.tags & {"script", "link", "img"} and not page.attributes & {"src", "href"}
    figures = [
        ElementTree.fromstring(text)
        for text in re.findall("<figure>.*?</figure>", (tmp_path / "r.html").read_text(), re.DOTALL)
    ]
    assert [dot.get("cx") for dot in figures[0].iter("circle")] == ["0.00%", "50.00%", "100.00%"]
    assert [bar.get("width") for bar in figures[1].iter("rect")][:3] == ["50.00%", "30.00%", "20.00%"]
    assert any(figure.find("svg[@class='lines']") is not None for figure in figures)


def test_two_files_are_matched_by_problem_and_method(gpuworth: Program, tmp_path: Path) -> None:
    before = [
        {"method": f"x/{name}", "round_trip_ms": 10}
        for name in ("faster", "slower", "near", "noisy", "broken", "removed")
    ]
    after = [
        {"method": "x/added", "round_trip_ms": 1},
        {"method": "x/broken", "status": "wrong", "samples": 0},
        {"method": "x/noisy", "round_trip_ms": 12, "spread": 0.5},
        {"method": "x/near", "round_trip_ms": 10.3},
        {"method": "x/slower", "round_trip_ms": 12},
        {"method": "x/faster", "round_trip_ms": 4, "transfer": "pinned"},
    ]
    write_results(tmp_path / "before.json", before)
    write_results(tmp_path / "after.json", after)
    gpuworth("report", "before.json", "after.json", "--out", "r.html")
    page = Page(tmp_path / "r.html")
    assert {row[0]: row[1] for row in page.rows if len(row) == 6 and row[0].startswith("x/")} == {
        "x/faster": "2.50× faster",
        "x/slower": "1.20× slower",
        "x/near": "no difference",
        "x/noisy": "no difference",
        "x/broken": "status differs",
    }
    unmatched = {(row[0], row[2]) for row in page.rows if len(row) == 4 and row[2].startswith("x/")}
    assert unmatched == {("before.json", "x/removed"), ("after.json", "x/added")}
    assert "1 faster, 1 slower, 2 with no difference; 2 unmatched rows" in page.text

    for condition in {"caches": "warm"}, {"operations": 8}:
        write_results(tmp_path / "after.json", [row | condition for row in before])
        assert "12 unmatched rows" in gpuworth("report", "before.json", "after.json")[0]


def test_a_hundred_files_are_compared_with_the_first(gpuworth: Program, tmp_path: Path) -> None:
    report = load_results("matmul-batch.json")
    report["results"] = [report["results"][0] | {"spread": 0}]
    for index in range(1, 101):
        report["results"][0]["round_trip_ms"] = index
        (tmp_path / f"{index}.json").write_text(json.dumps(report))
    output, _ = gpuworth("report", *(f"{index}.json" for index in range(1, 101)))
    assert "0 faster, 99 slower" in output and re.search(r" 1\.json +50\.json +50\.0× slower", output)


def test_an_operation_that_this_program_lacks_is_reported(gpuworth: Program, tmp_path: Path) -> None:
    known = load_results("talk.json")
    for row in known["results"]:
        if row["method"] == "cpu/loop" and row["status"] == "ok":
            row["round_trip_ms"] /= 1000  # The baseline of the speed-ups is then not the slowest row.
    unknown = copy.deepcopy(known)
    for entry in unknown["problems"] + unknown["results"]:
        entry["op"] = "my-" + entry["op"]
    figures = []
    for report in known, unknown:
        (tmp_path / "r.json").write_text(json.dumps(report))
        output, _ = gpuworth("report", "r.json")
        figures.append(re.findall(r"[\d.,]+(?: (?:[µm]?s|[kM]B|GB/s|GFLOP/s)\b|×)", output))
    assert "Sweep of my-" in output and len(figures[0]) > 20 and figures[0] == figures[1]


def test_markup_and_control_characters_stay_text(gpuworth: Program, tmp_path: Path) -> None:
    payload = MARKUP + CONTROLS
    report = load_results("talk.json")
    report["machine"] |= {"processor": payload, "os": payload, "date": payload}
    for device in report["machine"]["devices"]:
        device |= {"name": payload, "driver": payload, "id": payload}
    for result in report["results"]:
        result |= {"method": payload + result["method"], "reason": payload, "device_id": payload}
        result["device_kind"] = "cpu" if result["transfer"] == "none" else "gpu"
    for problem in report["problems"]:
        problem["op"] = problem["inputs"][0]["name"] = payload + problem["op"]
    name = "<b>\x1b\udcff*.json"
    (tmp_path / name).write_text(json.dumps(report))
    gpuworth("report", name, name, "--out", "r.html")
    gpuworth("report", name, name, "--out", "r.md")
    page, markdown = Page(tmp_path / "r.html"), (tmp_path / "r.md").read_text().rpartition("<!--")[0]
    assert not page.tags & {"script", "b"}
    assert not re.search(r"[<>\[\]`]|^# h", re.sub(r"\\.", "", markdown), re.MULTILINE)
    for table in re.findall(r"(?:^\|.*\n)+", re.sub(r"\\.", "", markdown), re.MULTILINE):
        assert len({line.count("|") for line in table.splitlines()}) == 1
    for text in gpuworth("report", name, name)[0], page.text, html.unescape(re.sub(r"\\(.)", r"\1", markdown)):
        assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]", text)
        assert text.count("alert(1)") == text.count(MARKUP + ESCAPED_CONTROLS) > 0
        assert "<b>\\x1b\\xff*.json (2)" in text


@pytest.mark.parametrize("name", ["r.md", "r.html"])
def test_the_output_replaces_only_an_unedited_report(gpuworth: Program, tmp_path: Path, name: str) -> None:
    arguments = ("report", FORMAT_1_RESULTS[0], "--out", name)
    gpuworth(*arguments)
    gpuworth(*arguments)
    original = (tmp_path / name).read_text()
    for content in "my notes", original.replace("Measured", "Compared"):
        (tmp_path / name).write_text(content)
        assert "not an unedited gpuworth report" in gpuworth.refusal(*arguments)
        assert (tmp_path / name).read_text() == content
    gpuworth(*arguments, "--force")
    gpuworth(
        "report",
        "h100",
        "--out",
        name,
        code=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999)),
    )
    assert [path.read_text() for path in tmp_path.iterdir()] == [original]


def test_bad_input_is_refused_by_name(gpuworth: Program, tmp_path: Path) -> None:
    (tmp_path / "cut.json").write_text((FORMAT_1_RESULTS[0].parent / "talk.json").read_text()[:-5000])
    (tmp_path / "results.md").write_bytes(FORMAT_1_RESULTS[0].read_bytes())
    assert "cut.json: not a result file" in gpuworth.refusal("report", "results.md", "cut.json", "--out", "r.md")
    assert "absent.json" in gpuworth.refusal("report", "absent.json")
    assert ".md or .html" in gpuworth.refusal("report", "results.md", "--out", "r.pdf")
    assert "is the input" in gpuworth.refusal("report", "results.md", "--out", "./results.md")
