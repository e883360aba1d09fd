"""Evidence comes from the student's process, so whatever passes validation must be judged."""

import copy
import random

import pytest
from pydantic import ValidationError

from assignment.kinds.evidence import Evidence
from assignment.kinds.judge import judge
from assignment.kinds.lab import read_lab
from tests.kinds.model import conv_answers, dense_answers
from tests.kinds.model.judging import observed
from tests.kinds.model.test_fixed_architecture import TASK as FIXED

ANSWERS = dense_answers.ANSWERS | conv_answers.ANSWERS
SEEDS = ["gated and pooled", "second bias missing", "batch swallowed", "round trip", "prelu"]
ODD = [None, 0, -1, 7, 10**30, True, False, "", "\x1b[2J", [], {}, [0], [-5, 10**9], 0.5]


def slots(value):
    if isinstance(value, (dict, list)):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def forgeries(evidence, rng, count):
    original = evidence.model_dump(mode="json")
    for _ in range(count):
        forged = copy.deepcopy(original)
        places = list(slots(forged))
        for holder, key in rng.sample(places, rng.randint(1, 2)):
            other, other_key = rng.choice(places)
            holder[key] = copy.deepcopy(rng.choice([*ODD, other[other_key]]))
        try:
            yield Evidence.model_validate(forged)
        except ValidationError:
            continue


@pytest.mark.parametrize("name", SEEDS)
def test_any_valid_evidence_gets_a_verdict(name, count=600):
    answer = ANSWERS[name]
    job, evidence = observed(answer.source, answer.task, read_lab("mnist").task(answer.task))
    verdicts = [
        judge(job.model_copy(update={"task": task}), forged)
        for forged in forgeries(evidence, random.Random(count), count)
        for task in (job.task, FIXED)
    ]
    assert len(verdicts) > count / 10
    assert all(verdict.checks for verdict in verdicts)
