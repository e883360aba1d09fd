"""The class page of `grade`, with marks in its totals and a list of what is left to do."""

from __future__ import annotations

from flask import Blueprint, redirect, request
from werkzeug import Response

from autograder.gradebook.marking.store import StoredMark
from autograder.gradebook.policy.grades import lateness_text
from autograder.gradebook.policy.marks import is_question
from autograder.marking.visit import visit
from autograder.review.overview import Overview
from autograder.review.rows import StudentRow, student_row
from autograder.review.table import scores_by_check
from autograder.spec.results import StudentResult

routes = Blueprint("class_page", __name__)


@routes.get("/")
def show() -> str:
    here = visit()
    store, verdicts = here.store, here.roll.verdicts
    marks = {student.id: store.marks_of(student.id) for student in here.students}
    days_late = here.roll.days_late()

    def row_of(result: StudentResult) -> StudentRow:
        return _row(result, marks[result.student], days_late.get(result.student))

    set_checks = [
        (student, item, mark)
        for student in here.students
        for item, mark in marks[student.id].items()
        if not is_question(item)
    ]
    run = store.graded.run
    if here.view.hide_names:  # these files are often named after their senders
        run = run.replace(unmatched=["a file that belongs to no student"] * len(run.unmatched))
    overview = Overview((run.as_listed(verdicts[student.id]) for student in here.students), row_of)
    return here.render("class.html", run=run, overview=overview, set_checks=set_checks)


@routes.post("/loss")
def settle_loss() -> Response:
    visit().store.settle_loss(put_back="put_back" in request.form)
    return redirect(visit().url("class_page.show"))


def _row(result: StudentResult, marks: dict[str, StoredMark], days_late: int | None) -> StudentRow:
    here, plain = visit(), student_row(result)
    student, score = here.store.students[result.student], here.store.total(result.student)
    points = {item: it.points for item, it in marks.items() if it.points is not None}
    questions = {
        name: (float(points[name]) if name in points else None, most)
        for name, most in result.questions.items()
    }
    scores = scores_by_check(result, points)
    tasks = {name: (scores[f"{name}/total"], it.max_score) for name, it in result.tasks.items()}
    flags = [(kind, here.text_of(student, message)) for kind, message in plain.flags]
    flags += [
        ("changed", f"{item}: the work has changed since it was marked.")
        for item, mark in marks.items()
        if mark.work_changed
    ]
    flags += [
        ("changed", f"{item}: its points have changed since it was marked.")
        for item, mark in marks.items()
        if mark.was_out_of is not None
    ]
    return plain._replace(
        id=here.id_of(student),
        name=here.name_of(student),
        link=here.url("student.show", student),
        score=None if score is None or student.id in here.store.graded.outdated else float(score),
        parts=questions | tasks,
        late=plain.late if days_late is None else lateness_text(days_late),
        flags=tuple(flags),
        shown=lambda text: here.text_of(student, text),
    )
