"""What the module kind offers to staff beyond what the built-in labs use."""

import pytest

from assignment.errors import UserError
from tests.kinds.judging import OneTask

X = {"x": {"make": "normal", "shape": [6, 8]}}
DROPOUT = "x * (torch.rand_like(x) > 0.25) / 0.75 if self.training else x"


def module(forward, init="pass"):
    return (
        f"class answer(nn.Module):\n    def __init__(self):\n        super().__init__()\n"
        f"        {init}\n    def forward(self, x):\n        return {forward}\n"
    )


def task(solution, example=None, **keys):
    examples = [{"inputs": X} | (example or {})]
    return OneTask({"kind": "module", "examples": examples} | keys, solution)


def test_a_random_module_needs_draws_and_is_then_judged_in_each_mode():
    with pytest.raises(UserError, match="needs `draws`"):
        task(module(DROPOUT))
    dropout = task(module(DROPOUT), {"modes": ["train", "eval"]}, draws=100)
    assert dropout.mistakes(module("F.dropout(x, 0.25, self.training)")) == []
    assert dropout.mistakes(module("F.dropout(x, 0.5, self.training)")) == ["wrong distribution"]
    assert dropout.mistakes(module("F.dropout(x, 0.25)")) == ["random result"]
    shared = dropout.judged(module(DROPOUT.replace("like(x)", "like(x[0])")))
    assert "Broadcasting" in shared.checks["values"].findings[0].hint


def test_a_frozen_layer_gets_the_weights_and_must_stay_frozen():
    layers = "self.base, self.low = nn.Linear(8, 8), nn.Linear(8, 8)"
    frozen = f"{layers}; self.base.requires_grad_(False)"
    adapted = task(module("self.base(x) + self.low(x)", frozen))
    assert adapted.mistakes(module("self.low(x) + self.base(x)", frozen)) == []
    assert adapted.mistakes(module("self.base(x) + self.low(x)", layers)) == [
        "parameter not frozen"
    ]


def test_a_layer_with_a_second_name_is_loaded_under_the_stated_one():
    solution = module("self.query(x)", "self.query = nn.Linear(8, 2)")
    twice = module("self.a(x)", "self.a = self.query = nn.Linear(8, 2)")
    assert task(solution).mistakes(twice) == []


def test_buffers_count_under_values_unless_they_have_a_check():
    init = "self.register_buffer('calls', torch.zeros(()))"
    solution, wrong = (module(f"(self.calls.add_({step}), 2 * x)[1]", init) for step in (1, 2))
    for keys, check in [({}, "values"), ({"buffers": True}, "buffers")]:
        [finding] = task(solution, **keys).judged(wrong).checks[check].findings
        assert (finding.mistake, finding.line) == ("wrong buffer", 12)


def test_a_module_that_only_works_in_float64_loses_device():
    result = task(module("x @ x.T")).judged(module("x @ x.T.double()"))
    assert [name for name, check in result.checks.items() if check.findings] == ["device"]


def test_every_example_is_tried_on_the_other_device():
    examples = [{"inputs": X}, {"inputs": {"x": X["x"] | {"shape": [1, 8]}}}]
    padded = OneTask({"kind": "module", "examples": examples}, module("2 * x"))
    on_cpu = module("2 * x + (torch.zeros(8) if len(x) == 1 else 0)")
    assert padded.mistakes(on_cpu) == ["tensor left behind"]


def test_a_function_in_the_place_of_a_module_is_told_so():
    assert task(module("2 * x")).mistakes("def answer():\n    return nn.ReLU()") == [
        "wrong base class"
    ]


@pytest.mark.parametrize(
    ("forward", "mistakes"),
    [
        ("self.rnn(x, x.new_zeros(1, 3))[0]", []),
        ("self.rnn(x, torch.zeros(1, 3, dtype=x.dtype))[0]", ["tensor left behind"]),
        ("self.rnn(x)[0].cpu()", ["hard-coded device"]),
    ],
)
def test_a_module_with_a_recurrent_layer_must_follow_the_device(forward, mistakes):
    layer = "self.rnn = nn.GRU(8, 3)"
    assert task(module("self.rnn(x)[0]", layer)).mistakes(module(forward, layer)) == mistakes


@pytest.mark.torchscript
def test_a_layer_in_torchscript_is_judged_by_its_values():
    bent = task(module("self.bend(x)", "self.bend = nn.Tanh()"))
    scripted = module("self.bend(x)", "self.bend = torch.jit.script(nn.Tanh())")
    assert bent.mistakes(scripted) == []
    assert bent.mistakes(scripted.replace("Tanh", "ReLU")) == ["wrong values"]


def test_work_under_vmap_keeps_its_device():
    shifted = task(module("x.tanh() + x.new_ones(8).sin()"))
    follows = module("torch.vmap(torch.tanh)(x) + torch.vmap(torch.sin)(x.new_ones(8))")
    assert shifted.mistakes(follows) == []
    assert shifted.mistakes(follows.replace("x.new_ones", "torch.ones")) == ["tensor left behind"]
