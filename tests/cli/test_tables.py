"""CSV, TSV and whitespace text, as spreadsheets, NumPy, pandas and Fortran write it."""

from pathlib import Path

import numpy as np
import pytest
from conftest import Program
from support.matrices import expect_values, saved

TABLE = [[1.5, 2, 3], [4, 5.25, -6]]


@pytest.mark.parametrize(
    "text",
    [
        "1.5,2,3\n4,5.25,-6",
        "\ufeff1.5,2,3\r\n4,5.25,-6\r\n",
        "1.5,2,3\r4,5.25,-6\r",
        "1.5\t2\t3\n4\t5.25\t-6\n",
        "1.5|2|3\n4|5.25|-6\n",
        "  1.5   2 \t 3 \n  4     5.25  -6\n",
        "1.5 , 2,\t3\n4, 5.25, -6\n",
        '"1.5","2","3"\n"4"," 5.25 ","-6"\n',
        "1,5;2;3\n4;5,25;-6\n",
        "1,5\t2\t3\n4\t5,250\t-6\n",
        "1,5 2 3\n4 5,25 -6\n",
        '"1,5",2,3\n4,"5,25",-6\n',
        "1,500;2;3\n4;5,250;-6\n",
        " +.15D+01 2.d0 0.3+001\n 4E0 525e-2 \u22126\n",
        "# a, b\n% c\n1.5,2,3 # d\n  ! e\n// f\n#1,2,3\n4,5.25,-6#g\n",
        "\n\n1.5,2,3\n\n4,5.25,-6\n  \n",
        "########\n# 1,2,3\n#x,y,z\n1.5,2,3 ## a\n  ####\n#### 2. Part ####\n#TODO more\n4,5.25,-6\n####",
        "#данные\n1.5 2 3 ### a\n#数据\n## 1 2 3\n#Größe;Maß\n4 5.25 -6 ##\n",
        "####\n##\tnote\n1.5\t2\t3\n\t# note\n4\t5.25\t-6\n",
        "# name: A\n# type: matrix\n# rows: 2\n# columns: 3\n 1.5 2 3\n 4 5.25 -6\n\n\n",
    ],
)
def test_reads_a_table_without_a_word(gpuworth: Program, tmp_path: Path, text: str) -> None:
    assert expect_values(gpuworth, saved(tmp_path / "A.CSV", text), TABLE) == ""


@pytest.mark.parametrize(
    "text,notice",
    [
        ("a,b,c\n1.5,2,3\n4,5.25,-6\n", '1 line as a header, from line 1: "a,b,c"'),
        ('# x\nRun 7,,\n\n"a, 1","b\nc",d\n1.5,2,3\n4,5.25,-6\n', "3 lines as a header, from line 2"),
        ("sep=;\n1,5;2;3\n4;5,25;-6\n", "sep=;"),
        ("Results of 2 long runs\n1.5 2 3\n4 5.25 -6\n", "Results"),
        (",0,1,2\n0,1.5,2,3\n1,4,5.25,-6\n", "row labels"),
        ('"","V1","V2","V3"\n"x",1.5,2,3\n"y",4,5.25,-6\n', "row labels"),
        ("a" * 400_000 + ",b,c\n1.5,2,3\n4,5.25,-6\n", "header"),
        ('\n1.5,2,3\n\n,,\n"","",""\n4,5.25,-6\n,,\n', "3 rows of empty cells, the first at line 4"),
        ("a\tb\tc\n\t\t\n1.5\t2\t3\n4\t5.25\t-6\n", "1 row of empty cells, the first at line 2"),
        ("1.5,2,3,\n4,5.25,-6,\n", "1 empty column, the first being column 4"),
        ("Title,,,,\n,,1.5,2,3\n,,4,5.25,-6\n", "2 empty columns, the first being column 1"),
        (",a,b,c,\n,1.5,2,3,\n,4,5.25,-6,\n", "2 empty columns"),
        ("0,1,2\n1.5,2.0,3.0\n4.0,5.25,-6.0\n", "as a header"),
        ('"1","2","3"\n1.5,2,3\n4,5.25,-6\n', "as a header"),
        ('Title\n"2020";"2021";"2022"\n1,5;2;3\n4;5,25;-6\n', "2 lines as a header"),
        ('"","1","2","3"\n"1",1.5,2,3\n"2",4,5.25,-6\n', "row labels"),
        ('"V1" "V2" "V3"\n"1" 1.5 2 3\n"2" 4 5.25 -6\n', "row labels"),
        ('"1" "2" "3"\n"a b" 1.5 2 3\n"c" 4 5.25 -6\n', "row labels"),
        ('"1"\t1,5\t2\t3\n"2"\t4\t5,25\t-6\n', "row labels"),
        ("NA,EU,Asia\n1.5,2,3\n4,5.25,-6\n", "header"),
        ("*****\nRun\n*****\n1.5 2 3\n4 5.25 -6\n", "3 lines as a header"),
    ],
    ids=lambda text: text[:20],
)
def test_reports_what_it_skips(gpuworth: Program, tmp_path: Path, text: str, notice: str) -> None:
    assert notice in expect_values(gpuworth, saved(tmp_path / "a.txt", text), TABLE)


