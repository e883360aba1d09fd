"""What the checks of a model are given."""

from __future__ import annotations

from functools import cached_property

from assignment.kinds.common.checks import Blocked, Case, Unseen
from assignment.kinds.model.checks.paths import on_path, trailing
from assignment.kinds.model.contract import ModelContract
from assignment.kinds.model.drawn_stages import drawn_stages
from assignment.kinds.model.evidence import Construction, Overfit, OwnOverfit, Trace
from assignment.kinds.model.structure import Structure, structure_of
from assignment.spec.records import Location
from assignment.spec.result import CheckResult, TaskResult
from assignment.spec.training import CallSpec


class ModelCase(Case[ModelContract]):
    @cached_property
    def _seen(self) -> Structure | None:
        return structure_of(self.evidence)

    @property
    def structure(self) -> Structure:
        if self._seen is None:
            raise Unseen
        return self._seen

    @property
    def running(self) -> Structure:
        """The structure, for a check that needs an output. Without one, the check is skipped."""
        if not (self.structure.traces and self.structure.uses_input):
            raise Blocked
        return self.structure

    @cached_property
    def variants(self) -> list[dict[str, int]]:
        """The constructor arguments that were asked for."""
        return self.task.variants(self.job.plan.arguments)

    def call_spec(self, values: dict[str, int]) -> CallSpec:
        """The sizes of a call, from the values that the answer's process says it had."""
        try:
            return self.task.call_spec(values)
        except ValueError as error:  # no such call was asked for
            raise Unseen from error

    def result(self, checks: dict[str, CheckResult]) -> TaskResult:
        trained = (self.evidence.find(OwnOverfit), self.evidence.find(Overfit))
        return (
            super()
            .result(checks)
            .replace(
                stages=drawn_stages(self._seen, list(self.task.inputs)) if self._seen else (),
                loss_curve=next((each.fit.curve for each in trained if each and each.fit), ()),
            )
        )

    def left_to_logits(self, trace: Trace) -> set[int]:
        """The operations among which `logits` looks for a final activation."""
        if self.task.is_classifier:
            return trailing(trace)
        final = {index for index, operation in on_path(trace) if operation.is_final}
        return final if "logits" in self.task.checks else set()

    def method(self, name: str) -> Location | None:
        """The place to blame when no single operation is at fault."""
        reported = self.evidence.find(Construction)
        return (reported.definition.methods.get(name) if reported else None) or self.definition


def with_arguments(arguments: dict[str, int]) -> str:
    settings = ", ".join(f"{name}={value}" for name, value in arguments.items())
    return f" with {settings}" if settings else ""
