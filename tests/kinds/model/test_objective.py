from typing import get_args

from assignment.kinds.model.contract import ModelTask
from assignment.learn.objectives import OBJECTIVES, Objective
from tests.kinds.judging import OneTask

TASK = {"kind": "model", "input_shape": [6], "outputs": 2, "checks": ["shape", "overfit"]}
ANSWER = "class answer(nn.Linear):\n    def __init__(self):\n        super().__init__(6, 2)\n"


def test_every_objective_that_a_contract_allows_exists():
    assert set(get_args(ModelTask.model_fields["objective"].annotation)) == set(OBJECTIVES)


def test_overfit_minimises_the_objective_that_the_contract_names(monkeypatch):
    squared = Objective(lambda outputs, _: (outputs - 30).square().mean(), lambda outputs: outputs)
    monkeypatch.setitem(OBJECTIVES, "cross_entropy", squared)
    result = OneTask(TASK | {"objective": "cross_entropy"}).judged(ANSWER)
    assert result.passed and result.loss_curve[0] > 800
