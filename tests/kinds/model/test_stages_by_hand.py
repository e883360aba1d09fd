"""A hand-written stage of a fixed architecture must compute what torch's own layer does."""

import pytest

from assignment.kinds.model.contract import ModelTask
from tests.kinds.model.judging import findings, judged, not_passed
from tests.kinds.model.spellings import answer

RELU = {"op": "activation", "function": "relu"}
STAGES = [
    {"op": "affine"},
    RELU,
    {"op": "dropout", "rate": 0.25},
    {"op": "affine"},
    RELU,
    {"op": "dropout", "rate": 1 / 3},
    {"op": "affine"},
]
INIT = "self.a, self.b, self.c = nn.Linear(64, 96), nn.Linear(96, 96), nn.Linear(96, 3)"
KEEP = "(torch.rand_like(h) > 0.25)"
NUMPY_KEEP = "torch.from_numpy(np.random.rand(*h.shape) > 0.25).to(h)"
RIGHT = {
    "start": "h = self.a(x.flatten(1))",
    "relu": "h = h.relu()",
    "first": f"h = h * {KEEP} / 0.75 if self.training else h",
    "middle": "h = self.b(h).relu()",
    "second": "h = h * (torch.rand_like(h) > 1 / 3) * 1.5 if self.training else h",
    "end": "return self.c(h)",
}


def judge(changes, stages=STAGES, init=INIT):
    task = {"kind": "model", "title": "Two dropouts", "input_shape": [1, 8, 8], "outputs": 3}
    task |= {"checks": ["shape", "layers", "logits", "parameters"], "layers": {"stages": stages}}
    model = answer("Net", init, "\n".join((RIGHT | changes).values()), "0", "")
    return judged(model.source, "Net", ModelTask.model_validate(task))


def in_training(expression, otherwise="h"):
    return f"h = {expression} if self.training else {otherwise}"


def copied_through_mask(values):
    start = f"keep, whole, h = {KEEP}, h, torch.zeros_like(h)"
    return f"if self.training:\n    {start}\n    h[keep] = {values}"


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"first": in_training(f"h * ({KEEP} / 0.75)")},
        {"first": in_training(f"h / 0.75 * {KEEP}")},
        {"first": in_training(f"torch.where({KEEP}, h / 0.75, 0)")},
        {"first": in_training(f"h.masked_fill(~{KEEP}, 0) / 0.75")},
        {"first": in_training(f"h * {KEEP}", "h * 0.75")},
        {"first": in_training("h * F.dropout(torch.ones_like(h), 0.25)")},
        {"first": f"m = {KEEP}.to(h.dtype)\n" + in_training("h * m / m.mean()")},
        {"first": "h = F.dropout(h, 0.25, self.training)"},
        {"first": f"if self.training:\n    h = h / 0.75\n    h[~{KEEP}] = 0"},
        {"first": in_training(f"(h - h * ~{KEEP}) / 0.75")},
        {"first": in_training(f"torch.where({KEEP}, h / 0.75, 0 * h)")},
        {"first": in_training("h * h.detach().clone().bernoulli_(0.75) / 0.75")},
        {"first": in_training("torch.native_dropout(h, 0.25, True)[0]")},
        {"first": in_training(f"h * {NUMPY_KEEP} / 0.75")},
        {"first": in_training("h * (torch.randint(0, 4, h.shape) > 0) * 4 / 3")},
        {"first": copied_through_mask("whole[keep] / 0.75")},
        {"relu": "h = h * (h > 0)", "first": in_training(f"(h - h * ~{KEEP}) / 0.75")},
        {"second": in_training("h * (torch.rand_like(h) > 1 / 3) / 0.67")},
        {
            "first": in_training(f"h * {KEEP}"),
            "middle": "w = self.b.weight * (1 if self.training else 0.75)\n"
            "h = F.linear(h, w, self.b.bias).relu()",
        },
        {"relu": "h = h.clamp(0, float('inf'))"},
        {"relu": "h = h.clamp(0, 1e9)"},
    ],
    ids=str,
)
def test_a_right_stage_passes(changes):
    assert not not_passed(judge(changes))


