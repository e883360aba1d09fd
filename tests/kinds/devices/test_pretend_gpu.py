"""Where a CPU scalar `s` may meet the data `h`, and calls that would reach the GPU's driver."""

import pytest
import torch

from tests.kinds.model.composing import MNIST
from tests.kinds.model.judging import findings, judged, not_passed
from tests.kinds.model.spellings import mlp
from tests.kinds.model.test_real_gpu import refusal

USES = {
    "s = s + h.mean()": "",
    "h = h * (s + 1)": "",
    "h = h.clone().add_(s)": "",
    "s += 1": "",
    "s.fill_(h.detach().mean())": "",
    "torch.zeros(3).fill_(h.detach().mean())": "",
    "torch.stack([s, s])": "",
    "s = h.new_zeros(()); s += h.mean()": "",
    "torch.rand(2, generator=torch.Generator(h.device).manual_seed(1), device=h.device)": "",
    "if h.is_cuda: torch.zeros(1, device=torch.cuda.current_device()) + h": "",
    "if h.is_cuda: torch.cuda.synchronize()\ns += h.mean()": "device",
    "s += h.mean()": "device",
    "s = s > 0; s |= h.isnan().any()": "device",
    "torch.stack([s, h.mean()])": "device",
}


def answer_with(use):
    return mlp(f"s = torch.tensor(0.0)\n{use}\nh = h.relu()", USES[use])


@pytest.mark.parametrize("use", USES)
def test_on_the_pretend_gpu(use):
    answer = answer_with(use)
    result = judged(answer.source, answer.task, MNIST.task(answer.task).replace(checks=("device",)))
    assert not_passed(result) == answer.fails, findings(result)
    for finding in findings(result):
        assert "s = " in result.source_line(finding.at)


@pytest.mark.gpu
@pytest.mark.parametrize("use", USES)
def test_on_a_real_gpu(use):
    answer = answer_with(use)
    refused = refusal(answer.source, answer.task, MNIST.task(answer.task), "cuda", torch.float32)
    assert bool(refused) == bool(answer.fails), refused
