"""Every labelled answer goes through the real grader, and through a notebook's check."""

import pytest

from assignment.kinds.lab import read_lab
from autograder.grade.grader import Grader
from autograder.intake.submission import Submission
from autograder.spec.staff_lab import read_staff_lab
from tests.kinds.cases import ALL, LABS
from tests.kinds.live import checked_live

TASKS = {(lab, name): task for lab in LABS for name, task in read_lab(lab).tasks.items()}
NEED_REAL_TRAINING = {"below the accuracy target", "diverged"}  # only the grader finds these


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    root = tmp_path_factory.mktemp("answers")
    return {case: case.write(root) for case in ALL}


@pytest.fixture(scope="module")
def graded(folders):
    results = {}
    for lab in LABS:
        answers = [Submission(str(case), folders[case]) for case in ALL if case.lab == lab]
        with Grader(read_staff_lab(lab), data="synthetic") as grader:
            results |= {result.student: result for result in grader.grade_all(answers)}
    return {case: results[str(case)].tasks[case.task] for case in ALL}


def failed(result):
    return {name for name, check in result.checks.items() if check.status in ("failed", "error")}


def findings(result):
    return [finding for check in result.checks.values() for finding in check.findings]


@pytest.mark.parametrize("case", ALL, ids=str)
def test_the_grader_gives_the_labelled_verdict(graded, case):
    result = graded[case]
    assert failed(result) == case.fails, findings(result)
    assert (result.score == result.max_score) == (not case.fails)
    assert all(check.status != "error" for check in result.checks.values())
    assert all(finding.line for finding in findings(result))
    if case.mistake:
        assert [(f.mistake, f.line) for f in findings(result)] == [(case.mistake, case.line)]


@pytest.mark.parametrize("case", ALL, ids=str)
def test_a_notebook_gives_the_labelled_verdict(graded, case):
    result = checked_live(case.source, case.task, case.lab)
    if NEED_REAL_TRAINING & {finding.mistake for finding in findings(graded[case])}:
        assert failed(result) == case.fails - {"accuracy"}, findings(result)
        return
    assert failed(result) == case.fails, findings(result)
    if case.mistake:
        assert [(f.mistake, f.line) for f in findings(result)] == [(case.mistake, case.line)]


@pytest.mark.parametrize(("lab", "task"), TASKS)
def test_each_task_has_three_right_answers_and_five_wrong(lab, task):
    verdicts = [bool(case.fails) for case in ALL if (case.lab, case.task) == (lab, task)]
    assert verdicts.count(False) >= 3
    assert verdicts.count(True) >= 5


def test_a_missing_flatten_is_told_from_a_wrong_width(graded):
    told = {case.name: findings(graded[case])[0].mistake for case in ALL if "shape" in case.fails}
    assert "flatten" in told["no flatten"]
    assert "flatten" not in told["a head for the unpooled size"]


def test_a_forbidden_call_earns_nothing(graded):
    assert {graded[case].score for case in ALL if case.mistake == "forbidden call"} == {0}


def test_a_model_over_the_budget_earns_nothing_for_accuracy(graded):
    over = [graded[c] for c in ALL if c.task == "OpenDesignModel" and "budget" in c.name]
    assert [(result.checks["accuracy"].score, result.metrics) for result in over] == [(0, {})] * 2
