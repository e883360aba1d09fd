import csv
import io

from autograder.review.table import grades_csv
from autograder.spec.results import Flag
from tests.review.invented import result


def read(results):
    return list(csv.DictReader(io.StringIO(grades_csv(results))))


def test_grades_have_a_column_for_each_check_and_a_blank_for_a_grader_error():
    flags = (Flag(kind="error", message="our fault"),)
    good, bad = read([result("007", 92.5, name="Zoë, B"), result("8", None, flags=flags)])
    assert list(good.values()) == ["007", "Zoë, B", "92.5", "100", "92.5", "0", "92.5", ""]
    assert (bad["score"], bad["Net/logits"], bad["flags"]) == ("", "", "error")


def test_formulas_and_terminal_escapes_stay_text():
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1"]
    assert [row["name"] for row in read(result("s", name=it) for it in names)] == [
        f"'{name}" for name in names
    ]
    assert read([result("s", name="\x1b[2J")])[0]["name"] == "\\x1b[2J"
