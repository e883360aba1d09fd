"""`torch.compile`, TorchScript and `torch.func` change no verdict."""

import pytest

from assignment.kinds.lab import read_lab
from tests.kinds.live import checked_live
from tests.kinds.model.judging import judged, not_passed
from tests.kinds.model.spellings import conv, linear, mlp

LAYER = "self.fc = nn.Linear(784, 10)\n"
COMPILED = {
    "decorator": lambda source: source.replace("def forward", "@torch.compile\n    def forward"),
    "options": lambda source: source.replace(
        "def forward", "@torch.compile(dynamic=True)\n    def forward"
    ),
    "layer": lambda source: source.replace(LAYER, LAYER + "        self.fc.compile()\n"),
}


def in_files(source):
    return judged(source, "LinearModel", read_lab("mnist").task("LinearModel"))


def in_a_notebook(source):
    return checked_live(source, "LinearModel", "mnist")


@pytest.mark.parametrize("check", [in_files, in_a_notebook])
@pytest.mark.parametrize("spelling", COMPILED)
@pytest.mark.parametrize(("ending", "fails"), [("", set()), (".softmax(1)", {"logits"})])
def test_a_compiled_model_is_judged_as_it_is_written(check, spelling, ending, fails):
    source = COMPILED[spelling](linear(f"return self.fc(x.flatten(1)){ending}").source)
    assert "compile" in source
    assert not_passed(check(source)) == fails


@pytest.mark.torchscript
def test_a_scripted_activation_counts():
    swish = "@torch.jit.script\ndef swish(h):\n    return h * h.sigmoid()"
    answer = mlp("h = swish(h)", before=swish)
    result = judged(answer.source, answer.task, read_lab("mnist").task(answer.task))
    assert not not_passed(result)


@pytest.mark.parametrize(
    "function",
    [
        "torch.vmap(torch.sin)",
        "torch.func.grad(lambda t: t.sin().sum())",
        pytest.param("torch.jit.script(nn.Tanh())", marks=pytest.mark.torchscript),
    ],
)
@pytest.mark.parametrize(("maker", "fails"), [("h.new_ones", set()), ("torch.ones", {"device"})])
def test_a_transformed_constant_keeps_its_device(function, maker, fails):
    answer = conv(f"h = F.max_pool2d(h + {function}({maker}(28)), 4)", 196)
    assert not_passed(checked_live(answer.source, answer.task, "mnist")) == fails
