"""Random results with more outcomes than can be counted."""

import math

import pytest
import torch

from assignment.kinds.comparison.checks.distributions import BAD_LUCK, are_alike, steps_allowed
from assignment.kinds.comparison.child.draw_statistics import distribution_of
from assignment.kinds.comparison.evidence import QUANTILES, SCALE
from tests.kinds.judging import OneTask

INPUTS = {"x": {"make": "normal", "shape": [8, 10]}}
NOISE = "x + 0.5 * torch.randn_like(x)"
DROPOUT = "x * (torch.rand_like(x) > 0.3) / 0.7"
SPAN = "x[0, : random.randint(1, 10)] + random.random()"


@pytest.fixture(scope="module")
def tasks():
    contract = {"kind": "function", "draws": 200, "examples": [{"inputs": INPUTS}]}
    return {body: OneTask(contract, function(body)) for body in (NOISE, DROPOUT, SPAN)}


def function(body):
    return f"def answer(x):\n    return {body}\n"


@pytest.mark.parametrize(
    ("solution", "body", "mistake"),
    [
        (NOISE, "torch.distributions.Normal(x, 0.5).rsample()", None),
        (NOISE, "x + torch.tensor(np.random.normal(0, 0.5, x.shape))", None),
        (NOISE, "torch.normal(x, 0.5)", "wrong gradient"),
        (NOISE, "x + 0.42 * torch.randn_like(x)", "wrong distribution"),
        (NOISE, "x + 0.5 * torch.randn(10)", "wrong distribution"),
        (NOISE, "x + 0.5 * torch.rand_like(x)", "wrong distribution"),
        (NOISE, "x + 0.5", "not random"),
        (DROPOUT, "F.dropout(x, 0.3)", None),
        (DROPOUT, "F.dropout(x, 0.3) * 0.7", "wrong distribution"),
        (DROPOUT, "F.dropout(x, 0.4)", "wrong distribution"),
        (DROPOUT, "F.dropout1d(x, 0.3)", "wrong distribution"),
        (SPAN, "x[0, : np.random.randint(1, 11)] + torch.rand(())", None),
        (SPAN, "x[0, : random.randint(6, 10)] + random.random()", "wrong distribution"),
    ],
)
def test_a_distribution_is_judged_however_it_is_drawn(tasks, solution, body, mistake):
    assert tasks[solution].mistakes(function(body)) == [mistake] * bool(mistake)


@pytest.mark.parametrize("draws", [50, 137, 300, 2000])
@pytest.mark.parametrize("tests", [1, 500, 100_000])
def test_the_exact_chance_of_failing_a_right_answer_is_within_the_bound(draws, tests):
    """By the reflection principle, for the least distance that `are_alike` can refuse."""
    places = [round(k * (draws - 1) / (QUANTILES - 1)) for k in range(QUANTILES)]
    steps = steps_allowed(draws, tests)
    gap = min(high - low + 1 for low, high in zip(places, places[steps:], strict=False))
    assert tests * 2 * math.comb(2 * draws, draws - gap) / math.comb(2 * draws, draws) < BAD_LUCK


def test_two_samples_of_one_distribution_are_always_alike():
    torch.manual_seed(0)
    for _ in range(40):
        centre = torch.randn(int(torch.randint(1, 30, ())), dtype=torch.float64) * 100
        rate = float(torch.rand(()))
        noisy = ((centre + torch.randn(100, len(centre))) for _ in range(2))
        one, other = (distribution_of(list(torch.dropout(it, rate, True)), 100) for it in noisy)
        steps, scale = steps_allowed(50, len(one)), one[SCALE][QUANTILES // 2]
        assert all(are_alike(one[name], other[name], steps, scale) for name in one)
