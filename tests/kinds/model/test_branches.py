"""Fixed architectures with branches, and skip connections in free designs."""

import pytest

from tests.kinds.judging import OneTask
from tests.kinds.model.judging import findings, not_passed

IMAGES = {"kind": "model", "input_shape": [2, 8, 8], "checks": ["shape", "layers", "logits"]}
RELU = {"op": "activation", "function": "relu"}
STAGES = [
    {"op": "convolution", "shape": [4, 8, 8]},
    RELU,
    {"op": "pooling", "function": "max", "name": "stem"},
    {"op": "convolution", "kernel": [3]},
    {"op": "normalisation"},
    RELU,
    {"op": "dropout", "rate": 0.25},
    {"op": "convolution", "kernel": [3]},
    {"op": "add", "joins": ["stem"]},
    RELU | {"name": "block"},
    {"op": "convolution", "shape": [8, 2, 2]},
    RELU,
    {"op": "convolution", "name": "main"},
    {"op": "convolution", "after": "block", "kernel": [1], "stride": [2]},
    {"op": "add", "joins": ["main"]},
    {"op": "affine", "shape": [3]},
]
RESNET = OneTask(IMAGES | {"outputs": 3, "layers": {"stages": STAGES}})
TWO_SKIPS = OneTask(IMAGES | {"outputs": 3, "layers": {"require": {"skip": {"min": 2}}}})
INIT = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem, self.norm = nn.Conv2d(2, 4, 3, padding=1), nn.BatchNorm2d(4)
        self.a, self.b = nn.Conv2d(4, 4, 3, padding=1), nn.Conv2d(4, 4, 3, padding=1)
        self.c, self.d = nn.Conv2d(4, 8, 3, 2, 1), nn.Conv2d(8, 8, 3, padding=1)
        self.shortcut, self.head = nn.Conv2d(4, 8, 1, 2), nn.Linear(32, 3)

    def forward(self, x):
"""
RIGHT = {
    "stem": "x = F.max_pool2d(self.stem(x).relu(), 2)",
    "inner": "h = self.b(F.dropout(self.norm(self.a(x)).relu(), 0.25, self.training))",
    "first": "y = F.relu(x + h)",
    "second": "z = self.d(self.c(y).relu()) + self.shortcut(y)",
    "end": "return self.head(z.flatten(1))",
}


def resnet(changes):
    return INIT + "".join(f"        {line}\n" for line in (RIGHT | changes).values())


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"stem": "x = F.max_pool2d(self.stem(x), 2).relu()"},
        {"first": "h += x; y = h.relu_()"},
        {"first": "y = torch.add(h, x.clone()).clamp(min=0)"},
        {"first": "y = sum([x, h]).relu()"},
        {"first": "y = (x - (-h)).relu()"},
        {"first": "y = torch.stack([x, h]).sum(0).relu()"},
        {"first": "y = torch.stack([x, h], -1).sum(4).relu()"},
        {"first": "y = torch.cat([x[None], h[None]]).sum(0).relu()"},
        {"first": "y = (x + h) * (x + h > 0)"},
        {"first": "y = torch.where(x + h > 0, h + x, 0)"},
        {"second": "z = self.shortcut(y); z = z + self.d(self.c(y).relu())"},
    ],
    ids=str,
)
def test_any_spelling_of_the_residual_network_passes(changes):
    assert RESNET.judged(resnet(changes)).passed
    assert TWO_SKIPS.judged(resnet(changes)).passed


@pytest.mark.parametrize(
    ("changes", "mistake", "line"),
    [
        ({"first": "y = F.relu(h)"}, "wrong add stage", "F.relu(h)"),
        ({"first": "y = F.relu(h + h)"}, "wrong add stage", "h + h"),
        ({"first": "y = F.relu(x * h)"}, "wrong add stage", "x * h"),
        ({"first": "y = torch.stack([x, h]).prod(0).relu()"}, "wrong add stage", "stack"),
        ({"first": "y = torch.stack([x, h]).amax(0).relu()"}, "wrong add stage", "stack"),
        ({"first": "y = (x + h) * (x.add(h, alpha=2) > 0)"}, "wrong activation stage", "x + h"),
        ({"first": "y = x + F.relu(h)"}, "wrong add stage", "F.relu(h)"),
        ({"first": "y = x + h"}, "wrong activation stage", "x + h"),
        (
            {"inner": "x = self.a(x); " + RIGHT["inner"].replace("self.a(x)", "x")},
            "wrong add stage",
            "x + h",
        ),
        ({"second": "z = self.d(self.c(y).relu())"}, "wrong convolution stage", "F.relu(x + h)"),
        (
            {"second": "z = self.d(self.c(y).relu()) + self.shortcut(x)"},
            "wrong convolution stage",
            "shortcut(x)",
        ),
        ({"end": "return self.head(z.tanh().flatten(1))"}, "wrong affine stage", "tanh"),
        ({"end": "return self.head(z.flatten(1)) + x[:, :3, 0, 0]"}, "extra stage", "x[:, :3"),
        ({"end": "return self.head(z.flatten(1)).relu()"}, "activation on the output", "relu"),
    ],
    ids=str,
)
def test_a_wrong_branch_is_told_at_its_line(changes, mistake, line):
    result = RESNET.judged(resnet(changes))
    [finding] = findings(result)
    assert finding.mistake == mistake
    assert line in result.source_line(finding.at)


@pytest.mark.parametrize("first", ["y = F.relu(h)", "y = F.relu(h + h.tanh())", "y = x * h"])
def test_a_skip_goes_round_a_layer(first):
    assert TWO_SKIPS.mistakes(resnet({"first": first})) == ["missing skip connection"]


@pytest.mark.parametrize("pooled", ["z.mean((2, 3))", "z.mean(-1).mean(-1)"])
def test_a_pooling_after_branches_may_take_several_calls(pooled):
    stages = [*STAGES[:-1], {"op": "pooling", "function": "average"}, STAGES[-1]]
    task = OneTask(IMAGES | {"outputs": 3, "layers": {"stages": stages}})
    source = resnet({"end": f"return self.head({pooled})"}).replace("Linear(32", "Linear(8")
    assert task.mistakes(source) == []


BLOCK = """
class BatchNorm(nn.Module):
    def __init__(self):
        super().__init__()
        self.register_buffer("mean", torch.zeros(2, 1, 1))
        self.register_buffer("variance", torch.ones(2, 1, 1))

    def forward(self, x):
        mean, variance = self.mean, self.variance
        if self.training:
            mean, variance = x.mean((0, 2, 3))[:, None, None], x.var((0, 2, 3))[:, None, None]
            self.mean.lerp_(mean.detach(), 0.1)
            self.variance.lerp_(variance.detach(), 0.1)
        return (x - mean) / (variance + 1e-5).sqrt()