@pytest.mark.parametrize(
    "text,values,notice",
    [
        ("7", [[7]], ""),
        ("x\n1\n2\n", [[1], [2]], "header"),
        ("1,2,3", [[1, 2, 3]], ""),
        ("1.250;2\n", [[1.25, 2]], "could be grouping thousands"),
        ("a,b,c\n1,2\n", [[1, 2]], "the header has 3 columns, and the rows have 2"),
        ("0,1,2\n3,4,5\n", [[0, 1, 2], [3, 4, 5]], "if it is a header"),
        ("0,1\n3,4\n", [[0, 1], [3, 4]], "if it is a header"),
        ("0,1\n0.1,0.995\n", [[0, 1], [0.1, 0.995]], "if it is a header"),
        ("0\n3.5\n", [[0], [3.5]], "if it is a header"),
        ("0,1\n3.0,4.5\n", [[3, 4.5]], "as a header"),
        ('1.0\n""\n3.0\n', [[1], [3]], "1 row of empty cells, the first at line 2"),
        ("1\n#####\n3\n", [[1], [3]], "1 row of #####, the first at line 2"),
        ("Title\n0,1\n3.0,4.5\n", [[3, 4.5]], "2 lines as a header"),
        ("x,y\n0,1\n3.0,4.5\n", [[0, 1], [3, 4.5]], "1 line as a header"),
        ('"x"\n"a" 1\n"b" 2\n', [[1], [2]], "row labels"),
        ('"1,5","2,5"\n3,4\n', [[1.5, 2.5], [3, 4]], ""),
        ("1,234\n12,500\n", [[1, 234], [12, 500]], "could be one number"),
        ("1,5\n2,05\n", [[1, 5], [2, 5]], "could be one number"),
        ("x\n-1,5\n2,25\n", [[-1, 5], [2, 25]], "give --decimal ,"),
        ("1 234,5\n2 001,25\n", [[1, 234.5], [2, 1.25]], "could group thousands"),
        ("1 234\t12 050\n3 456\t4 007\n", [[1, 234, 12, 50], [3, 456, 4, 7]], "could group thousands"),
        ("1.5  2.5\n 3.5 4.5\n", [[1.5, 2.5], [3.5, 4.5]], "write nan for a missing value"),
        ("1,2;\n3,4;\n", [[1.2], [3.4]], "as decimal commas"),
        ("1,2;3,4", [[1.2, 3.4]], "as decimal commas"),
        ("0,1.5\n1,3.5\n2,4\n", [[0, 1.5], [1, 3.5], [2, 4]], "if it only counts the rows"),
        ("id;x\n1;7\n2;5\n3;4\n", [[1, 7], [2, 5], [3, 4]], "if it only counts the rows"),
        ("2 2\n1.5 2\n3 4\n", [[2, 2], [1.5, 2], [3, 4]], "if it is the size"),
        ("1.50,2.25\n3.10,4", [[1.5, 2.25], [3.1, 4]], ""),
        ("0.125,0.375\n0.625,0.5", [[0.125, 0.375], [0.625, 0.5]], ""),
        ("1.500,1\n2.500,0\n3.500,10\n4.500,1", [[1.5, 1], [2.5, 0], [3.5, 10], [4.5, 1]], ""),
        ("NaN,+inf,-Infinity\n", [[np.nan, np.inf, -np.inf]], ""),
        ("0.1,1e-60,0.5\n", [[0.1, 0, 0.5]], "rounded 2 of 3 values"),
    ],
)
def test_edge_values(gpuworth: Program, tmp_path: Path, text: str, values: list[list[float]], notice: str) -> None:
    assert notice in expect_values(gpuworth, saved(tmp_path / "a.dat", text), values)


