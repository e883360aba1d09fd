"""What the contract of any task can be asked, whatever its kind."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar, NamedTuple

from assignment.spec.inputs import Example
from assignment.spec.records import Record
from assignment.spec.training import DataSpec, SampleSpec


class NeededData(NamedTuple):
    """A data set that the grader must have, in the order of the arguments of `load_data`."""

    spec: DataSpec
    samples: SampleSpec


class Contract(Record):
    """One task of lab.yaml. A subclass adds its keys, `kind` and `checks`."""

    title: str

    # Whether answers are compared with what the solution gives on the task's examples.
    needs_solution: ClassVar[bool] = False

    if TYPE_CHECKING:

        @property
        def kind(self) -> str: ...

        @property
        def checks(self) -> tuple[str, ...]: ...

    def argument_names(self) -> tuple[str, ...]:
        """The constructor arguments for which a rubric may give more values."""
        return ()

    def misfit(self, example: Example) -> str | None:
        """Why a rubric may not add this example to the task, or None if it may."""
        return "this task takes no examples"

    def needed_data(self, lab_data: DataSpec) -> NeededData | None:
        """The data that the grader reads for this task, given the lab's default."""
        return None

    def local_note(self, name: str) -> str | None:
        """A sentence for the student, if local checks leave part of the task unmeasured."""
        return None

    def stated_accuracies(self) -> set[float]:
        """The accuracies that follow from the contract, and so are no secret in a handout."""
        return set()
