"""Releasing into a course that already has a life of its own, and what can go wrong there."""

import shutil
import sqlite3

import pytest

pytest.importorskip("nbgrader")

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from assignment.errors import UserError
from autograder.grade import judging
from autograder.grade.grade_class import GradeOptions
from autograder.marking.server import serve
from autograder.marking.view import View
from autograder.publishing.course import release, settings
from autograder.publishing.course.grade import grade_course
from autograder.publishing.course.pinned import holds_lab
from tests.publishing.courses import (
    cell,
    collected,
    configure,
    editing,
    exported,
    fill_in,
    gradebook,
    nbgrader,
    scores,
    snapshot,
    succeed,
)
from tests.publishing.invented_lab import answer, edit, release_unverified, write_lab

pytestmark = [pytest.mark.linux, pytest.mark.usefixtures("shared_workers")]

SETTINGS = """\
from nbgrader.converters import Autograde
from nbgrader.preprocessors import NbGraderPreprocessor
class Stamp(NbGraderPreprocessor):
    def preprocess(self, nb, resources):
        nb.metadata["stamp"] = "ours"
        return nb, resources
c.Autograde.autograde_preprocessors = [*Autograde.autograde_preprocessors.default(), Stamp]
c.CourseDirectory.course_id = "vision"
c.CourseDirectory.db_url = "sqlite:///marks.db"
c.CourseDirectory.source_directory = "master"
c.CourseDirectory.submitted_directory = "inbox"
c.CourseDirectory.directory_structure = "{nbgrader_step}/{assignment_id}/{student_id}"
c.IncludeHeaderFooter.header = "header.ipynb"
c.ClearSolutions.begin_solution_delimeter = "BEGIN ANSWER"
c.LateSubmissionPlugin.penalty_method = "zero"  # no newline follows"""
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}


@pytest.fixture(scope="module")
def graded_course(tmp_path_factory):
    """A course with its own settings and assignment, to which our lab was added and graded."""
    root = tmp_path_factory.mktemp("existing")
    course = root / "course"
    (course / "master" / "sums").mkdir(parents=True)
    (course / "nbgrader_config.py").write_text(SETTINGS)
    nbformat.write(new_notebook(cells=[new_code_cell("# Vision")]), course / "header.ipynb")
    flags = {"grade": True, "solution": False, "locked": True, "task": False}
    test = {"nbgrader": {"schema_version": 3, "grade_id": "t", "points": 2, **flags}}
    sums = new_notebook(cells=[new_code_cell("1 + 0.5", metadata=test)], metadata=KERNEL)
    nbformat.write(sums, course / "master" / "sums" / "sums.ipynb")
    succeed(course, "generate_assignment", "sums")
    shutil.copytree(course, root / "before")

    release_unverified(write_lab(root / "lab"), "nbgrader", course)
    succeed(course, "db", "assignment", "add", "tiles", "--duedate=2027-03-02 00:00:00 UTC")
    collected(course / "release" / "sums", course / "inbox" / "sums" / "ada")
    fill_in(submit(course, "ada"))
    fill_in(submit(course, "bo", "2027-03-03 09:00:00 UTC"))
    succeed(course, "autograde", "*")
    return course


def submit(course, student, *timestamp):
    return collected(course / "release" / "tiles", course / "inbox" / "tiles" / student, *timestamp)


@pytest.fixture
def course(graded_course, tmp_path):
    return shutil.copytree(graded_course, tmp_path / "course")


@pytest.fixture
def lab(tmp_path):
    return write_lab(tmp_path / "lab")


def state(course):
    """Every file, and the gradebook's rows rather than its bytes."""
    files = {path: data for path, data in snapshot(course).items() if path.name != "marks.db"}
    connection = sqlite3.connect(course / "marks.db")
    rows = sorted(connection.iterdump())
    connection.close()
    return files, rows


def test_the_course_keeps_its_settings_and_its_other_assignment(course, graded_course):
    before, after = snapshot(graded_course.parent / "before"), snapshot(course)
    changed = {str(path) for path in before if before[path] != after[path]}
    assert changed == {"marks.db", "nbgrader_config.py"}
    assert (course / "nbgrader_config.py").read_text().startswith(SETTINGS + "\n")
    assert not (course / "gradebook.db").exists()
    assert scores(course, "sums")["ada"] == 1.5
    theirs = nbformat.read(course / "autograded/sums/ada/sums.ipynb", as_version=4)
    assert theirs.metadata.stamp == "ours"
    assert "# Vision" in (course / "release/tiles/tiles.ipynb").read_text()
    assert scores(course) == {"ada": 20, "bo": 0}


