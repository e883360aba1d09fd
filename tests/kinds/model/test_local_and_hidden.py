"""A pass in a notebook is no false promise: the grader agrees on every labelled case."""

import pytest

from assignment.kinds.lab import read_lab
from autograder.grade.grader import Grader
from autograder.grade.sandbox.choice import can_confine
from autograder.intake.submission import Submission
from autograder.spec.staff_lab import read_staff_lab
from tests.kinds.live import checked_live
from tests.kinds.model.dense_answers import ANSWERS
from tests.kinds.model.judging import findings, judged, labelled_cases, not_passed

LAB = read_lab("mnist")
CASES = labelled_cases()


def statuses(result):
    return {name: check.status for name, check in result.checks.items()}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("answers")
    for name, case in CASES.items():
        (root / name).mkdir()
        (root / name / "models.py").write_text(case["source"], encoding="utf-8")
    with Grader(read_staff_lab("mnist"), sandbox=can_confine()) as grader:
        results = grader.grade_all(Submission(name, root / name) for name in CASES)
        return {each.student: each.tasks[CASES[each.student]["task"]] for each in results}


@pytest.mark.parametrize("name", CASES)
def test_a_notebook_gives_the_labelled_verdict_and_the_grader_agrees(graded, name):
    case = CASES[name]
    result = checked_live(case["source"], case["task"], "mnist")
    assert not_passed(result) >= set(case["must_fail"])
    assert not not_passed(result) & set(case["must_pass"])
    assert statuses(result) == statuses(graded[name])
    for each in (result, graded[name]) if "line" in case else ():
        assert case["line"] in [finding.line for finding in findings(each)]


def test_verdicts_are_the_same_on_a_real_device(graded):
    """`cpu:0` takes the road of a real device, so that it is travelled without a GPU too."""
    for name, case in list(CASES.items())[::5]:
        result = judged(case["source"], case["task"], LAB.task(case["task"]), device="cpu:0")
        assert not_passed(result) == not_passed(graded[name]), name


@pytest.mark.parametrize("name", ["inference mode", "overwrites what backward needs"])
def test_a_notebook_never_blames_the_line_that_asked_for_the_check(name):
    answer = ANSWERS[name]
    [live] = findings(checked_live(answer.source, answer.task, "mnist"))
    [saved] = findings(judged(answer.source, answer.task, LAB.task(answer.task)))
    assert live.file.startswith("<cell")
    assert (live.line, live.found) == (saved.line, saved.found)
