"""The one list of the kinds of task."""

from __future__ import annotations

from functools import reduce
from importlib import import_module
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from assignment.kinds.common.contract import Contract
from assignment.kinds.common.kind import Kind

# Each is the name of a folder here, and the `kind` that a task gives in lab.yaml.
NAMES = (
    "model",
    "accuracy",
    "function",
    "dataset",
    "training_loop",
    "evaluation_loop",
)

KINDS: dict[str, Kind[Any]] = {
    name: import_module(f"assignment.kinds.{name}.kind").KIND for name in NAMES
}

if TYPE_CHECKING:
    Task = Contract
else:
    _any_contract = reduce(or_, (kind.contract for kind in KINDS.values()))
    Task = Annotated[_any_contract, Field(discriminator="kind")]


def kind_of(task: Contract) -> Kind[Any]:
    return KINDS[task.kind]
