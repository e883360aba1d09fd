"""The patterns and conditions that the causes of several subjects share."""

from __future__ import annotations

from assignment.kinds.causes.clues import Clues
from assignment.spec.failures import Crash, Operand

CONVOLUTION = r"conv(_transpose)?\dd"
POOLING = r"\w+_pool\dd\w*"
LOSS = "cross_entropy|nll_loss"


def is_unwritten(crash: Crash | None) -> bool:
    return bool(crash and crash.error == "NotImplementedError" and not crash.inside)


def at_its_use(it: Operand | None) -> Operand | None:
    """The same value, but the line that uses it is blamed, and not the line that made it."""
    return it and it.replace(at=None)


def with_dtype(c: Clues, *dtypes: str) -> Operand | None:
    """The value of such a dtype in the torch call, under the student's name if it has one."""
    wrong = next((each for each in c.tensors if each.dtype in dtypes), None)
    return wrong and (c.first(lambda it: it.dtype == wrong.dtype) or wrong)
