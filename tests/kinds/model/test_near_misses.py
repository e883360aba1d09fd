"""A finding names the line that is nearly right, marked `# <-`, and says what is wrong with it."""

import pytest

from assignment.kinds.lab import read_lab
from assignment.kinds.model.contract import Layers
from tests.kinds.model.judging import brief_training, findings, judged
from tests.kinds.model.spellings import PAIR, conv, design, edited, linear, mlp, two

MNIST = read_lab("mnist")
WHOLE = 4 * 28 * 28
FLAT = "return self.fc(self.c(x).flatten(1))"

LAYERS = {
    "`max_pool2d` has stride 1": conv("h = F.max_pool2d(h, 2, stride=1)  # <-", 4 * 27 * 27),
    "`nn.MaxPool2d` has stride 1": conv(
        "h = self.p(h)", 4 * 27 * 27, extra="self.p = nn.MaxPool2d(2, 1)  # <-"
    ),
    "`nn.AvgPool2d` has stride 1": conv(
        "h = self.p(h)", WHOLE, extra="self.p = nn.Sequential(\n    nn.AvgPool2d(1),  # <-\n)"
    ),
    "`nn.Conv2d` has stride 1": design(
        "self.c = nn.Conv2d(1, 1, 3)  # <-\nself.fc = nn.Linear(676, 10)", FLAT, 0
    ),
    "does not combine or skip": conv("h = F.interpolate(h, size=28)  # <-", WHOLE),
    "`nn.MaxPool2d` is made, but": conv("pass", WHOLE, extra="self.p = nn.MaxPool2d(2)  # <-"),
    "`nn.ReLU` is made, but": mlp("nn.ReLU()  # <-"),
    "slope of 1": mlp("h = self.f(h)", extra="self.f = nn.LeakyReLU(True)  # <-"),
    "`pow` is linear": mlp("h = h**1  # <-"),
    "`nn.Identity` returns": mlp("h = self.f(h)", extra="self.f = nn.Identity()  # <-"),
    "`clamp` is never used": mlp("h.clamp(min=0)  # <-"),
    "after the last layer": mlp("pass", last="z = self.b(h)\nreturn z.relu()  # <-"),
    "before the first layer": edited(
        mlp("pass"), "h = self.a(", "x = x.relu()  # <-\n        h = self.a("
    ),
    "only linear steps": mlp("pass", last="return self.b(h)  # <-"),
    "`nn.Linear` is made, but": two("pass", init=PAIR.strip() + "  # <-", last="return h[:, :10]"),
}
DROPOUT = {
    "`nn.Dropout` drops nothing": mlp("h = self.d(h)", extra="self.d = nn.Dropout(0)  # <-"),
    "`F.dropout` drops nothing": mlp("h = F.dropout(h, 0.5, False)  # <-"),
}
PARAMETERS = {
    "gives `hidden_dim` a new value": two("pass", init="hidden_dim = 128  # <-\n" + PAIR),
    "a new value": two("pass", init="hidden_dim, rate = 128, 0.5  # <-\n" + PAIR),
    "the same size": two(
        "pass", init="self.a = nn.Linear(784, 128)  # <-\nself.b = nn.Linear(128, 10)"
    ),
    "this layer has the wrong size": two("pass", init=PAIR.replace("10)", "12)  # <-")),
    "no argument named `hidden_dim`": edited(
        mlp(init=PAIR.replace("784", "n").replace("hidden_dim", "w"), arguments="n=784, w=64"),
        "w=64):",
        "w=64):  # <-",
    ),
}
OVERFIT = {"`torch.tensor` makes": mlp("h = torch.tensor(h.relu(), requires_grad=True)  # <-")}
GROUPS = [(LAYERS, "layers"), (PARAMETERS, "parameters"), (OVERFIT, "overfit")]


def assert_blamed(answer, task, cause):
    (finding,) = findings(judged(answer.source, answer.task, task))
    assert cause in finding.found
    assert finding.line == answer.blamed_line


@pytest.mark.parametrize(
    ("answer", "check", "cause"),
    [pytest.param(group[c], check, c, id=c) for group, check in GROUPS for c in group],
)
def test_the_line_and_the_cause(answer, check, cause):
    assert_blamed(answer, MNIST.task(answer.task).replace(checks=(check,)), cause)


@pytest.mark.parametrize("cause", DROPOUT)
def test_dropout_that_drops_nothing(cause):
    layers = Layers(require={"dropout": {}})
    task = MNIST.task("NeuralNetworkModel").replace(checks=("layers",), layers=layers)
    assert_blamed(DROPOUT[cause], task, cause)


def test_a_token_that_starts_at_zero_is_not_blamed_for_a_model_that_cannot_learn():
    init = "self.token = nn.Parameter(torch.zeros(1, 1, 784))\nself.fc = nn.Linear(784, 10)"
    tokens = "h = torch.cat([self.token.expand(len(x), 1, -1), x.flatten(2)], 1)"
    model = linear(f"{tokens}\nreturn self.fc(h[:, 0])", init=init)
    with brief_training():
        result = judged(model.source, model.task, MNIST.task(model.task))
    assert [each.mistake for each in result.checks["overfit"].findings] == ["does not learn"]