def test_reads_u32_exactly(gpuworth: Program, tmp_path: Path) -> None:
    expect_values(gpuworth, saved(tmp_path / "a.csv", "4294967295,1e3\n"), [[2**32 - 1, 1000]], "--type", "u32")
    refusal = gpuworth.refusal("run", "add", saved(tmp_path / "a.csv", "1,4294967296\n"), "--type", "u32")
    assert 'column 2: "4294967296" does not fit u32' in refusal


@pytest.mark.parametrize(
    "text,cause",
    [
        ("1,2,3\n4,5\n", "line 2: the row has 2 numbers, and the first row has 3"),
        ("a,b\r\n\r\n1,2\r\n3,4,5\r\n", "line 4: the row has 3 numbers"),
        ("1,2,3\r4,,6\r", "line 2, column 2: the cell is empty"),
        ("1\t\t3\n4\t\t6\n", "line 1, column 2: the cell is empty"),
        ("1,2,3\n4,5,\n", "line 2, column 3: the cell is empty"),
        ("1,2,3\n,5,6\n", "line 2, column 1: the cell is empty"),
        (",2\n" * 1999 + "1,2\n", 'line 2000, column 1: "1" is a number'),
        ("1,oops,3\n4,5,6\n", 'line 1, column 2: "oops" is not a number'),
        ("oops,2,3\n4,5,6\n", 'line 1, column 1: "oops" is not a number'),
        ("1,2\nTotal,2\n", '"Total" is not'),
        ("1,2\n#N/A,4\n5,6\n", '"#N/A" is not'),
        ("1 2\n3 4 #DIV/0!\n", '"#DIV/0!" is not'),
        ("1,2\n3,4%\n", '"4%" is not'),
        ("1,2\n3,2024-01\n", '"2024-01" is not'),
        ('1,2\n3,"4\n', "line 2, column 2"),
        ("1,2\n3,4e", '"4e" is not'),
        ("1,2\n3,\x1b[2J\n", r'"\x1b[2J"'),
        ("1,2\n3,1e39\n", "does not fit f32"),
        ("1,2\n3,-1e999\n", "does not fit f32"),
        ('"1,234",2\n3,4\n', "could be a decimal or thousands"),
        ("1.234;2\n3,5;4\n", 'line 2, column 1: "3,5" has a comma, and other numbers have a point'),
        ("1;2\n1.234,5;4\n", '"1.234,5" is not'),
        ("a,b,c\n,2,3\n,5,6\n", "line 2, column 1: the cell is empty, in a column that the header names"),
        ("a;b;c\n1;2;\n4;5;\n", "line 2, column 3: the cell is empty, in a column"),
        (",a,b\n0,1,\n1,4,\n", "line 2, column 3: the cell is empty"),
        ('"V1","V2"\nNA,NA\n1,2\n', 'line 2, column 1: "NA" is not'),
        ('"V1" "V2"\n"a" NA NA\n"b" 1 2\n', 'line 2, column 2: "NA" is not'),
        ("#N/A;#N/A\n1;2\n", 'line 1, column 1: "#N/A" is not'),
        (" ***** *****\n 1.000 2.000\n", 'line 1, column 1: "*****" is not'),
        ("************\n 1.000 2.000\n", "line 1, column 1"),
        ("******* 2.000-33.000\n 1.0 2.0 3.0\n", "line 1, column 1"),
        ("1 2 3\n#DIV/0! nan 6\n", "line 2, column 1"),
        ("1 2\n3 -1.#INF00e+000\n", "line 2, column 2"),
        ("1,234\n2,500\n10,000\n", 'line 3: "10,000" looks like one number'),
        ("# name: A\n# type: matrix\n 1 2\n\n# name: B\n# type: matrix\n 3 4\n", "line 5: a second Octave variable"),
        ("# name: A\n# type: diagonal matrix\n# rows: 2\n# columns: 2\n1\n1\n", '"diagonal matrix"'),
        ("# name: A\n# type: matrix\n# ndims: 3\n 1 1 2\n 1\n 2\n", "row by row"),
        ("a,b\nc,d\n", "not a row of numbers"),
        ("# nothing\n\n", "no numbers"),
    ],
    ids=lambda text: text[:40],
)
def test_refuses_with_the_place(gpuworth: Program, tmp_path: Path, text: str, cause: str) -> None:
    assert cause in gpuworth.refusal("run", "add", saved(tmp_path / "a.csv", text))


