"""Headers, label columns, and the options that override the rules for them."""

import csv
import itertools
from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.matrices import expect_values, saved

TABLE = [[1.5, 2, 3], [4, 5.25, -6]]


@pytest.mark.parametrize("separator", ",;\t| ")
@pytest.mark.parametrize("has_header", [False, True])
def test_skips_label_columns_at_any_index(gpuworth: Program, tmp_path: Path, separator: str, has_header: bool) -> None:
    generator = np.random.default_rng(ord(separator) + has_header)
    label_sets = [
        ["2024-03-01", "2024-03-02 10:30", "1.3.2024"],
        ["Room 1", "Room 22", "Room 333"],
        ['Smith, "J"; 5', "a|1 2", "O'Neil"],
        ["<=50K", ">50K", "10-19"],
        ["C#", "NA", "TRUE"],
    ]
    for labels, column_index in zip(label_sets, generator.permutation([0, 0, 1, 2, 3]), strict=True):
        values = generator.integers(-99, 99, (30, 3)) / 4
        rows = [
            [*row[:column_index], label, *row[column_index:]] for row, label in zip(values, itertools.cycle(labels))
        ]
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows([list("abcd")] * has_header + rows)
        warnings = expect_values(gpuworth, tmp_path / "a.csv", values)
        assert f"row labels: column {column_index + 1}" in warnings
        assert ("header" in warnings) == has_header


@pytest.mark.parametrize(
    "text,warning",
    [
        ("M,1.5,x,2,3,oak\nF,4,y,5.25,-6,elm\n", "3 columns as row labels: columns 1, 3, 6"),
        ("a,b,c,note\n1.5,2,3,\n4,5.25,-6,late\n", "column 4"),
        ("1.5,#FF0000,2,3\n4,#00ff00,5.25,-6\n", "column 2"),
        ('1.5,2,3,"(0, 5]"\n4,5.25,-6,"(5, 10]"\n', "column 4"),
        ("Trees,,,\nYear,2024\nname,a,b,c\noak,1.5,2,3\nelm,4,5.25,-6\n", "3 lines as a header"),
        ("Trees\noak;1,5;2;3\nelm;4;5,25;-6\n", "1 line as a header"),
        ("name,a,b,c\n#1,7,8,9\noak,1.5,2,3\nelm,4,5.25,-6\n", "1 comment line with numbers, the first at line 2"),
        (",2020,2021,2022\n7,1.5,2,3\n3,4,5.25,-6\n", "column 1"),
        (",7,8,9\n1,1.5,2,3\n2,4,5.25,-6\n", "if its numbers are a data row, give --header no"),
        (",0.5,1.0,1.5\n0.1,1.5,2,3\n0.2,4,5.25,-6\n", "column 1"),
        (",,a,b,c\n1,1,1.5,2,3\n1,2,4,5.25,-6\n", "columns 1, 2"),
        (",a,b,c,kind\n0,1.5,2,3,oak\n1,4,5.25,-6,elm\n", "columns 1, 5"),
        ("V1\tV2\tV3\n17\t1.5\t2\t3\n4\t4\t5.25\t-6\n", "column 1"),
        ("V1 V2 V3\n1 1.5 2 3\n2 4 5.25 -6\n", "column 1"),
        ("2020 2021 2022\noak 1.5 2 3\nelm 4 5.25 -6\n", "column 1"),
        ("     0     1  2\n0  1.5  2.00  3\n1  4.0  5.25 -6\n", "column 1"),
        ('"a" "b" "c" "kind"\n"1" 1.5 2 3 "x \\"y\\" 7"\n"2" 4 5.25 -6 "z"\n', "columns 1, 5"),
        ("Measured values\n1.5 2 3\n4 5.25 -6\n", "1 line as a header"),
        ("Results, March\n1.5,2,3\n4,5.25,-6\n", "1 line as a header"),
    ],
)
def test_reports_skipped_labels_and_headers(gpuworth: Program, tmp_path: Path, text: str, warning: str) -> None:
    assert warning in expect_values(gpuworth, saved(tmp_path / "a.csv", text), TABLE)


