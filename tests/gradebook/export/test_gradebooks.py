"""Filling Canvas's gradebook and Moodle's worksheet. All people are invented."""

import pytest

from assignment.errors import UserError
from autograder.gradebook.export.export_class import export_class
from autograder.gradebook.policy.files import PolicyFiles
from tests.gradebook.export.exported import export, pages, rows, table, uploaded
from tests.review.invented import result

CANVAS = (
    "\ufeffStudent,ID,SIS User ID,SIS Login ID,Section,Lab 10 (5),Lab 1 (77120),Current Score\r\n"
    ",,,,,,Manual Posting,\r\n"
    "    Points Possible,,,,,10.00,20.00,(read only)\r\n"
    '"Quill, Mara",11,0012,mquill,A,9.00,{},90\r\n'
    '"王, 小明",12,0031,xwang,A,,{},\r\n'
    '"Øster, Bo",13,0044,boster,A,7.50,{},75\r\n'
    '"Student, Test",99,,f00d,A,,,\r\n'
)
EMPTY = CANVAS.format("", "", "")
MOODLE = (
    "\ufeffIdentifier,\"Full name\",\"Email address\",Group,Grade,\"Maximum Grade\","
    '"Last modified (submission)","Last modified (grade)","Feedback comments"\n'
    '"Participant 88","Mara Quill",mara@example.edu,{group},{},50.00,'
    '"Monday, 2 March 2026, 9:07 PM",-,"Two\nlines"\n'
    '"Participant 89","Лада Ветрова",lada@example.edu,{other},{},50.00,'
    '"Tuesday, 3 March 2026, 12:30 AM",-,\n'
    '"Participant 90","Bo Øster",bo@example.edu,{other},{},50.00,-,-,\n'
)  # fmt: skip
POLICY = "time_zone: Europe/Oslo\ndue: 2026-03-02 23:59\nlate_penalty: {percent_per_day: 10}\n"


def canvas(student, score, name="quillmara", late=""):
    entry = f"{name}_{late}{student}_990{student}_lab1-2.py"
    return result(student, score, layout="canvas", name=name, late=bool(late), entries=(entry,))


def moodle(student, score, entry=None, **origin):
    entry = entry or f"Mara Quill_{student}_assignsubmission_file"
    return result(student, score, layout="moodle", entries=(entry,), **origin)


def worksheet(*grades, group="", other=""):
    return MOODLE.format(*grades or [""] * 3, group=group, other=other)


def moodle_grades(done):
    return list(uploaded(done, "Identifier", "Grade").values())


def test_canvas_gets_scaled_grades_and_nothing_else_changes(tmp_path):
    results = [canvas("11", 92.5, late="LATE_"), canvas("12", 110, "王小明")]
    done = export(tmp_path, results, "canvas", gradebook=CANVAS.format("", "3.00", "5.00"))
    assert uploaded(done) == {"11": "18.50", "12": "22.00"}
    first, second = pages(done)
    assert (first, second) == (
        "quillmara_LATE_11_99011_feedback.py",
        "王小明_12_99012_feedback.py",
    )
    assert "18.5 / 20 in the gradebook" in pages(done)[first]
    assert "Replaced another grade in the gradebook: 12" in done.text()
    assert done.complete


def test_semicolons_and_decimal_commas_are_kept(tmp_path):
    def european(text):
        return text.replace(",", ";").replace(".", ",")

    done = export(tmp_path, [canvas("11", 92.5)], "canvas", gradebook=european(EMPTY))
    assert table(done).decode().splitlines()[-1] == '"Quill; Mara";11;0012;mquill;A;18,50'


def test_zeros_go_only_into_empty_cells_and_an_excuse_stays(tmp_path):
    gradebook = CANVAS.format("EX", "4.00", "")
    done = export(
        tmp_path, [canvas("11", 50)], "canvas", gradebook=gradebook, roster="id\n11\n12\n13"
    )
    assert uploaded(done) == {"13": "0.00"}


def test_errors_and_strangers_are_left_out_and_named(tmp_path):
    results = [canvas("11", None), canvas("12", 50), canvas("31", 70)]  # 31 is only an SIS id
    done = export(tmp_path, results, "canvas", gradebook=EMPTY, roster="id\n11\n12")
    assert uploaded(done) == {"12": "10.00"}
    assert [[it.id for it in each] for each in done.left_out.values() if each] == [["31"], ["11"]]


