"""Every labelled answer is run in a child, on the grader's inputs, and judged by its rubric."""

import pytest
import torch

import assignment
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from assignment.kinds.lab_samples import with_lab_samples
from assignment.load.answers import find_answers
from assignment.run.runner import Runner
from autograder.grade.hidden_inputs import HiddenInputs
from autograder.spec.scoring import scored
from autograder.spec.staff_lab import read_staff_lab
from solutions.layers import models as solution
from tests.kinds.cases import ALL, ANY, COMMENTED, LABS
from tests.kinds.live import checked_live, run_cell

NEED_REAL_TRAINING = {"below the accuracy target", "diverged"}  # only the grader finds these
# The mistake, and a part of the line that it must be shown at.
LINES = {
    "batchnorm-biased-running-var": ("wrong buffer", "running_var.lerp_"),
    "residual-detached-shortcut": ("wrong gradient", "detach"),
    "residual-no-biases": ("missing parameter", "bias=False"),
    "kaiming-init-under-alias": ("forbidden call", "gaussian_fill(weight"),
    "adamw-coupled-decay": ("wrong values", "addcdiv_"),
    "lstm-hidden-detached": ("wrong gradient", "h.detach()"),
    "block-norm1-twice": ("wrong values", "self.norm2 ="),
    "block-extra-dropout": ("wrong values", "h = x + self.dropout"),
    "ResidualBlock reflects": ("wrong border", "reflect"),
    "ResidualBlock leaky": ("wrong values", "leaky_relu"),
    "BatchNorm variance starts at zero": ("wrong first values", "running_var"),
    "BatchNorm a frozen parameter for a buffer": ("missing buffer", "running_mean = nn.Parameter"),
    "ResidualBlock one layer with two names": ("shared parameter", "self.conv1 ="),
    "LSTM reads what it overwrites": ("value changed before backward", "outputs[:, t] = h"),
    "CausalSelfAttention mask not stored": ("wrong values", "masked_fill"),
    "LSTM state on the CPU": ("tensor left behind", "torch.zeros"),
    "sequence_loss a Python number": ("no gradient", ".item()"),
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    """The answers to a task share one child where they can, as the tasks of a student do."""
    root, results = tmp_path_factory.mktemp("answers"), {}
    with Runner(processes=1, distrust=True, warm=True) as runner:
        for staff in map(read_staff_lab, LABS):
            hidden = HiddenInputs(staff.lab, staff.rubric, "synthetic", root)
            for name in staff.lab.tasks:
                results |= graded_task(name, staff, hidden, runner, root)
    return results


def graded_task(name, staff, hidden, runner, root):
    def job_for(path):
        programs = find_answers(path, [*lab.tasks], staff.support, lab.partners).programs
        return hidden.job(with_lab_samples(programs[name], lab))

    lab, limits = staff.lab, staff.rubric.limits_for(name)
    solving = job_for(staff.solution).replace(is_solution=True)
    solved = runner.run([solving])[0] if lab.tasks[name].needs_solution else None
    reference = hidden.reference(name, solved)
    cases = [case for case in ALL if (case.lab, case.task) == (lab.name, name)]
    jobs = []
    for case in cases:
        job = job_for(case.write(root))
        # Hidden inputs only take points away, which could not change these labels.
        jobs.append(job.public() if case.fails is ANY or "values" in case.fails else job)
    seen, points = runner.submit(jobs, limits).result(), staff.rubric.points[name]
    return {
        case: scored(judge(job, evidence, reference), points)
        for case, job, evidence in zip(cases, jobs, seen, strict=True)
    }


def failed(result):
    return {name for name, check in result.checks.items() if check.status in ("failed", "error")}


def findings(result):
    return [finding for check in result.checks.values() for finding in check.findings]


@pytest.mark.parametrize("case", ALL, ids=str)
def test_an_answer_gets_its_labelled_verdict(graded, case):
    result = graded[case]
    told = findings(result)
    assert failed(result) if case.fails is ANY else failed(result) == case.fails, told
    assert (result.score == result.max_score) == (not case.fails)
    assert all(check.status != "error" for check in result.checks.values())
    assert all(each.line and each.mistake != "not followed" for each in told)
    assert not any("hidden inputs" in each.found for each in told), "students cannot see the fault"
    if case.mistake:
        assert [(each.mistake, each.line) for each in told] == [(case.mistake, case.line)]


@pytest.mark.parametrize("name", LINES)
def test_the_finding_is_at_the_guilty_line(graded, name):
    [result] = [graded[it] for it in ALL if name in (it.name, f"{it.task} {it.name}")]
    finding, (mistake, code) = findings(result)[0], LINES[name]
    assert finding.mistake == mistake
    assert code in result.source_line(finding.at)


@pytest.mark.parametrize("case", ALL[::7], ids=str)
def test_a_notebook_gives_the_same_verdict(graded, case):
    live = checked_live(case.source, case.task, case.lab)
    if NEED_REAL_TRAINING & {finding.mistake for finding in findings(graded[case])}:
        assert failed(live) == case.fails - {"accuracy"}, findings(live)
        return
    assert failed(live) == failed(graded[case]), findings(live)
    if case.mistake:
        assert [(each.mistake, each.line) for each in findings(live)] == [(case.mistake, case.line)]


@pytest.mark.parametrize("lab", ["birds", "cifar10"])
def test_each_task_has_three_right_answers_and_five_wrong(lab):
    for task in read_lab(lab).tasks:
        verdicts = [bool(case.fails) for case in ALL if (case.lab, case.task) == (lab, task)]
        assert verdicts.count(False) >= 3 and verdicts.count(True) >= 5, task


def test_a_missing_flatten_is_told_from_a_wrong_width(graded):
    told = {
        case.name: findings(graded[case])[0].mistake for case in COMMENTED if "shape" in case.fails
    }
    assert "flatten" in told["no flatten"]
    assert "flatten" not in told["a head for the unpooled size"]


def test_a_forbidden_call_earns_nothing(graded):
    assert {graded[case].score for case in ALL if case.mistake == "forbidden call"} == {0}


def test_a_model_over_the_budget_earns_nothing_for_accuracy(graded):
    over = [graded[c] for c in ALL if c.task == "OpenDesignModel" and "budget" in c.name]
    assert [(result.checks["accuracy"].score, result.metrics) for result in over] == [(0, {})] * 2


def test_the_solutions_do_what_torchs_own_do():
    """They are the reference for everyone, so they are held against an outside one."""
    weights = [torch.ones(3, dtype=torch.float64, requires_grad=True) for _ in range(2)]
    optimizers = [solution.AdamW(weights[:1], lr=0.1), torch.optim.AdamW(weights[1:], lr=0.1)]
    for gradient in torch.randn(4, 3, dtype=torch.float64):
        for weight, optimizer in zip(weights, optimizers, strict=True):
            weight.grad = gradient
            optimizer.step()
    torch.testing.assert_close(*weights)
    norms = [solution.BatchNorm(3, 0.3, 0.1), torch.nn.BatchNorm1d(3, 0.1, 0.3)]
    for is_training, batch in zip([True, True, False], torch.randn(3, 5, 3), strict=True):
        torch.testing.assert_close(*(norm.train(is_training)(batch) for norm in norms))


def test_checking_in_a_notebook_leaves_torch_as_it_was():
    case = next(it for it in ALL if it.task == "AdamW")
    before = torch.get_rng_state(), torch.manual_seed, torch.get_default_dtype()
    assert assignment.check(run_cell(case.source)["AdamW"], show=False).result.passed
    assert torch.equal(before[0], torch.get_rng_state())
    assert before[1:] == (torch.manual_seed, torch.get_default_dtype())
