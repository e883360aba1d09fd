"""Prove a lab before students get it: its solution earns everything, and its stubs nothing."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from assignment.errors import UserError
from autograder.batch.grader import Grader
from autograder.publishing.public_lab import PublicLab
from autograder.results import StudentResult
from autograder.sandbox.choice import choose_confinement
from autograder.staff_lab import StaffLab


def verify_scores(staff: StaffLab, public: PublicLab, data: Path | None) -> list[str]:
    """Grade both as the class will be graded. Return what to tell staff, or raise."""
    with (
        TemporaryDirectory() as scratch,
        Grader(staff, data=data, measure=data is not None, sandbox=_can_confine()) as grader,
    ):
        stubs_file = Path(scratch, "models.py")
        stubs_file.write_text(public.stubs, encoding="utf-8")
        solution = grader.grade_path(staff.solution, "solution")
        stubs = grader.grade_path(stubs_file, "stubs")
    if faults := [*_lost_by(solution), *_earned_by(stubs)]:
        listing = "".join(f"\n  {fault}" for fault in faults)
        raise UserError(f"the {staff.lab.name} lab fails verification:{listing}")
    report = [
        f"The solution scores {solution.score:g} of {solution.max_score:g}, and the stubs score 0."
    ]
    if data is None and any(task.kind == "accuracy" for task in staff.lab.tasks.values()):
        report.append("Accuracy was not measured: give --data DIR to train the solution too.")
    return report


def _can_confine() -> bool:
    """This is the staff's own code, so a Mac or Windows, which cannot confine it, will do."""
    try:
        choose_confinement(sandbox=True)
    except UserError:
        return False
    return True


def _lost_by(solution: StudentResult) -> Iterator[str]:
    for task_name, task in solution.tasks.items():
        for name, check in task.checks.items():
            if check.status in ("failed", "error") or check.findings:
                reasons = "; ".join(
                    f"{each.at or task.definition or task_name}: expected {each.expected}, "
                    f"found {each.found}"
                    for each in check.findings
                )
                yield f"the solution does not pass {task_name} / {name} ({reasons})"
        if {check.status for check in task.checks.values()} - {"passed"} == {"skipped"}:
            yield f"the solution's {task_name} was not fully checked"


def _earned_by(stubs: StudentResult) -> Iterator[str]:
    for task_name, task in stubs.tasks.items():
        for name, check in task.checks.items():
            if check.status == "error":
                yield f"the grader fails on the stub of {task_name} / {name}"
            elif check.status == "passed" or check.score:
                yield (
                    f"the stubs pass {task_name} / {name}: "
                    "put that part of the answer between BEGIN SOLUTION and END SOLUTION"
                )
