"""Compose models at random from pieces whose effect on each check is known."""

import random

import pytest

from assignment.kinds.lab import read_lab
from tests.kinds.model.judging import judged, not_passed
from tests.kinds.model.spellings import PAIR_COUNT, answer

LAB = read_lab("mnist")
HARMLESS = [
    "h = h * 1.5 - 0.1",
    "h = h.clone()",
    "h = h.t().contiguous().t()",
    "h = torch.cat(h.chunk(2, 1), 1)",
    "h = F.dropout(h, 0.1, self.training)",
    "h = h.relu() - (-h).relu()",
    "h.softmax(1).max().item()",
    "torch.tanh(h)",
    "h = h + h.new_zeros(h.shape)",
    "h = h[:, None].expand(-1, 2, -1).mean(1)",
]
BENDS = [
    "h = h.relu()",
    "h = F.gelu(h)",
    "h = h * (h > 0)",
    "h = torch.where(h > 0, h, 0.2 * h)",
    "h = h / (1 + h.abs())",
    "h = h.clamp(max=0.3)",
    "h = h * torch.sigmoid(h)",
]
SLIPS = {
    "device": ["h = h.cuda()", "h = h + torch.zeros(h.shape)", "h = h.float()"],
    "shape": ["h = h + 0.1 * h.mean(0)", "h = h + 0.1 * h.roll(1, 0)"],
    "overfit": ["h = h.detach()", "h = h.data"],
}
ENDINGS = ["z.softmax(1)", "z.sigmoid()", "z - z.logsumexp(1, True)", "z.abs()", "z * (z > -1)"]


def compose(seed):
    rng = random.Random(seed)
    task = rng.choice(["TwoLinearModel", "NeuralNetworkModel"])
    steps, fails = rng.sample(HARMLESS, rng.randint(0, 4)), set()
    bends = rng.random() < 0.5
    steps += [rng.choice(BENDS)] * bends
    if bends == (task == "TwoLinearModel"):
        fails.add("layers")
    for check, spellings in SLIPS.items():
        if rng.random() < 0.15:
            steps.append(rng.choice(spellings))
            fails.add(check)
    rng.shuffle(steps)
    ending, bias, count = "z", True, PAIR_COUNT
    if rng.random() < 0.2:
        ending = rng.choice(ENDINGS)
        fails.add("logits")
    if rng.random() < 0.15:
        bias = False
        fails.add("parameters")
    if rng.random() < 0.15:
        count += " + hidden_dim // 64"
        fails.add("derivation")
    init = f"self.a = nn.Linear(784, hidden_dim, {bias})\nself.b = nn.Linear(hidden_dim, 10)"
    forward = ["h = self.a(x.flatten(1))", *steps, "z = self.b(h)", f"return {ending}"]
    return answer(task, init, "\n".join(forward), count, " ".join(fails))


@pytest.mark.parametrize("seed", range(60))
def test_each_slip_costs_its_own_check(seed):
    model = compose(seed)
    assert not_passed(judged(model.source, model.task, LAB.task(model.task))) == model.fails
