"""Verify a lab, then write it for one destination."""

from __future__ import annotations

import re
from pathlib import Path

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.kinds.lab import CHECKS, HIDDEN_CHECKS
from autograder.publishing.authoring.expected import lab_problems, stopped_gradients
from autograder.publishing.course.pinned import require_nbgrader
from autograder.publishing.gradescope.bundle import gradescope_bundle
from autograder.publishing.leaks.scan import refuse_leaks
from autograder.publishing.public_lab import PublicLab, public_lab, unused_files
from autograder.publishing.student_zip import student_zip
from autograder.publishing.verification import verify_scores
from autograder.spec.staff_lab import StaffLab

NO_LEAK = "What students receive holds no solution line, rubric, grader code or accuracy figure."
LIKE_TESTS = re.compile(r"(^|/)(tests?$|(hidden_)?(test|check)[^/]*\.py$)|_(test|check)s?\.py$")


def verify(staff: StaffLab, *, data: Path | None = None) -> tuple[PublicLab, list[str]]:
    """The lab as students may have it, and a report for staff. A fault is a UserError."""
    public = public_lab(staff)
    refuse_leaks(staff, student_zip(public))
    if problems := lab_problems(staff):
        raise UserError("\n".join(problems))
    report = [*verify_scores(staff, public, data), *stopped_gradients(staff), NO_LEAK]
    if unused := unused_files(staff, public):
        report.append(f"Not used by any check, and left out of every release: {', '.join(unused)}")
    if tests := list(filter(LIKE_TESTS.search, unused)):
        report.append(
            f"The kit does not run {', '.join(tests)}. Write checks of your own in {CHECKS}, "
            f"or in {HIDDEN_CHECKS} to keep them from students."
        )
    return public, report


def write_release(
    staff: StaffLab,
    public: PublicLab,
    target: str,
    out: Path,
    *,
    data: Path | None = None,
    minutes: int = 10,
) -> list[str]:
    """Write a lab that `verify` has passed, and return what to tell staff."""
    if out.exists() and not out.is_dir():
        raise UserError(f"{out} is a file; --out takes a folder")
    if target == "nbgrader":
        require_nbgrader()
        from autograder.publishing.course.release import release_to_course

        return release_to_course(staff, public, out, data)
    archives = {"For students": student_zip(public)}
    steps = []
    if target == "gradescope":
        bundle = gradescope_bundle(staff, public, data, minutes)
        archives["For Gradescope, never for students"] = bundle
        steps.append(f"In the autograder's settings, allow at least {minutes} minutes (--minutes)")
        asked = [f"{name} ({it.points:g})" for name, it in staff.questions.items() if it.points]
        if asked:
            steps.append(f"In Gradescope's outline, add these manual questions: {', '.join(asked)}")
    report = []
    for reader, files in archives.items():
        for name, content in files.items():
            write_atomically(out / name, content)
            report.append(f"{reader}: {out / name}")
    return report + steps
