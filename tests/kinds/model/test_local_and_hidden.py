"""A local pass is no false promise: both sides, in real processes, on every labelled case."""

from assignment.run.runner import Runner
from assignment.workspace.checking import Checker
from autograder.grade.grader import Grader
from autograder.grade.sandbox.choice import can_confine
from autograder.intake.submission import Submission
from autograder.spec.staff_lab import read_staff_lab
from tests.kinds.model.judging import labelled_cases


def statuses(result):
    return {
        (task_name, name): check.status
        for task_name, task in result.tasks.items()
        for name, check in task.checks.items()
    }


def test_local_checks_agree_with_the_grader(tmp_path):
    submissions = [Submission(name, tmp_path / name) for name in labelled_cases()]
    for submission, case in zip(submissions, labelled_cases().values(), strict=True):
        submission.folder.mkdir()
        (submission.folder / "models.py").write_text(case["source"], encoding="utf-8")
    with Grader(read_staff_lab("mnist"), sandbox=can_confine()) as grader:
        hidden = {result.student: statuses(result) for result in grader.grade_all(submissions)}
    with Runner(warm=True) as runner:
        local = {s.student: statuses(Checker(s.folder, "mnist").run(runner)) for s in submissions}
    assert local == hidden
    assert {"passed", "failed", "skipped"} == {s for case in local.values() for s in case.values()}
