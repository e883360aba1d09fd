"""Layers that are written with arithmetic are known by what they compute, at any size."""

import pytest

from assignment.kinds.lab import read_lab
from assignment.kinds.model.measures import overfit
from tests.kinds.judging import OneTask
from tests.kinds.model.judging import findings, judged
from tests.kinds.model.spellings import answer, conv, design, mlp

MNIST = read_lab("mnist")
POOL = "h = F.max_pool2d(h, 2)"


def found(answer, *checks):
    task = MNIST.task(answer.task).replace(checks=checks)
    return findings(judged(answer.source, answer.task, task))


@pytest.mark.parametrize("channels", [4, 8, 32])
@pytest.mark.parametrize(
    "step",
    [
        "1 / (1 + torch.exp(-h))",
        "torch.log(1 + h.exp())",
        "((h - h.mean(1, True)) / (h - h.mean(1, True)).pow(2).mean(1, True).sqrt()).relu()",
    ],
)
def test_many_values_with_a_steady_sum_are_no_softmax(step, channels):
    answer = design(
        f"self.c = nn.Conv2d(1, {channels}, 3, padding=1)\nself.fc = nn.LazyLinear(10)",
        f"h = self.c(x)\nh = {step}\n{POOL}\nreturn self.fc(h.flatten(1))",
        0,
    )
    assert found(answer, "logits") == []


@pytest.mark.parametrize(
    ("middle", "features", "cause"),
    [
        ("h = self.m(h.movedim(1, 3)).movedim(3, 1)\n" + POOL, 784, None),
        ("h = self.m(h.flatten(2).mT).mean(1)", 4, None),
        ("h = torch.einsum('oc,nchw->nohw', self.m.weight, h)\n" + POOL, 784, None),
        ("h = self.m(h.movedim(1, 3)).mean(3)", 784, "stride 1"),
        ("h = self.m(h.view(-1, 4, 196, 4))\n" + POOL, 784, "after an affine map"),
    ],
)
def test_a_map_of_the_channels_leaves_an_image_to_downsample(middle, features, cause):
    answer = conv(middle, features, extra="self.m = nn.Linear(4, 4)")
    assert [cause in finding.found for finding in found(answer, "layers")] == [True] * bool(cause)


def test_dropout_from_numpy_does_not_mix_the_samples():
    answer = mlp("h = h.relu() * h.new_tensor(np.random.rand(*h.shape) > 0.2)")
    assert [each.mistake for each in found(answer, "shape", "logits")] == ["random in eval mode"]


TWO_BLOCKS = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.a, self.b, self.head = nn.Conv2d(1, 2, 3), nn.Conv2d(2, 2, 3), nn.Linear(8, 2)
        self.activate = {}

    def forward(self, x):
        h = F.max_pool2d(self.activate(self.a(x)), 2)
        return self.head(self.activate(self.b(h)).flatten(1))
