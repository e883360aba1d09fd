"""What the checks of a model are given."""

from __future__ import annotations

from dataclasses import dataclass

from assignment.kinds.evidence import Evidence
from assignment.kinds.job import Plan
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.evidence import Structure
from assignment.kinds.verdicts import Blocked, seen
from assignment.spec.records import Location


@dataclass(frozen=True)
class ModelCase:
    task: ModelContract
    evidence: Evidence
    plan: Plan
    definition: Location | None

    @property
    def structure(self) -> Structure:
        return seen(self.evidence.structure)

    @property
    def running(self) -> Structure:
        """The structure, for checks that need the model's output."""
        if not (self.structure.traces and self.structure.uses_input):
            raise Blocked
        return self.structure

    def method(self, name: str) -> Location | None:
        """The place to blame when no single operation is at fault."""
        structure = self.evidence.structure
        return (structure.definition.methods.get(name) if structure else None) or self.definition


def with_arguments(arguments: dict[str, int]) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in arguments.items())
    return f" with {settings}" if settings else ""
