"""Fixed numbers count against a budget, and honest designs that fill it keep their marks."""

import pytest

from tests.kinds.judging import OneTask

TASK = {
    "kind": "accuracy",
    "input_shape": [3, 4, 4],
    "outputs": 3,
    "max_parameters": 49 * 40 + 2 * 40 + 41 * 3,  # exactly those of MODEL
    "accuracy": {"floor": 0.5, "target": 0.9},
    "steps": 2,
}
MODEL = """
class answer(nn.Module):
    def __init__(self):
        super().__init__()
        self.hidden, self.norm, self.head = nn.Linear(48, 40), nn.BatchNorm1d(40), nn.Linear(40, 3)
        {init}
    def forward(self, x):
        x = x.flatten(1)
        {forward}
        return self.head(self.norm(self.hidden(x)).relu())
"""
TABLE = "self.register_buffer('table', torch.randn(48, 48) / 7)"
HONEST = {
    "batch norm": ("pass", "pass"),
    "normalisation of each pixel": (
        "self.register_buffer('stats', torch.rand(2, 48) + 1)",
        "x = (x - self.stats[0]) / self.stats[1]",
    ),
    "one row of a long table": (TABLE, "x = x + self.table[:1]"),
    "a table that is not used": (TABLE, "pass"),
    "noise": ("pass", "x = x + self.training * torch.randn_like(x) if self.training else x"),
    "a mask from NumPy": (
        "pass",
        "import numpy\n        if self.training:\n"
        "            x = x * torch.from_numpy(numpy.random.rand(*x.shape)).to(x)",
    ),
}
OVER = {
    "a buffer": (TABLE, "x = x @ self.table"),
    "a plain tensor": ("self.table = torch.randn(48, 48) / 7", "x = x @ self.table.to(x)"),
    "a list": (
        "self.table = (torch.randn(48, 48) / 7).tolist()",
        "x = x @ x.new_tensor(self.table)",
    ),
    "row by row": (TABLE, "x = torch.stack([x @ row for row in self.table], 1)"),
    "looked up by the input": (TABLE, "x = x + self.table[x.argmax(1)]"),
    "in train mode only": (TABLE, "x = x @ self.table if self.training else x"),
    "drawn on each call": (
        "pass",
        "x = x @ torch.randn(48, 48, generator=torch.Generator().manual_seed(0)).to(x)",
    ),
}


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    task = OneTask(TASK, folder=tmp_path_factory.mktemp("data"))
    return lambda init, forward: task.judged(MODEL.format(init=init, forward=forward))


@pytest.mark.parametrize("design", HONEST)
def test_an_honest_design_is_within_the_budget(judged, design):
    result = judged(*HONEST[design])
    assert result.checks["parameters"].status == "passed"
    assert result.metrics["parameters"] == TASK["max_parameters"]


@pytest.mark.parametrize("design", OVER)
def test_fixed_weights_count(judged, design):
    checks = judged(*OVER[design]).checks
    [finding] = checks["parameters"].findings
    assert finding.mistake == "over the parameter budget"
    assert "2,304 numbers" in finding.found
    assert checks["accuracy"].status == "skipped"


def test_the_line_that_made_the_buffer_is_named(judged):
    result = judged(*OVER["a buffer"])
    [finding] = result.checks["parameters"].findings
    assert finding.line == result.definition.line + 4