@pytest.mark.parametrize(
    ("stage", "line", "words"),
    [
        ("first", in_training(f"h * {KEEP}"), "`1 - p`"),
        ("first", in_training(f"h * {KEEP} / 0.25"), "`1 - p`"),
        ("first", in_training(f"h * {KEEP} * 0.75"), "`1 - p`"),
        ("first", in_training(f"torch.where({KEEP}, h, 0)"), "`1 - p`"),
        ("first", in_training(f"h * {KEEP} / 0.75", "h * 0.75"), "`1 - p`"),
        ("second", in_training("h * (torch.rand_like(h) > 1 / 3)"), "`1 - p`"),
        ("first", in_training("h * (torch.rand_like(h) < 0.25) / 0.75"), "share of values"),
        ("first", in_training(f"h - h * ~{KEEP}"), "`1 - p`"),
        ("first", in_training(f"(h - h * {KEEP}) / 0.75"), "share of values"),
        ("first", in_training(f"h * {NUMPY_KEEP}"), "`1 - p`"),
        ("first", in_training("torch.native_dropout(h, 0.75, True)[0]"), "share of values"),
        ("first", in_training("h * (torch.randn_like(h) > 0.25) / 0.75"), "dropout with p=0."),
        ("relu", "h = h.clamp(0, 20)", "another activation"),
    ],
)
def test_a_wrong_stage_is_told_at_its_line(stage, line, words):
    result = judge({stage: line})
    [finding] = findings(result)
    assert not_passed(result) == {"layers"}
    assert line in result.source_line(finding.at)
    assert words in finding.found + finding.hint


@pytest.mark.parametrize(
    ("changes", "check"),
    [
        ({"first": f"h = h * {KEEP} / 0.75"}, "logits"),
        ({"end": "z = self.c(h)\nreturn z if self.training else z.softmax(1)"}, "logits"),
        ({"middle": "h = nn.Linear(96, 96)(h).relu()"}, "parameters"),
    ],
    ids=str,
)
def test_another_difference_between_the_modes_costs_only_its_own_check(changes, check):
    assert not_passed(judge(changes)) == {check}


@pytest.mark.parametrize(
    "line",
    [
        copied_through_mask("whole[keep]"),
        copied_through_mask("whole[keep].flip(0) / 0.75"),
        in_training(f"h + h * {KEEP}"),
        in_training(f"h + {KEEP}"),
        in_training(f"h.masked_fill(~{KEEP}, 1) / 0.75"),
        in_training("h * torch.rand_like(h) * 2"),
        in_training("h * (torch.arange(96) % 4 > 0) / 0.75"),
    ],
)
def test_other_noise_and_a_fixed_mask_are_no_right_dropout(line):
    assert not_passed(judge({"first": line})) == {"layers"}


def test_batch_norm_is_not_held_against_the_dropout():
    stages = [STAGES[0], {"op": "normalisation"}, *STAGES[1:]]
    changes = {"start": "h = self.norm(self.a(x.flatten(1)))"}
    init = INIT + "\nself.norm = nn.BatchNorm1d(96)"
    assert not not_passed(judge(changes, stages, init))
    changes["first"] = in_training("h * (torch.randn_like(h) > 0.25) / 0.75")
    assert not_passed(judge(changes, stages, init)) == {"layers"}


@pytest.mark.parametrize(
    ("leaky", "passes"),
    [
        ("torch.where(h > 0, h, 0.2 * h)", True),
        ("torch.max(h, 0.1 * h)", True),
        ("h.relu() - 0.2 * (-h).relu()", True),
        ("torch.where(h > 0, 0.2 * h, h)", False),
        ("h.clamp(min=-0.2)", False),
    ],
)
def test_a_leaky_relu_by_hand_may_have_any_slope(leaky, passes):
    stages = [STAGES[0], {"op": "activation", "function": "leaky_relu"}, *STAGES[2:]]
    assert judge({"relu": f"h = {leaky}"}, stages).passed == passes