@pytest.mark.parametrize("students", [("12", "31"), ("0012", "0031"), ("MQuill", "xwang")])
def test_another_download_is_matched_by_the_kind_of_id_that_fits(tmp_path, students):
    results = [result(students[0], 50), result(students[1], 100)]
    done = export(tmp_path, results, "canvas", gradebook=EMPTY)
    assert uploaded(done) == {"11": "10.00", "12": "20.00"}
    assert set(pages(done)) == {f"{student}/feedback.html" for student in students}


def test_a_number_that_fits_two_kinds_of_id_equally_is_refused(tmp_path):
    with pytest.raises(UserError, match=r"row [45] and .* row [45] are the same student"):
        export(tmp_path, [result("12", 50)], "canvas", gradebook=EMPTY)


def test_the_roster_links_a_download_to_the_gradebook(tmp_path):
    with pytest.raises(UserError, match="no submission matches"):
        export(tmp_path / "a", [result("octo", 50)], "canvas", gradebook=EMPTY)
    roster = "GitHub username,Email,Login\nocto,mara@example.edu,mquill\n"
    done = export(tmp_path / "b", [result("octo", 50)], "canvas", gradebook=EMPTY, roster=roster)
    assert uploaded(done) == {"11": "10.00"}


@pytest.mark.parametrize(
    ("other", "lab", "column"),
    [
        ("Lab 1 (5)", "Lab 1: four ways to classify digits (7)", None),
        ("Lab 2 (5)", "MNIST (7)", None),
        ("Lab 1 Current Score", "lab 1 (7)", None),
        ("Lab 1 (5)", "Digits (7)", "digits"),
        ("Lab 1 (5)", "Lab 1 (7)", "7"),
        ("Lab 1 (5)", "Lab 1 (7)", "Lab 1 (7)"),
    ],
)
def test_the_column_is_found(tmp_path, other, lab, column):
    gradebook = f"Student,ID,Section,{other},{lab}\nMara,11,A,,\n"
    done = export(tmp_path, [canvas("11", 50)], "canvas", column, gradebook=gradebook)
    assert table(done).endswith(f",{lab}\r\nMara,11,A,50.00\r\n".encode())


@pytest.mark.parametrize(
    "columns", ["Lab 1 (5),Lab 1 (7)", "Lab 1 (5),Lab 1 code (7)", "Lab 1 quiz (5)", "Essay (5)"]
)
def test_the_column_is_never_guessed(tmp_path, columns):
    gradebook = f"Student,ID,Section,{columns}\nMara,11,A\n"
    with pytest.raises(UserError, match=r"give --column one of: .*\(5\)"):
        export(tmp_path, [canvas("11", 50)], "canvas", gradebook=gradebook)


def test_a_name_of_digits_does_not_send_feedback_astray(tmp_path):
    done = export(tmp_path, [canvas("11", 50, "12")], "canvas", gradebook=EMPTY)
    assert list(pages(done)) == ["n12_11_99011_feedback.py"]


def test_canvas_group_work_gives_no_zeros_until_the_groups_are_known(tmp_path):
    results = [canvas("11", 50, "teamfern")]
    done = export(tmp_path / "a", results, "canvas", gradebook=EMPTY, roster="id\n11\n12\n")
    assert uploaded(done) == {"11": "10.00"}
    assert "add a `group` column" in done.text()
    files = {"roster": "id,team\n11,Fern\n12,Fern\n", "adjustments": "id,points,note\n11,5,Private"}
    done = export(tmp_path / "b", results, "canvas", gradebook=EMPTY, **files)
    assert uploaded(done) == {"11": "11.00", "12": "10.00"}
    (page,) = pages(done).values()
    assert "Grade: 50 / 100" in page
    assert "Private" not in page


