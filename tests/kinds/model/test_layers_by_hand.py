"""Layers that are written with arithmetic are known by what they compute, at any size."""

import pytest

from assignment.kinds.lab import read_lab
from tests.kinds.judging import OneTask
from tests.kinds.model.judging import findings, judged
from tests.kinds.model.spellings import conv, design, mlp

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
