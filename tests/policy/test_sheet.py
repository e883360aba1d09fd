import csv
import io
import random

import pytest

from assignment.errors import UserError
from autograder.policy import sheet as sheet_module
from autograder.policy.sheet import Sheet

CLEAN = "student,points,comment\n007,-1.5,Très bien\n"


def read(tmp_path, content):
    path = tmp_path / "sheet.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Sheet(path, "student", "points", "comment")


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("cp1252"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace(",", ";").replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",,\n,,,,\n\n"),
        CLEAN.replace("student,points", '"STUDENT","Points"'),
        "Adjustments, Lab 1, winter, 2026\n\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    sheet = read(tmp_path, content)
    columns = [sheet.column(name) for name in ("student", "points", "comment")]
    assert [list(map(row.cell, columns)) for row in sheet.rows] == [["007", "-1.5", "Très bien"]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (b"PK\x03\x04....", "save the sheet as CSV"),
        ("Title\n\n" + CLEAN + "8,1,5,split by its comma\n", "row 5 has more cells"),
        (CLEAN + '8,1,"never closed\n9,1,lost\n', "row 3: a quotation mark"),
    ],
)
def test_a_broken_sheet_names_the_cause(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


def test_a_huge_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheet_module, "MOST_BYTES", 10)
    with pytest.raises(UserError, match="is larger than"):
        read(tmp_path, CLEAN)


def test_filling_a_short_row_adds_the_missing_cells(tmp_path):
    sheet = read(tmp_path, "student,comment,points\r\n7\r\n8,x")
    assert sheet.filled(2, {2: "1", 3: "2"}) == b"student,comment,points\r\n7,,1\r\n8,x,2"


@pytest.mark.parametrize("seed", range(40))
def test_filling_changes_no_other_byte(tmp_path, seed):
    rng = random.Random(seed)
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"])
    style = {
        "delimiter": rng.choice(",;\t"),
        "lineterminator": rng.choice(["\n", "\r\n"]),
        "quoting": rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
    }
    pieces = ["Zoë", '"', ",", ";", "\r\n", " x", "=1", "007", ""]

    def cell():
        return "".join(rng.choices(pieces, k=3))

    def saved(rows):
        file = io.StringIO()
        csv.writer(file, **style).writerows(rows)
        return file.getvalue().encode(encoding)

    rows = [["student", "comment", "points", "other"]]
    rows += [[f"s{at}", cell(), rng.choice(["", "3"]), cell()] for at in range(12)]
    sheet = read(tmp_path, saved(rows))
    values = {number: rng.choice(["9.50", "9,50"]) for number in rng.sample(range(2, 14), 6)}
    for number, value in values.items():
        rows[number - 1][2] = value
    assert sheet.filled(2, values) == saved(rows)