@pytest.mark.parametrize(
    "by_hand",
    [{"adjustments": "id,points\n12,2\n"}, {"marks": "id,item,points\n12,Net/logits,2\n"}],
)
def test_points_by_hand_are_not_added_to_a_zero_that_is_in_doubt(tmp_path, by_hand):
    results = [canvas("11", 50, "teamfern")]
    done = export(tmp_path, results, "canvas", gradebook=EMPTY, **by_hand)
    assert uploaded(done) == {"11": "10.00"}
    assert not done.complete and "add a `group` column" in done.text().partition("NO GRADE")[2]


def test_one_canvas_group_among_single_authors_also_holds_zeros_back(tmp_path):
    results = [canvas("11", 50), canvas("12", 50, "teamfern")]
    done = export(tmp_path, results, "canvas", gradebook=EMPTY, roster="id\n11\n12\n13\n")
    assert uploaded(done) == {"11": "10.00", "12": "10.00"}
    assert "the files of 12" in done.text()


def test_moodle_takes_times_from_its_worksheet_and_no_grade_over_the_maximum(tmp_path):
    results = [moodle("88", 110), moodle("89", 80)]
    done = export(tmp_path, results, "moodle", gradebook=worksheet(), policy=POLICY)
    assert moodle_grades(done) == ["50.00", "35.00", ""]
    capped, late = pages(done).values()
    assert "50 / 50 in the gradebook" in capped
    assert "1 day late" in late


def test_a_plain_export_also_uses_the_worksheet(tmp_path):
    with pytest.raises(UserError, match="Moodle's grading worksheet"):
        export(tmp_path / "a", [moodle("89", 80)], policy=POLICY)
    done = export(tmp_path / "b", [moodle("89", 80)], policy=POLICY, gradebook=worksheet())
    assert rows(done)["89"]["score"] == "70"


@pytest.mark.parametrize(
    ("ending", "name"), [("_", "_/feedback.html"), ("_a_b.py", "_feedback.html")]
)
def test_moodle_feedback_is_named_like_the_download(tmp_path, ending, name):
    prefix = "Mara Quill_88_assignsubmission_file"
    done = export(tmp_path, [moodle("88", 50, prefix + ending)], "moodle", gradebook=worksheet())
    assert list(pages(done)) == [prefix + name]


@pytest.mark.parametrize(("student", "key"), [("group-88", "group"), ("88", "name")])
def test_a_moodle_group_is_not_the_participant_with_its_number(tmp_path, student, key):
    entry = "Team Fern_88_assignsubmission_file"
    results = [moodle(student, 80, entry, **{key: "Team Fern"})]
    groups = {"group": "Moss", "other": "Team_Fern"}
    adjustments = "student,points\nTeam Fern,2\n"
    done = export(
        tmp_path, results, "moodle", gradebook=worksheet(**groups), adjustments=adjustments
    )
    assert moodle_grades(done) == ["", "41.00", "41.00"]
    assert "<b>82</b>" in pages(done)[f"{entry}/feedback.html"]
    assert done.complete


def test_a_translated_worksheet_needs_only_the_name_of_its_grade_column(tmp_path):
    german = 'ID,Name,Bewertung,Bestwertung\nTeilnehmer/in88,Mara,{},"50,00"\n'
    with pytest.raises(UserError, match="--column"):
        export(tmp_path / "a", [moodle("88", 81)], "moodle", gradebook=german.format(""))
    done = export(
        tmp_path / "b", [moodle("88", 81)], "moodle", "Bewertung", gradebook=german.format("")
    )
    assert table(done).decode() == german.format('"40,50"').replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("to", "files", "message"),
    [
        ("canvas", {}, "give it as --gradebook"),
        ("canvas", {"gradebook": worksheet()}, "exported from Canvas"),
        ("moodle", {"gradebook": EMPTY}, "use --to canvas"),
        ("canvas", {"gradebook": EMPTY + "Again,11\r\n"}, "row 8: '11' is also in row 4"),
    ],
)
def test_a_wrong_gradebook_is_refused(tmp_path, to, files, message):
    with pytest.raises(UserError, match=message):
        export(tmp_path, [canvas("11", 50)], to, **files)


def test_the_given_gradebook_is_never_written_over(tmp_path):
    done = export(tmp_path, [canvas("11", 50)], "canvas", gradebook=EMPTY)
    with pytest.raises(UserError, match="written over"):
        export_class(tmp_path, "canvas", PolicyFiles(gradebook=next(iter(done.written))))