@pytest.fixture(scope="module")
def released_again(graded_course, tmp_path_factory):
    """After staff's own marks and edits, the lab gets new points and names its questions."""
    root = tmp_path_factory.mktemp("again")
    course, lab = shutil.copytree(graded_course, root / "course"), write_lab(root / "lab")
    with gradebook(course, "marks.db") as book:
        book.find_grade("written", "tiles", "tiles", "ada").manual_score = 3
        book.db.commit()
    (course / "master/tiles/tiles.csv").write_text("1,2")
    with editing(course / "master/tiles/tiles.ipynb") as notebook:
        notebook.cells[0].source += "\nOffice hours are on Friday."
    edit(lab / "rubric.yaml", "layers: 5", "layers: 15")
    edit(lab / "lab.yaml", "tasks:", "questions: {depth: Why go deep., width: And wide.}\ntasks:")
    with pytest.raises(UserError, match="has changed since it was released"):
        grade_course(course, str(lab), None, GradeOptions())

    release_unverified(lab, "nbgrader", course)
    assert scores(course) == {"ada": 23, "bo": 0}
    given, work = (course / "release/tiles/answers.md").read_text(), course / "inbox/tiles/ada"
    (work / "answers.md").write_text(given + "Wide is <b>enough</b>. ![](loss.png)")
    (work / "loss.png").write_bytes(b"\x89PNG\r\n")
    succeed(course, "autograde", "tiles")
    return course


def test_new_points_keep_marks_and_added_files_and_regrade_without_force(released_again):
    course = released_again
    assert (course / "release/tiles/tiles.csv").read_text() == "1,2"
    assert "Friday" in next(course.glob("torch-lab-kit/tiles-edited-*")).read_text()
    assert scores(course) == {"ada": 33, "bo": 0}
    assert exported(course)["ada"]["max_score"] == "34.0"


def test_a_manual_mark_asks_for_another_look_when_its_cell_gets_other_points(course, lab):
    with gradebook(course, "marks.db") as book:
        grade = book.find_grade("written", "tiles", "tiles", "ada")
        grade.manual_score, grade.needs_manual_grade = 4, False
        book.db.commit()
    edit(lab / "rubric.yaml", "manual_points: 4", "manual_points: 8")
    assert "points of written have changed" in str(release_unverified(lab, "nbgrader", course))
    with gradebook(course, "marks.db") as book:
        grade = book.find_grade("written", "tiles", "tiles", "ada")
        assert (grade.manual_score, grade.needs_manual_grade) == (4, True)


def test_alembic_is_found_wherever_pip_put_it(course, monkeypatch):
    monkeypatch.setenv("PATH", str(course))
    monkeypatch.setattr(settings.sysconfig, "get_path", lambda _: str(course))
    with settings.opened(course):
        assert shutil.which("alembic")


def test_a_graded_course_keeps_its_one_cell_when_the_lab_names_its_questions(released_again):
    notebook = nbformat.read(released_again / "autograded/tiles/ada/tiles.ipynb", as_version=4)
    [shown] = [
        it.source for it in notebook.cells if "written-answer" in it.metadata.get("tags", ())
    ]
    assert "answers.md, under width" in shown and "Wide is" in shown and "<b>" not in shown
    assert "![](data:image/png;base64,iVBORw0K)" in shown


def test_each_named_question_is_a_cell_that_counts_in_the_maximum(lab, tmp_path):
    edit(lab / "lab.yaml", "tasks:", "questions: {depth: Why go deep., width: And wide.}\ntasks:")
    edit(lab / "rubric.yaml", "manual_points: 4", "questions: {depth: 3, width: 2}")
    release_unverified(lab, "nbgrader", tmp_path / "course")
    with gradebook(tmp_path / "course") as book:
        assert book.find_assignment("tiles").max_score == 25
        assert book.find_grade_cell("written-depth", "tiles", "tiles").max_score == 3
    for name in ("tiles.ipynb", "answers.md"):
        assert "Why go deep." in (tmp_path / "course/release/tiles" / name).read_text()


def test_the_next_step_replaces_a_release_that_has_gone_out(lab, tmp_path):
    first, second = (release_unverified(lab, "nbgrader", tmp_path / "course") for _ in range(2))
    assert first[-1].endswith("release_assignment tiles") and second[-1] == f"{first[-1]} --force"


def other_tasks(course, lab, monkeypatch):
    for file in ("lab.yaml", "rubric.yaml", "solution/models.py"):
        edit(lab / file, "Extra", "More")
    return "cannot add or remove cells.*answer-Extra"


def leak_beside_the_notebook(course, lab, monkeypatch):
    shutil.copy(lab / "solution/models.py", course / "master/tiles")
    return "models.py holds a solution line"


