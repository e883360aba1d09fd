"""What we upload does what the TA means. All people are invented."""

import ast
import io
import shutil
import zipfile

import nbformat
import pytest

from tests.gradebook.export.commands import export
from tests.gradebook.export.test_gradebooks import CANVAS, EMPTY, canvas, moodle, worksheet
from tests.review.invented import result, write_run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_canvas_gets_our_column_and_our_students_and_nothing_else(tmp_path, encoding):
    write_run(tmp_path, [canvas("11", 50), canvas("12", 100)])
    saved = "Grades of 2 March\r\n" + CANVAS.format("", "EX", "").removeprefix("\ufeff")
    done = export(tmp_path, "canvas", gradebook=saved.encode(encoding))
    assert (done.folder / "canvas-grades.csv").read_bytes().decode().splitlines() == [
        "Student,ID,SIS User ID,SIS Login ID,Section,Lab 1 (77120)",
        "    Points Possible,,,,,20.00",
        '"Quill, Mara",11,0012,mquill,A,10.00',
    ]
    assert "scaled: the lab is out of 100, and the gradebook's column is out of 20" in done.said
    assert "Canvas may skip" not in done.said


def test_canvas_feedback_has_the_type_of_the_upload_that_names_it(tmp_path):
    uploads = [["a.pdf", "b.ZIP"], ["lab.ipynb"], ["lab.py"], ["report.pdf"]]
    results = [
        result(
            str(student),
            50,
            notes=("```\n<script>\rimport os",),
            layout="canvas",
            entries=tuple(f"x_{student}_90{n}_{name}" for n, name in enumerate(names)),
        )
        for student, names in zip((11, 12, 13, 99), uploads, strict=True)
    ]
    done = export(write_run(tmp_path, results), "canvas", gradebook=EMPTY)
    files = done.feedback("canvas-feedback.zip")
    assert list(files) == [
        "x_11_901_feedback.zip",
        "x_12_900_feedback.ipynb",
        "x_13_900_feedback.py",
    ]
    zipped, notebook, script = files.values()
    assert b"<b>50</b>" in zipfile.ZipFile(io.BytesIO(zipped)).read("feedback.html")
    notebook = nbformat.reads(notebook.decode(), as_version=4)
    nbformat.validate(notebook)
    assert (
        notebook.cells[0].source.startswith("``````text") and "softmax" in notebook.cells[0].source
    )
    assert ast.parse(script).body == [] and b"# Grade: 50 / 100" in script
    assert list(done.feedback()) == ["99/feedback.html"]
    assert "cannot attach their feedback" in done.said


def test_a_title_with_final_in_it_gets_a_warning(tmp_path):
    gradebook = EMPTY.replace("Lab 1 (", "Semifinal lab (")
    write_run(tmp_path, [canvas("11", 50)])
    done = export(tmp_path, "canvas", "--column", "77120", gradebook=gradebook)
    assert done.status == 0 and "Canvas may skip 'Semifinal lab (77120)'" in done.said


def test_anonymous_grading_gets_a_warning(tmp_path):
    write_run(tmp_path, [result("anon_Xk3", 50, layout="canvas", entries=("anon_Xk3_77_a.py",))])
    done = export(tmp_path, "canvas", gradebook=EMPTY)
    assert done.status == 2 and "anonymous assignment until it is posted" in done.said
    done = export(tmp_path, "canvas", roster="id,anonymous id\n11,anon_Xk3\n")
    assert done.status == 0 and "anonymous assignment until it is posted" in done.said


def test_moodle_gets_its_steps_in_order_and_keeps_its_comments_and_other_grades(tmp_path):
    write_run(tmp_path, [moodle("88", 80)])
    done = export(tmp_path, "moodle", gradebook=worksheet("", "12.00", ""))
    rows = done.rows("moodle-grades.csv")
    assert [row["Grade"] for row in rows] == ["40.00", "", ""]
    assert list(rows[0])[-1] == "Last modified (grade)" and rows[0]["Last modified (grade)"] == "-"
    steps = done.said.partition("Step 1.")[2]
    assert steps.index("moodle-grades.csv") < steps.index("moodle-feedback.zip")
    assert "Allow updating records that have been modified more recently" in steps
    assert "'Feedback comments' is left out" in done.said


def test_a_file_with_no_grade_gets_no_upload_steps(tmp_path):
    write_run(tmp_path, [moodle("88", None)])
    done = export(tmp_path, "moodle", gradebook=worksheet())
    assert "NO GRADE" in done.said and "Step 1." not in done.said