@pytest.mark.parametrize("separator", ",;\t ")
@pytest.mark.parametrize("error", ["#¡DIV/0!", "#Н/Д", "#NÚM!", "#VÄRDEFEL!", "#¿NOMBRE?", "#HIÁNYZIK", "########"])
def test_a_spreadsheet_error_is_no_comment(gpuworth: Program, tmp_path: Path, error: str, separator: str) -> None:
    for text, place in [("1,2,3\r\nX,5,6\r\n7,8,9", "line 2, column 1"), ("1,2,X\r\n4,5,X\r\n", "line 1, column 3")]:
        path = saved(tmp_path / "a.csv", text.replace(",", separator).replace("X", error))
        assert f'{place}: "{error}" is not a number' in gpuworth.refusal("run", "add", path)


@pytest.mark.parametrize("form", ["%.5e", "%.4f"])
def test_refuses_a_fixed_format_cut_in_its_last_number(gpuworth: Program, tmp_path: Path, form: str) -> None:
    text = f"{form},{form}\n{form},{form}" % (10, 20, 30, 40)
    assert expect_values(gpuworth, saved(tmp_path / "a.csv", text), [[10, 20], [30, 40]]) == ""
    for lost in (1, 4, 5, 6):
        assert "line 2, column 2: cut short" in gpuworth.refusal("run", "add", saved(tmp_path / "a.csv", text[:-lost]))


def test_lines_longer_than_a_passage(gpuworth: Program, tmp_path: Path) -> None:
    values = np.random.default_rng(5).integers(0, 99, (4, 100_000))
    np.savetxt(tmp_path / "a.csv", values, "%.4f", ",", "\r\n")
    expect_values(gpuworth, tmp_path / "a.csv", values)


@pytest.mark.parametrize(
    "data,cause",
    [("1,2".encode("utf-16"), "UTF-8"), (b"PK\3\4", "zip"), (b"\x1f\x8b", "gzip"), (b"BM\0", "flip"), (b"\0", "not a")],
)
def test_names_what_is_not_text(gpuworth: Program, tmp_path: Path, data: bytes, cause: str) -> None:
    (tmp_path / "a.csv").write_bytes(data)
    assert cause in gpuworth.refusal("run", "add", "a.csv").removeprefix("gpuworth: a.csv")


def test_a_long_file_gives_every_value_or_its_earliest_fault(gpuworth: Program, tmp_path: Path) -> None:
    values = np.random.default_rng(2).normal(size=(3000, 40))
    np.savetxt(tmp_path / "a.txt", values, header="made by savetxt")
    expect_values(gpuworth, tmp_path / "a.txt", values)
    lines = (tmp_path / "a.txt").read_text().splitlines()
    lines[1500] = lines[2900] = "1 2"
    assert "line 1501:" in gpuworth.refusal("run", "add", saved(tmp_path / "a.txt", "\n".join(lines)))


def test_a_table_too_large_to_keep_is_parsed_again(gpuworth: Program, tmp_path: Path) -> None:
    block = np.random.default_rng(3).integers(0, 10, (13, 1001))
    rows = "".join(f"{i};{row[0]};oak;{';'.join(map(str, row[1:]))};\r\n# 1;2\r\n" for i, row in enumerate(block))
    path = saved(tmp_path / "a.csv", ";x" * 1002 + "\n" + rows * 1400)
    expect_values(gpuworth, path, np.tile(block, (1400, 1)))
