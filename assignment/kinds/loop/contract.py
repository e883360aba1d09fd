"""What the contracts of training and evaluation loops share."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from pydantic import Field, PositiveInt

from assignment.kinds.common.contract import Contract


class LoopContract(Contract):
    """A subclass adds the keys `takes` and `returns`, each with the values that it allows."""

    input_shape: tuple[PositiveInt, ...] = Field(min_length=1, description="Shape of one sample")
    outputs: int = Field(ge=2, description="The number of classes")

    trains: ClassVar[bool]  # whether the loop should change the weights

    if TYPE_CHECKING:

        @property
        def takes(self) -> tuple[str, ...]: ...

        @property
        def returns(self) -> str: ...

    def require_arguments(self, *needed: str) -> None:
        if missing := [name for name in needed if name not in self.takes]:
            raise ValueError(f"`takes` must include {' and '.join(missing)}")
        if len(set(self.takes)) < len(self.takes):
            raise ValueError("`takes` names an argument twice")
