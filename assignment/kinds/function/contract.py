"""The contracts of tasks whose answer is compared with the solution's on examples."""

from __future__ import annotations

import functools
from fnmatch import fnmatchcase
from typing import Annotated, Literal

from pydantic import Field, model_validator

from assignment.kinds.common.contract import Contract
from assignment.spec.inputs import Example
from assignment.spec.records import Record

FunctionName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.*]+$")]


def plain_name(function: str) -> str:
    """`softmax` for torch's `special_softmax`, `softmax_` and `_softmax.default` alike."""
    return function.removeprefix("special_").partition(".")[0].strip("_")


@functools.lru_cache(maxsize=4096)
def is_forbidden(name: str, forbid: tuple[str, ...]) -> bool:
    """Whether `name` matches an entry. Only the last part of a dotted entry counts."""
    return any(
        fnmatchcase(plain_name(name), entry.rpartition(".")[2].strip("_")) for entry in forbid
    )


class ExampleContract(Contract):
    needs_solution = True

    examples: tuple[Example, ...] = Field(min_length=1, max_length=50)
    tolerance: float = Field(1e-3, gt=0, lt=1, description="The relative error that is allowed")
    forbid: tuple[FunctionName, ...] = Field(
        (), description="Library functions that the answer may not call; * matches any text"
    )

    @model_validator(mode="after")
    def _examples_agree(self) -> ExampleContract:
        if misfit := next(filter(None, map(self.misfit, self.examples)), None):
            raise ValueError(misfit)
        if all(example.extreme for example in self.examples):
            raise ValueError("at least one example must not be `extreme`")
        return self

    def misfit(self, example: Example) -> str | None:
        first, names = list(self.examples[0].inputs), list(example.inputs)
        if names != first:
            return f"every example needs the inputs {first}, in that order, not {names}"
        if example.extreme and not any(public.extreme for public in self.examples):
            return "an `extreme` example needs a public one like it in lab.yaml"
        return None


class FunctionTask(ExampleContract):
    """A function, compared with the solution on examples."""

    kind: Literal["function"]
    up_to: Literal["sign", "scale"] | None = Field(
        None, description="Accept the result times -1, or times any one non-zero number"
    )
    draws: int | None = Field(
        None,
        ge=100,
        le=20_000,
        description="For a random function with few outcomes: how often each example is called",
    )
    in_place: bool = Field(False, description="Whether it may change its arguments")

    @model_validator(mode="after")
    def _options_fit(self) -> FunctionTask:
        if self.draws and self.up_to:
            raise ValueError("a random function (`draws`) cannot have `up_to`")
        return self

    @property
    def checks(self) -> tuple[str, ...]:
        applies = {
            "values": True,
            "variety": self.draws is not None,
            "extremes": any(example.extreme for example in self.examples),
            "arguments": not self.in_place
            and any(isinstance(given, Record) for given in self.examples[0].inputs.values()),
        }
        return tuple(name for name in applies if applies[name])