def test_a_worksheet_that_excel_saved_goes_back_as_moodle_reads_it(tmp_path):
    saved = (
        "Identifier;Full name;Status;Grade;Maximum Grade;Grade can be changed\n"
        "Participant 88;=Zoë;Submitted for grading;;50,00;No\n"
        "Participant 89;Bo;Submitted for grading;;50,00;Yes\n"
    )
    write_run(tmp_path, [moodle("88", 81)])
    done = export(tmp_path, "moodle", gradebook=saved.encode("cp1252"), roster="identifier\n88\n89")
    rows = [(row["Full name"], row["Grade"]) for row in done.rows("moodle-grades.csv")]
    assert rows == [("'=Zoë", "40.50"), ("Bo", "")]
    assert "Unlock those of: =Zoë" in done.said
    assert done.status == 1 and "work that may be theirs" in done.said


def test_a_translated_worksheet_loses_its_comments_and_tells_a_group_from_a_participant(tmp_path):
    german = (
        "ID,Name,Gruppe,Bewertung,Bestwertung,Geändert (Abgabe),Geändert (Bewertung),Kommentar\n"
        'Teilnehmer/in88,Mara,Moos,,100,-,"2. März 2026, 21:07",\n'
        "Teilnehmer/in89,Bo,Farn,,100,-,-,\n"
    )
    write_run(tmp_path, [moodle("88", 81, name="Farn")])
    done = export(tmp_path, "moodle", "--column", "Bewertung", gradebook=german)
    rows = done.rows("moodle-grades.csv")
    assert [row["Bewertung"] for row in rows] == ["", "81.00"]
    assert list(rows[0])[-1] == "Geändert (Bewertung)"


def test_a_lone_groups_grade_never_goes_to_the_participant_with_its_number(tmp_path):
    write_run(tmp_path, [moodle("88", 81, name="Team Fern"), moodle("90", 50, name="Bo Øster")])
    done = export(tmp_path, "moodle", gradebook=worksheet())
    assert [row["Grade"] for row in done.rows("moodle-grades.csv")] == ["", "", "25.00"]
    assert done.status == 1


FERNS = "id,group,section\n11,Team Fern,A\n12,Team Fern,B\n"


@pytest.mark.parametrize(
    ("files", "gradebook", "grade"),
    [
        ({"adjustments": "id,points,comment\n11,-30,Private\n"}, EMPTY, 50),
        ({"marks": "id,item,points,comment\n11,Net/logits,60,Private\n"}, EMPTY, 50),
        (
            {"marks": "group,item,points\nTeam Fern,Net/logits,60\n"},
            CANVAS.format("EX", "", ""),
            60,
        ),
        ({"adjustments": "id,points,comment\n11,-30,Private\n", "roster": "id\n11\n"}, EMPTY, 50),
    ],
)
def test_a_groups_page_holds_nothing_private_in_one_section(tmp_path, files, gradebook, grade):
    write_run(tmp_path, [canvas("11", 50, "teamfern")])
    files = {"roster": FERNS} | files
    done = export(tmp_path, "canvas", "--section", "A", gradebook=gradebook, **files)
    (page,) = (it.decode() for it in done.feedback("canvas-feedback.zip").values())
    assert f"Grade: {grade} / 100" in page
    assert not any(private in page for private in ("Private", "Excused", "Mara"))


@pytest.mark.parametrize("roster", [FERNS, "id\n11\n12\n"])
def test_a_group_with_an_upload_under_each_member_stops_the_export(tmp_path, roster):
    write_run(tmp_path, [canvas("11", 50, "teamfern"), canvas("12", 100, "teamfern")])
    done = export(tmp_path, "canvas", gradebook=EMPTY, roster=roster)
    assert done.status == 2 and "two submissions" in done.said and "--drop-others" in done.said
    assert export(tmp_path, "canvas", roster="id,group\n11,Ferns 1\n12,Ferns 2\n").status == 0


@pytest.mark.parametrize(("lost", "expected"), [("12", {"12": "", "13": "0"}), ("group-7", {})])
def test_a_result_whose_folder_is_gone_gives_nobody_a_zero(tmp_path, lost, expected):
    write_run(tmp_path, [result("11", 50), result(lost)])
    shutil.rmtree(tmp_path / "students" / lost)
    done = export(tmp_path, roster="id\n11\n12\n13\n")
    assert (done.status, done.scores()) == (1, {"11": "50"} | expected)
