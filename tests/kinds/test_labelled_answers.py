"""Every labelled answer goes through the real grader, in one batch for each lab."""

import pytest

from assignment.kinds.function.expected import public_reference
from assignment.kinds.job import Job
from assignment.kinds.judge import judge
from assignment.kinds.lab import lab_folder, read_lab
from assignment.kinds.model.contract import ModelContract
from assignment.load.answers import find_answers
from assignment.run.runner import Runner
from autograder.grade.grader import Grader
from autograder.intake.submission import Submission
from autograder.spec.staff_lab import read_staff_lab
from tests.kinds.cases import ALL, LABS

TASKS = {(lab, name): task for lab in LABS for name, task in read_lab(lab).tasks.items()}
NOT_MODELS = [case for case in ALL if not isinstance(TASKS[case.lab, case.task], ModelContract)]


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


def test_local_checks_give_the_same_verdicts(folders, graded):
    programs = [find_answers(folders[c], [c.task]).programs[c.task] for c in NOT_MODELS]
    jobs = [
        Job(task=TASKS[case.lab, case.task], program=program)
        for case, program in zip(NOT_MODELS, programs, strict=True)
    ]
    with Runner(warm=True) as runner:
        seen = runner.run(jobs)
    for case, job, evidence in zip(NOT_MODELS, jobs, seen, strict=True):
        result = judge(job, evidence, public_reference(lab_folder(case.lab), case.task, job.task))
        assert failed(result) == failed(graded[case]), (str(case), findings(result))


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