class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b = nn.Conv2d(2, 2, 3, padding=1), nn.Conv2d(2, 2, 3, padding=1)
        self.norm, self.head = {norm}, nn.Linear(128, 3)

    def forward(self, x):
        activate = lambda h: {activation}
        x = activate(self.norm(self.a(x)))
        return self.head(activate(x + self.b(x)).flatten(1))
"""
BLOCK_STAGES = [
    {"op": "convolution"},
    {"op": "normalisation"},
    RELU | {"name": "stem"},
    {"op": "convolution"},
    {"op": "add", "joins": ["stem"]},
    RELU,
    {"op": "affine"},
]
BLOCK_TASK = IMAGES | {"outputs": 3, "layers": {"stages": BLOCK_STAGES}}


@pytest.mark.parametrize(
    ("norm", "activation", "mistakes"),
    [
        ("BatchNorm()", "h.relu()", []),
        ("lambda h: h / (h.pow(2).mean(1, True) + 1e-6).sqrt()", "h.relu()", []),
        ("nn.BatchNorm2d(2)", "h.clamp(min=0)", []),
        ("nn.BatchNorm2d(2)", "h * (h > 0)", []),
        ("nn.BatchNorm2d(2)", "h.abs()", ["wrong activation stage"]),
        ("lambda h: h / 2", "h.relu()", ["wrong normalisation stage"]),
    ],
)
def test_layers_before_a_skip_may_be_written_by_hand(norm, activation, mistakes):
    source = BLOCK.format(norm=norm, activation=activation)
    assert OneTask(BLOCK_TASK).mistakes(source) == mistakes


@pytest.mark.parametrize(
    ("formula", "left_over", "mistakes"),
    [
        (None, "None", ["layer used twice"]),
        (None, "nn.Conv2d(2, 2, 3)", ["unused layer"]),
        ("conv(2, 2, 3, 3) + affine(128, 3)", "None", []),
    ],
)
def test_one_layer_is_not_two_stages_unless_a_formula_says_so(formula, left_over, mistakes):
    task = OneTask(BLOCK_TASK | {"parameters": formula, "checks": ["layers", "parameters"]})
    source = BLOCK.format(norm="BatchNorm()", activation="h.relu()").replace("b(x)", "a(x)")
    source = source.replace(", nn.Conv2d(2, 2, 3, padding=1)", f", {left_over}")
    assert task.mistakes(source) == mistakes


U_NET = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.down, self.middle = nn.Conv2d(1, 4, 3, padding=1), nn.Conv2d(4, 8, 3, padding=1)
        self.up, self.head = nn.ConvTranspose2d(8, 4, 2, 2), nn.Conv2d(8, 3, 1)

    def forward(self, x):
        fine = self.down(x).relu()
        coarse = self.up(self.middle(F.max_pool2d(fine, 2)).relu())
        return self.head(torch.cat([fine, coarse], 1))
"""
ASSIGNED = """both = fine.new_empty(len(x), 8, *x.shape[2:])
        both[:, :4], both[:, 4:] = fine, coarse
        return self.head(both)"""
SEGMENTING = {
    "kind": "model",
    "lengths": {"S": {"min": 8, "max": 16, "step": 2}},
    "input_shape": [1, "S", "S"],
    "outputs": [3, "S", "S"],
}
U_STAGES = [
    {"op": "convolution"},
    RELU | {"name": "fine"},
    {"op": "pooling"},
    {"op": "convolution"},
    RELU,
    {"op": "convolution", "shape": [4, 16, 16]},
    {"op": "concatenate", "joins": ["fine"]},
    {"op": "convolution"},
]


@pytest.mark.parametrize("layers", [{"require": {"skip": {}}}, {"stages": U_STAGES}])
@pytest.mark.parametrize(
    ("old", "new", "fails"),
    [
        ("", "", set()),
        ("return self.head(torch.cat([fine, coarse], 1))", ASSIGNED, set()),
        ("[fine, coarse]", "[coarse, coarse]", {"layers"}),
        ("coarse], 1))", "coarse], 1)).softmax(1)", {"logits"}),
        ("coarse], 1))", "coarse], 1)).view(-1, 3, 16, 16)", {"shape"}),
    ],
)
def test_a_u_net(layers, old, new, fails):
    result = OneTask(SEGMENTING | {"layers": layers}).judged(U_NET.replace(old, new))
    assert not_passed(result) == fails
