"""Exercises in which rounding, a mask's value or a stopped gradient could mislead the checks."""

import pytest

from tests.kinds.judging import OneTask

SCORES = {"make": "normal", "shape": [3, 8]}
TIMES = {"make": "integers", "shape": [4], "low": 0, "high": 999}
EMBEDDING = """
def embedded(t, size):
    angles = t[:, None] * {rates}
    return torch.cat([angles.sin(), angles.cos()], 1)

def answer(t, size):
    return embedded(t, size)
"""
AS_MODULE = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.map = nn.Linear(128, 4)

    def forward(self, t, size):
        return self.map(embedded(t, size).to(self.map.weight))
"""
RATES = "torch.exp(-math.log(10000) * torch.arange(size // 2) / (size // 2))"
FLOAT32_RATES = [
    RATES.replace("size // 2)", "size // 2, dtype=torch.float32)", 1),
    "(1 / 10000 ** (torch.arange(0, size, 2).float() / size))",
]


def lab(solution, inputs, seed=0, **keys):
    contract = {"kind": "function", "examples": [{"inputs": inputs}]} | keys
    return OneTask(contract, solution, hidden={"seed": seed})


@pytest.mark.parametrize("seed", range(1, 7))
@pytest.mark.parametrize("kind", ["function", "module"])
def test_float32_may_round_a_large_angle(kind, seed):
    def source(rates):
        text = EMBEDDING.format(rates=rates)
        return text.partition("def answer")[0] + AS_MODULE if kind == "module" else text

    keys = {"kind": kind} | ({"device": False} if kind == "module" else {})
    task = lab(source(RATES), {"t": TIMES, "size": 128}, seed, **keys)
    assert not [mistake for rates in FLOAT32_RATES for mistake in task.mistakes(source(rates))]
    assert task.mistakes(source(FLOAT32_RATES[0].replace("10000", "10010")))


@pytest.mark.parametrize(
    "masked",
    [
        "y.masked_fill(x < x.topk(3).values[:, -1:], -1e9)",
        "y + (x < 0) * -10000.0",
        "y.masked_fill(x < 0, torch.finfo(torch.float32).min)",
    ],
)
def test_the_value_of_a_mask_hides_no_error_beside_it(masked):
    def source(y):
        return f"def answer(x):\n    y = {y}\n    return {masked}\n"

    task = lab(source("x / 0.7"), {"x": SCORES}, gradients=False)
    assert not task.mistakes(source("(x.float() * 10 / 7).to(x.dtype)"))
    assert task.mistakes(source("x / 0.701"))


@pytest.mark.parametrize(
    "gradient", ["loss.backward() or a.grad", "torch.autograd.grad(loss, a)[0]"]
)
def test_a_function_that_takes_gradients_itself_need_not_pass_any_on(gradient):
    def source(start, sign="+"):
        lines = [f"a = {start}", "loss = a.square().sum()", f"g = {gradient}"]
        lines.append(f"return x {sign} 0.1 * g.sign()")
        return "def answer(x):\n" + "".join(f"    {line}\n" for line in lines)

    task = lab(source("x.detach().clone().requires_grad_()"), {"x": SCORES})
    assert not task.mistakes(source("x.clone().requires_grad_()"))
    assert task.mistakes(source("x.clone().requires_grad_()", "-"))


def test_a_gradient_penalty_must_still_keep_its_graph():
    def source(keeps):
        slope = f"torch.autograd.grad(x.requires_grad_().sin().sum(), x, create_graph={keeps})[0]"
        return f"def answer(x):\n    x = x.clone()\n    return {slope}.square().sum()\n"

    assert lab(source(True), {"x": SCORES}).mistakes(source(False)) == ["no gradient"]


def test_a_line_that_rightly_stops_a_gradient_is_not_blamed():
    start = "def answer(x):\n    s = x.detach().abs().max() / 7\n    q = (x / s).round() * s\n"
    result = lab(start + "    return x + (q - x).detach()\n", {"x": SCORES}).judged(
        start + "    return q\n"
    )
    [finding] = result.checks["values"].findings
    assert result.source_line(finding.at).strip() == "return q"
    assert "`round`" in finding.hint