"""
SMALL = {"kind": "model", "input_shape": [1, 10, 10], "outputs": 2, "checks": ["layers"]}


def test_an_activation_with_a_learned_slope_counts_each_time():
    task = OneTask(SMALL | {"layers": {"require": {"activation": {"min": 2}}}})
    assert task.mistakes(TWO_BLOCKS.format("nn.PReLU()")) == []


@pytest.mark.parametrize(("name", "mistakes"), [("relu", []), ("tanh", ["wrong pooling stage"])])
def test_only_a_relu_may_be_applied_twice(name, mistakes):
    block = [{"op": "convolution"}, {"op": "activation", "function": name}]
    stages = [*block, {"op": "pooling", "function": "max"}, *block, {"op": "affine"}]
    source = TWO_BLOCKS.format(f"torch.{name}").replace("self.b(h)", f"self.b(h.{name}())")
    assert OneTask(SMALL | {"layers": {"stages": stages}}).mistakes(source) == mistakes


def test_an_unused_convolution_is_told_once_and_at_its_line():
    answer = conv(POOL, 784, extra="self.spare = nn.Conv2d(4, 4, 3)  # <-")
    assert [each.line for each in found(answer, "parameters")] == [answer.blamed_line]


def staged(init, forward, stages, **contract):
    task = OneTask(SMALL | {"layers": {"stages": stages}} | contract)
    return task.mistakes(answer("answer", init, forward, "0", "").source)


@pytest.mark.parametrize(
    ("end", "mistakes"),
    [
        ("torch.stack([F.logsigmoid(d), F.logsigmoid(-d)], 1)", []),
        ("torch.stack([d.sigmoid(), 1 - d.sigmoid()], 1).log()", []),
        ("-F.softplus(z.flip(1) - z)", []),
        ("F.logsigmoid(z.tanh() - z.tanh().flip(1))", ["activation on the output"]),
        ("F.logsigmoid(z)", ["not log-probabilities"]),
    ],
)
def test_sigmoids_can_give_the_log_probabilities_of_two_classes(end, mistakes):
    forward = f"z = self.fc(x.flatten(1))\nd = z[:, 0] - z[:, 1]\nreturn {end}"
    contract = {"returns": "log_probabilities", "checks": ["layers", "logits"]}
    found = staged("self.fc = nn.Linear(100, 2)", forward, [{"op": "affine"}], **contract)
    assert set(found) == set(mistakes)


@pytest.mark.parametrize(
    ("mask", "rate"),
    [
        ("torch.empty_like(h).bernoulli_(0.5)", 0.5),
        ("torch.randint_like(h, 2)", 0.5),
        ("torch.randn_like(h) > 0", 0.5),
        ("torch.distributions.Binomial(probs=0.8).sample(h.shape)", 0.2),
        ("(torch.rand_like(h) + 0.8).floor()", 0.2),
    ],
)
def test_the_rate_of_a_dropout_does_not_depend_on_the_draw(mask, rate):
    forward = f"h = x.flatten(1)\nreturn self.fc(h * ({mask}) / {1 - rate} if self.training else h)"
    stages = [{"op": "dropout", "rate": rate}, {"op": "affine"}]
    assert staged("self.fc = nn.Linear(100, 2)", forward, stages) == []


@pytest.mark.parametrize("windows", [[2], [2, 2]])
def test_each_pooling_along_one_axis_is_the_stage_that_the_task_states(windows):
    stages = [{"op": "pooling", "kernel": [size]} for size in windows] + [{"op": "affine"}]
    forward = "x = F.max_pool1d(x, 2)\n" * len(windows) + "return self.fc(x.flatten(1))"
    assert staged("self.fc = nn.LazyLinear(2)", forward, stages, input_shape=[2, 8]) == []


@pytest.mark.parametrize("scaling", ["x = x / 255", "x /= 255", "x = (x - 128) / 128"])
def test_a_model_for_bytes_learns_at_the_first_try(scaling, monkeypatch):
    monkeypatch.setattr(overfit, "TRIES", overfit.TRIES[:1])
    model = design(
        "self.c = nn.Conv2d(1, 4, 5, 4)\nself.a = nn.Linear(144, 16)\nself.b = nn.Linear(16, 10)",
        f"{scaling}\nreturn self.b(self.a(self.c(x).relu().flatten(1)).relu())",
        0,
    )
    assert found(model, "overfit") == []


@pytest.mark.parametrize("channels", [1, 2])
def test_biases_that_happen_to_switch_off_a_narrow_layer_cost_nothing(channels):
    init = f"self.c = nn.Conv2d(1, {channels}, 3)\nself.fc = nn.LazyLinear(10)\n"
    init += "nn.init.normal_(self.c.weight, std=0.01)\nnn.init.uniform_(self.c.bias, -0.3, -0.2)"
    model = design(init, "return self.fc(F.max_pool2d(self.c(x).relu(), 2).flatten(1))", 0)
    assert found(model, "overfit") == []


@pytest.mark.parametrize(
    ("channels", "start"),
    [(1, "fill_(-100)"), (2, "uniform_(-10, -9)"), (32, "uniform_(-1, -0.9)"), (2, "fill_(-0.9)")],
)
def test_biases_that_switch_off_a_layer_with_every_seed_fail(channels, start, monkeypatch):
    monkeypatch.setattr(overfit, "TRIES", overfit.TRIES[:2])
    init = f"self.c = nn.Conv2d(1, {channels}, 5, 4)\nself.fc = nn.LazyLinear(10)\n"
    init += f"nn.init.normal_(self.c.weight, std=0.01)\nself.c.bias.data.{start}"
    model = design(init, "return self.fc(self.c(x).relu().flatten(1))", 0)
    assert len(found(model, "overfit")) == 1


RELU = {"op": "activation", "function": "relu"}


@pytest.mark.parametrize("mean", ["F.adaptive_avg_pool2d(h, 1).flatten(1)", "h.mean((2, 3))"])
def test_the_mean_of_a_squeeze_and_excitation_block_is_pooling(mean):
    init = "self.c, self.a, self.b = nn.Conv2d(1, 4, 3), nn.Linear(4, 4), nn.Linear(256, 2)"
    gate = f"self.a({mean}).sigmoid()[..., None, None]"
    forward = f"h = self.c(x).relu()\nreturn self.b((h * {gate}).flatten(1))"
    stages = [{"op": "convolution"}, RELU | {"name": "maps"}, {"op": "pooling"}, {"op": "affine"}]
    stages += [{"op": "activation"}, {"op": "multiply", "joins": ["maps"]}, {"op": "affine"}]
    assert staged(init, forward, stages) == []


@pytest.mark.parametrize("after_join", [False, True])
@pytest.mark.parametrize(
    ("joined", "passes"),
    [
        ("torch.cat([a.relu(), b.relu()], 1)", True),
        ("torch.cat([a, b], 1).relu()", True),
        ("torch.cat([a.relu(), b.relu()], 1).relu()", True),
        ("torch.cat([a.relu(), b], 1)", False),
        ("torch.cat([a, b], 1).tanh()", False),
    ],
)
def test_an_activation_may_come_before_or_after_a_concatenation(joined, passes, after_join):
    init = (
        "self.a, self.b = nn.Conv2d(1, 2, 1), nn.Conv2d(1, 2, 3, 1, 1)\nself.c = nn.Linear(400, 2)"
    )
    forward = f"a, b = self.a(x), self.b(x)\nreturn self.c({joined}.flatten(1))"
    one, other = {"op": "convolution", "kernel": [1]}, {"op": "convolution", "after": "input"}
    join = {"op": "concatenate", "joins": ["one"]}
    before = [one, RELU | {"name": "one"}, other, RELU, join]
    stages = [one | {"name": "one"}, other, join, RELU] if after_join else before
    assert (staged(init, forward, [*stages, {"op": "affine"}]) == []) == passes


def test_a_normalisation_that_the_task_asks_for_is_not_blamed_for_its_parameters():
    init = "self.n, self.c = nn.BatchNorm2d(1), nn.Linear(100, 2)"
    stages = [{"op": "normalisation"}, {"op": "affine"}]
    task = OneTask(
        SMALL | {"checks": ["parameters"], "layers": {"stages": stages}, "parameters": "9"}
    )
    model = answer("answer", init, "return self.c(self.n(x).flatten(1))", "0", "")
    [finding] = findings(task.judged(model.source))
    assert "of its own" not in finding.found


@pytest.mark.parametrize("as_list", [False, True])
@pytest.mark.parametrize(
    ("parts", "passes"), [("[first, b]", True), ("[x, a, b]", True), ("[a, a[:, :1], b]", False)]
)
def test_a_dense_block_may_join_its_parts_or_the_join_before(parts, passes, as_list):
    init = "self.a, self.b, self.c = nn.Conv2d(1, 2, 1), nn.Conv2d(3, 2, 1), nn.Linear(500, 2)"
    block = "a = self.a(x)\nfirst = torch.cat([x, a], 1)\nb = self.b(first)"
    forward = f"{block}\nreturn self.c(torch.cat({parts}, 1).flatten(1))"
    stages = [
        {"op": "convolution", "name": "a"},
        {"op": "concatenate", "joins": ["input"], "name": "first"},
        {"op": "convolution"},
        {"op": "concatenate", "joins": ["input", "a"] if as_list else ["first"]},
        {"op": "affine"},
    ]
    assert (staged(init, forward, stages) == []) == passes


@pytest.mark.parametrize(
    ("mixed", "passes"),
    [("h * t + x * (1 - t)", True), ("x + t * (h - x)", True), ("h * t + h * (1 - t)", False)],
)
def test_a_highway_layer_has_a_skip_connection(mixed, passes):
    init = "self.h, self.t, self.c = nn.Linear(100, 100), nn.Linear(100, 100), nn.Linear(100, 2)"
    forward = (
        f"x = x.flatten(1)\nh, t = self.h(x).relu(), self.t(x).sigmoid()\nreturn self.c({mixed})"
    )
    task = OneTask(SMALL | {"layers": {"require": {"skip": {"min": 1}}}})
    assert task.judged(answer("answer", init, forward, "0", "").source).passed == passes