@pytest.mark.parametrize("value", ["< 0.5", "(1.5)", "4%", "$5", "1.5kg", "1.234,5", "1 234", "NA", "n.d.", "1.0-2.0"])
def test_an_invalid_first_row_is_never_skipped(gpuworth: Program, tmp_path: Path, value: str) -> None:
    for template in ["X\n2.5\n", "a\nX\n2.5\n", "X;20\n1;2\n", "X;X\n1;2\n", "oak;X\nelm;2\n", "1;X\n2;X\n"]:
        text = template.replace("X", f'"{value}"' if " " in value or "," in value else value)
        assert "is not a number" in gpuworth.refusal("run", "add", saved(tmp_path / "a.csv", text)), text


@pytest.mark.parametrize(
    "text,options,expected",
    [
        ("2,3,setosa,virginica\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("a,7,8\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("25%,50%,75%\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("name,2020,2021,2022\noak,1.5,2,3\nelm,4,5.25,-6\n", "--header yes", TABLE),
        ("Sales\n2020,2021,2022\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("2020,2021,2022\n1.5,2,3\n", "--header no", [[2020, 2021, 2022], [1.5, 2, 3]]),
        ("0,1,2\n0.5,0.25,1.5\n", "--header yes", [[0.5, 0.25, 1.5]]),
        ("0,1,2\n0.5,0.25,1.5\n", "--header no", [[0, 1, 2], [0.5, 0.25, 1.5]]),
        ("7,8,9\n5,1.5,2,3\n2,4,5.25,-6\n", "--header yes", TABLE),
        ("My matrix\n1 2 3\n4 5 6\n", "--header no", [[1, 2, 3], [4, 5, 6]]),
        ("My matrix\n1 2 3\n4 5 6\n", "--header yes", [[2, 3], [5, 6]]),
        ("id,a,b,c,ticket\nA1,1.5,2,3,77\n52,4,5.25,-6,PC 7\n", "--columns 2-4", TABLE),
        ("1.5,2,3,NA\n4,5.25,-6,NA\n", "--columns 1-3", TABLE),
        ("1,234\n10,000\n", "--columns 1-2", [[1, 234], [10, 0]]),
        ("1,250\n10,000\n", "--decimal ,", [[1.25], [10]]),
        ("x\n1,5\n2,25\n", "--decimal ,", [[1.5], [2.25]]),
        ('"1,250",2\n3,4\n', "--decimal ,", [[1.25, 2], [3, 4]]),
        ('"1,250",2\n3,4\n', "--decimal .", [[1250, 2], [3, 4]]),
        ("1.234,5;2\n3;4.000\n", "--decimal ,", [[1234.5, 2], [3, 4000]]),
    ],
)
def test_a_rejection_names_the_option_that_resolves_it(
    gpuworth: Program, tmp_path: Path, text: str, options: str, expected: list[list[float]]
) -> None:
    path = saved(tmp_path / "a.csv", text)
    assert options.split()[0] in gpuworth.refusal("run", "add", path)
    expect_values(gpuworth, path, expected, *options.split())


@pytest.mark.parametrize(
    "text,options,expected",
    [
        ("7,8,9\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("a,b,c\n1.5,2,3\n4,5.25,-6\n", "--header yes", TABLE),
        ("0,1\n3.0,4.5\n", "--header no", [[0, 1], [3, 4.5]]),
        (",a,b\n0,1,2\n1,3,4\n", "--columns 1-3", [[0, 1, 2], [1, 3, 4]]),
        ("Title\nid,a,kind,b\n1,5,x,6\n2,7,y,8\n", "--columns 2-4", [[5, 6], [7, 8]]),
        ("9;8;7\n1;2,5;3\n", "--header yes --columns 2 --decimal ,", [[2.5]]),
    ],
)
def test_options_override_the_rules(
    gpuworth: Program, tmp_path: Path, text: str, options: str, expected: list[list[float]]
) -> None:
    expect_values(gpuworth, saved(tmp_path / "a.csv", text), expected, *options.split())


@pytest.mark.parametrize(
    "text,options,cause",
    [
        ("oak,1\n" * 2000 + "7,1\n", "", 'line 2001, column 1: "7" is a number, in a column that has none'),
        ("oak,,\nelm,1,2\n", "", "line 1, column 2: the cell is empty"),
        ("oak,1\nelm,2,3\nash,4,5\n", "", "line 2: the row has 2 numbers"),
        ("New York 1 2\nParis 3 4\n", "", "line 1, column 2"),
        ("approx 5 20 30\n1 2 3\n", "", "--header yes"),
        (",2,3\n0.5,5,6\n0.1,5,6\n0.7,5,6\n", "", "line 1, column 1: the cell is empty"),
        ("x,y,z\n,2,3\n4,5,6\n", "", "line 2, column 1: the cell is empty"),
        ("x,y\n0.5,5,oak\n0.1,5,elm\n0.7,5,oak\n", "", "one cell shorter"),
        ("a,b\n1,2\n", "--header no", 'line 1, column 1: "a" is not a number'),
        ("profit\n(1.5)\n2.5\n", "--header yes", 'line 2, column 1: "(1.5)" is not a number'),
        ("1,2\n", "--header yes", "no row of numbers follows"),
        ("1,2\n", "--columns 2-3", "the row has 2 columns"),
        ("1,oak\n", "--columns 2-2", "no column of numbers"),
        ("1.5;2\n", "--decimal ,", '"1.5" is not a number'),
        ("1,5;2\n", "--decimal .", "is not a number"),
        ("1,2\n", "--header maybe", "--header is one of yes, no"),
        ("1,2\n", "--decimal ;", "--decimal is '.' or ','"),
        *[("1,2\n", f"--columns {text}", "FIRST-LAST") for text in ("0-1", "2-1", "1-", "a-b", "1-2-3")],
    ],
    ids=lambda text: text[:20],
)
def test_rejects_with_the_cause(gpuworth: Program, tmp_path: Path, text: str, options: str, cause: str) -> None:
    assert cause in gpuworth.refusal("run", "add", saved(tmp_path / "a.csv", text), *options.split())


@pytest.mark.parametrize("problem", ["", "add", "flip a.png", "add a.npy", "add a.mtx"])
def test_options_need_a_text_table(gpuworth: Program, tmp_path: Path, problem: str) -> None:
    np.save(tmp_path / "a.npy", np.ones((2, 2)))
    saved(tmp_path / "a.png", "unread")
    saved(tmp_path / "a.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n")
    for option in (["--header", "no"], ["--columns", "1-2"], ["--decimal", "."]):
        assert "apply only to text tables" in gpuworth.refusal("bench", *problem.split(), *option)


def test_scenes_have_the_same_keys(gpuworth: Program, tmp_path: Path) -> None:
    saved(tmp_path / "a.csv", "x;7;8\n5;1.234,5;2\n")
    keys = 'header = "yes"\ncolumns = "2-3"\ndecimal = ","\n'
    scene = '[[scene]]\nproblem = "add"\nmethods = ["cpu/loop"]\n' + keys
    arguments = ("render", "--scenes", "a.toml", "--frames", 1, "--window", "320x180", "--out", "frames")
    saved(tmp_path / "a.toml", scene)
    assert "a.toml:4: header applies only to text tables" in gpuworth.refusal(*arguments)
    saved(tmp_path / "a.toml", scene + 'files = ["a.csv"]\n')
    gpuworth(*arguments)
    assert '"size": "2"' in (tmp_path / "frames/results.json").read_text()


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("cell", ["1.5 kg", "1,50 €", "€ 1,50", "1,50 %", "1,234.5", "$1,234.50", "1.234,50"])
def test_a_formatted_number_is_refused_unless_its_column_is_excluded(
    gpuworth: Program, tmp_path: Path, separator: str, cell: str
) -> None:
    def save_rows(rows: list[list[object]]) -> Path:
        with (tmp_path / "a.csv").open("w", newline="") as file:
            csv.writer(file, delimiter=separator).writerows(rows)
        return tmp_path / "a.csv"

    gpuworth.refusal("run", "add", save_rows([[cell, cell]] * 3))
    for header in ([], [["price", "count", "stock"]]):
        path = save_rows([*header, [cell, 2, 7], [cell, 4, 8]])
        assert "column 1" in gpuworth.refusal("run", "add", path)
        expect_values(gpuworth, path, [[2, 7], [4, 8]], "--columns", "2-3")
