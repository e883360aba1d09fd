"""Policy files and gradebooks as they come out of real use. All people are invented."""

import pytest

from assignment.errors import UserError
from autograder.gradebook.export.export_class import export_class
from autograder.gradebook.policy.files import PolicyFiles
from autograder.gradebook.policy.sections import Selection
from autograder.gradebook.sheets.values import Calendar
from tests.gradebook.export.exported import export, scores, uploaded
from tests.gradebook.export.test_gradebooks import CANVAS, EMPTY, POLICY, canvas, moodle, worksheet
from tests.review.invented import result

PAIR = [result("11", 70), result("12", 80)]


@pytest.mark.parametrize(
    "files",
    [
        {"adjustments": "11,2,typo\nstudent,points,comment\n12,1,typo"},
        {"adjustments": "student,points\n11,2\nstudent,points,comment\n12,1,typo"},
        {"marks": "11,Net/logits,2\nstudent,item,points"},
        {"late": "11,2\nstudent,days late", "policy": POLICY},
        {"roster": "11,Mara\n12,Bo\nid,name\n13,Cy"},
    ],
)
def test_a_student_above_the_header_is_not_taken_for_a_title(tmp_path, files):
    with pytest.raises(UserError, match=r"row \d names a student above the header"):
        export(tmp_path, PAIR, **files)


@pytest.mark.parametrize("title", ["11", "Week,11", "Lab 1 adjustments,2026"])
def test_a_title_may_hold_a_number(tmp_path, title):
    assert scores(export(tmp_path, PAIR, adjustments=f"{title}\nid,points\n11,2"))["11"] == "72"


@pytest.mark.parametrize(
    ("own", "other", "score"),
    [
        ("-", "-", "0"),
        ("n/a", "N/A", "0"),
        ("1-12", "11-2", "0"),
        ("02", "2", "70"),
        ("N&A", "N&A", "70"),
        ("Team 7", "Team 007", "0"),
    ],
)
def test_which_groups_are_the_same(tmp_path, own, other, score):
    done = export(tmp_path, PAIR[:1], roster=f"id,group\n11,{own}\n13,{other}")
    assert scores(done)["13"] == score


def test_a_group_that_is_named_on_its_first_row_only_gives_no_zero(tmp_path):
    results, roster = [canvas("11", 50, "fern")], "id,group\n11,Fern\n12,\n"
    done = export(tmp_path, results, "canvas", gradebook=EMPTY, roster=roster)
    assert uploaded(done) == {"11": "10.00"} and "fill it in" in done.text()


def test_a_group_of_one_holds_back_no_zero(tmp_path):
    results = [canvas("11", 50, "fern"), canvas("99", 50, "oak")]
    roster = "id,group\n11,Fern\n12,Fern\n13,\n99,Oak"
    done = export(tmp_path, results, "canvas", gradebook=EMPTY, roster="Lab,Oak\n" + roster)
    assert uploaded(done)["13"] == "0.00"


@pytest.mark.parametrize("section", ["A", "b", "C"])
def test_a_student_in_several_sections_is_in_each(tmp_path, section):
    book = EMPTY.replace("mquill,A", 'mquill,"A, B, and C"').replace("Points P", "Points\xa0P")
    export(tmp_path, [canvas("11", 50)], "canvas", gradebook=book)
    done = export_class(tmp_path, "canvas", PolicyFiles(), selection=Selection(section))
    assert uploaded(done) == {"11": "10.00"}


@pytest.mark.parametrize("to", ["csv", "canvas"])
def test_an_excused_student_gets_no_zero(tmp_path, to):
    files = {"gradebook": CANVAS.format("", "EX", ""), "roster": "id\n11\n12"}
    done = export(tmp_path, [canvas("11", 50)], to, **files)
    assert list(scores(done) if to == "csv" else uploaded(done)) == ["11"]
    assert "Kept the excuse" in done.text() and "so 0" not in done.text()


def test_an_extension_in_moodle_is_not_ignored(tmp_path):
    book = worksheet().replace("Group", "Status").replace("edu,,", "edu,Submitted - {},", 2)
    book = book.format("Graded", "Extension granted until: Friday")
    results, files = [moodle("89", 80)], {"gradebook": book, "policy": POLICY}
    done = export(tmp_path / "without", results, **files)
    assert scores(done)["89"] == "" and "Moodle shows an extension" in done.text()
    final = "id,final score\n89,70"
    assert scores(export(tmp_path / "final", results, adjustments=final, **files))["89"] == "70"
    assert scores(export(tmp_path, results, extensions="id,days\n89,4", **files))["89"] == "80"


@pytest.mark.parametrize(
    ("files", "note"),
    [
        ({"policy": POLICY, "late": "student,days late"}, "Taken as on time"),
        ({"policy": POLICY.replace(": 10", ": 0.1"), "gradebook": worksheet()}, "and not: 0.1"),
        ({"roster": "id,name\n88,Bo Øster"}, "another name for them: 88"),
    ],
)
def test_what_may_be_a_slip_is_named(tmp_path, files, note):
    results = [moodle("88", 80, name="Mara Quill")]
    assert note in export(tmp_path / "a", results, **files).text()
    tidy = {"policy": POLICY, "gradebook": worksheet(), "roster": 'id,name\n88,"Quill, M."'}
    assert note not in export(tmp_path / "b", results, **tidy).text()


def test_a_deduction_is_no_mark(tmp_path):
    asked = result("11", 70).replace(questions={"why": 20}, max_score=120)
    with pytest.raises(UserError, match="takes points from the question why"):
        export(tmp_path, [asked], adjustments="student,item,points\n11,why,-2")


@pytest.mark.parametrize("order", [None, "day_first", "month_first"])
def test_a_date_that_begins_with_its_year(order):
    assert f"{Calendar(order=order).moment('2026. 03. 04. 20:30'):%F %R}" == "2026-03-04 20:30"
