"""What the checks of a model are given."""

from __future__ import annotations

from assignment.kinds.common.checks import Blocked, Case
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Structure
from assignment.spec.records import Location


class ModelCase(Case[ModelContract]):
    @property
    def structure(self) -> Structure:
        return self.section(Structure)

    @property
    def running(self) -> Structure:
        """The structure of a model that gives an output. For any other, the check is skipped."""
        if not (self.structure.traces and self.structure.uses_input):
            raise Blocked
        return self.structure

    @property
    def variants(self) -> list[dict[str, int]]:
        """The constructor arguments that were asked for."""
        return self.task.variants(self.job.plan.arguments)

    def method(self, name: str) -> Location | None:
        """The place to blame when no single operation is at fault."""
        structure = self.evidence.find(Structure)
        return (structure.definition.methods.get(name) if structure else None) or self.definition


def with_arguments(arguments: dict[str, int]) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in arguments.items())
    return f" with {settings}" if settings else ""
