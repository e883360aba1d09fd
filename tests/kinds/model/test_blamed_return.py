"""A wrong output is blamed on the `return` in `forward`, whatever else runs around that call."""

import pytest

from tests.kinds.live import checked_live
from tests.kinds.model.spellings import linear

LAYER = "self.fc = nn.Linear(784, 10)\n"
AROUND = {
    "nothing": ("", ""),
    "a hook before": ("self.register_forward_pre_hook(lambda model, x: None)", ""),
    "a hook after": ("self.register_forward_hook(lambda model, x, y: None)", ""),
    "train": ("", "def train(self, mode=True): return super().train(mode)"),
    "setattr": ("", "def __setattr__(self, name, value): super().__setattr__(name, value)"),
    "call": ("", "def __call__(self, x): return super().__call__(x)"),
}


@pytest.mark.parametrize("name", AROUND)
@pytest.mark.parametrize("returned", ["self.fc(h), h", "None"])
def test_the_return_in_forward_is_blamed(name, returned):
    setup, method = AROUND[name]
    answer = linear(f"h = x.flatten(1)\nreturn {returned}  # <-", init=LAYER + setup)
    result = checked_live(f"{answer.source}\n    {method}\n", answer.task, "mnist")
    assert [finding.line for finding in result.checks["shape"].findings] == [answer.blamed_line]
