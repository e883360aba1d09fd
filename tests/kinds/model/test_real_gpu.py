"""Each labelled answer is judged with and without a real GPU, and run on it without the kit."""

import sys
import warnings
from types import ModuleType
from unittest.mock import patch

import pytest
import torch

from assignment.kinds.accuracy import child
from assignment.trace.tensors import default_dtype
from tests.kinds.model import conv_answers, dense_answers
from tests.kinds.model.composing import MNIST, SEEDS_A_ROUND, TASKS, composed
from tests.kinds.model.judging import findings, judged, labelled_cases, not_passed
from tests.kinds.model.test_fair_verdicts import DEVICES

pytestmark = pytest.mark.gpu

SPELLINGS = dense_answers.ANSWERS | conv_answers.ANSWERS | DEVICES
COMPOSED = {f"composed {seed}": composed(seed) for seed in range(SEEDS_A_ROUND)}
ANSWERS = [
    *((name, it["task"], it["source"]) for name, it in labelled_cases().items()),
    *((name, it.task, it.source) for name, it in (SPELLINGS | COMPOSED).items()),
]
SHARES = 12
# These fail `device` even where they run, because the model chooses a device or a dtype.
CHOICES = {"hard-coded device", "hard-coded dtype", "goes through numpy"}
# These cannot be moved, and cost only `parameters`.
OUTSIDE_THE_MODEL = {"unregistered layer", "layer made in forward"}


def refusal(source, name, task, device, dtype):
    """Why the model does not work there without the kit, or None."""
    answer = ModuleType("plain_answer")
    with patch.dict(sys.modules, plain_answer=answer), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            with default_dtype(torch.float32), patch("torch.cuda.is_available", lambda: False):
                exec(source, vars(answer))
                model = getattr(answer, name)(**dict.fromkeys(task.arguments, 16))
            model.to(device, dtype)
            images = torch.rand(3, *task.input_shape, device=device, dtype=dtype)
            for is_training in (False, True):
                scores = model.train(is_training)(images)
                assert (scores.device, scores.dtype) == (images.device, dtype), "the scores moved"
            if scores.requires_grad:
                scores.sum().backward()
        except Exception as error:
            return repr(error)
    return None


def differences(source, name):
    task = TASKS.get(name) or MNIST.task(name)
    with patch.object(child, "MOST_TRAINING_PASSES", 3):
        pretend, real = (judged(source, name, task, device=it) for it in ("cpu", "cuda"))
    if not_passed(pretend) != not_passed(real):
        yield f"judged on the CPU: {findings(pretend)}; on the GPU: {findings(real)}"
    status, mistakes = pretend.checks["device"].status, {it.mistake for it in findings(pretend)}
    if mistakes & OUTSIDE_THE_MODEL or refusal(source, name, task, "cpu", torch.float32):
        return
    refused = refusal(source, name, task, "cuda", torch.float64)
    if status == "passed" and refused:
        yield f"passes, but a GPU says {refused}"
    if status == "failed" and not refused and not mistakes & CHOICES:
        yield f"runs on a GPU, but fails with {mistakes}"


@pytest.mark.parametrize("share", range(SHARES))
def test_the_pretend_gpu_and_a_real_one_agree(share):
    found = [
        f"{case}: {difference}"
        for case, name, source in ANSWERS[share::SHARES]
        for difference in differences(source, name)
    ]
    assert not found, "\n".join(found)