def name_of_another_assignment(course, lab, monkeypatch):
    edit(lab / "lab.yaml", "name: tiles", "name: sums")
    return "already has an assignment 'sums'"


def settings_that_raise(course, lab, monkeypatch):
    configure(course, "import no_such_module")
    return "does not load.*no_such_module"


def missing_header(course, lab, monkeypatch):
    (course / "header.ipynb").unlink()
    return "(?s)generate_assignment failed.*header.ipynb"


def disk_that_fills_at_the_last_step(course, lab, monkeypatch):
    replacing = release.replacing

    def full_at_last(target, draft):
        if target.parent.name == "labs":
            raise OSError("No space left on device")
        return replacing(target, draft)

    monkeypatch.setattr(release, "replacing", full_at_last)
    return "No space left"


@pytest.mark.parametrize(
    "trouble",
    [
        other_tasks,
        leak_beside_the_notebook,
        name_of_another_assignment,
        settings_that_raise,
        missing_header,
        disk_that_fills_at_the_last_step,
    ],
)
def test_a_failed_release_changes_nothing(course, lab, monkeypatch, trouble):
    edit(lab / "rubric.yaml", "layers: 5", "layers: 15")
    message = trouble(course, lab, monkeypatch)
    before = state(course)
    with pytest.raises((UserError, OSError), match=message):
        release_unverified(lab, "nbgrader", course)
    assert state(course) == before


def test_a_failed_first_release_leaves_no_course(graded_course, lab, tmp_path):
    edit(lab / "handout.md", "Fill in", "Expect 91.5% accuracy. Fill in")
    with pytest.raises(UserError, match="an accuracy figure"):
        release_unverified(lab, "nbgrader", tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_without_our_hook_no_student_code_runs_and_no_mark_is_given(course, tmp_path):
    canary = tmp_path / "ran"
    fill_in(submit(course, "cy"), Extra=f"open({str(canary)!r}, 'w')\n{answer('Extra')}")
    edit(course / "nbgrader_config.py", "c.Autograde.exporter_class", "unused")
    assert nbgrader(course, "autograde", "tiles")[0] == 1
    assert not canary.exists()
    assert scores(course)["cy"] == 0

    # Once staff generate the assignment themselves a kernel does start, and the cells refuse.
    with gradebook(course, "marks.db") as book:
        book.find_notebook("tiles", "tiles").kernelspec = None
        book.db.commit()
    with editing(course / "inbox/tiles/cy/tiles.ipynb") as notebook:
        notebook.cells = [each for each in notebook.cells if "nbgrader" in each.metadata]
    succeed(course, "autograde", "tiles")
    assert scores(course)["cy"] == 0
    assert (
        "Not graded" in (course / "autograded/tiles/cy/tiles.ipynb").read_text().split("evalue")[-1]
    )


def test_a_fault_of_the_grader_or_a_bad_timestamp_writes_no_grade(course, monkeypatch):
    fill_in(submit(course, "cy", "last Tuesday"), Deep="")
    fill_in(submit(course, "di"))
    fill_in(submit(course, "ed"), Deep="")
    (course / "inbox/tiles/ed/timestamp.txt").unlink()
    judge = judging.judge

    def faulty(job, evidence, reference):
        if job.program.name == "Deep" and not (job.program.problem or evidence.error):
            raise RuntimeError("an invented fault")
        return judge(job, evidence, reference)

    monkeypatch.setattr(judging, "judge", faulty)
    (summary,) = grade_course(course, None, None, GradeOptions())
    assert set(summary.errors) == {"ada", "bo", "cy", "di"}
    assert "timestamp.txt holds no time" in summary.text()
    assert "autograder review" not in (summary.out / "index.html").read_text()
    with pytest.raises(UserError, match="never reach nbgrader"):
        serve(summary.out, -1, View(), open_browser=False)
    assert nbgrader(course, "autograde", "tiles", "--force")[0] == 1
    assert scores(course) == {"ada": 20, "bo": 0, "ed": 8.5}
    assert {path.name for path in (course / "autograded/tiles").iterdir()} == {"ada", "bo", "ed"}


def test_points_edited_in_the_notebook_are_refused_not_misgraded(course):
    with editing(course / "master/tiles/tiles.ipynb") as notebook:
        cell(notebook, "graded-Flat").metadata.nbgrader.points = 5
    succeed(course, "generate_assignment", "tiles", "--force")
    with pytest.raises(UserError, match="no longer match the rubric"):
        grade_course(course, None, None, GradeOptions())


def test_only_a_course_that_has_the_lab_is_graded_as_one(course, graded_course):
    assert holds_lab(course, None) and holds_lab(course, "tiles")
    assert not holds_lab(course, "mnist")
    assert not holds_lab(graded_course.parent / "before", None)
