"""The stages of a task or of a model, with the results that each one takes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Generic

from assignment.kinds.model.checks.paths import is_map, on_path
from assignment.kinds.model.checks.stages import FoundStage, StageT, commutes, one_relu
from assignment.kinds.model.contract import JOINS
from assignment.kinds.model.evidence import Trace


@dataclass
class Network(Generic[StageT]):
    """Stages in running order, by number. The numbers below the first are those of the inputs."""

    stages: dict[int, StageT] = field(default_factory=dict)
    sources: dict[int, set[int]] = field(default_factory=dict)
    ends: set[int] = field(default_factory=set)  # what the output is made of

    def users(self, number: int) -> list[int]:
        return [user for user, sources in self.sources.items() if number in sources]

    def simplify(self, is_left_out: Callable[[StageT], bool]) -> None:
        """Give one form to networks that compute the same."""
        for number in [number for number, stage in self.stages.items() if is_left_out(stage)]:
            self._remove(number)
        # `a + b + c` is one sum.
        self.merge(lambda stage, user: user if stage.op in JOINS and user.op == stage.op else None)
        for number in list(self.stages):
            self._move_forward(number)
        self.merge(one_relu)

    def merge(self, as_one: Callable[[StageT, StageT], StageT | None]) -> None:
        """Merge each stage into the only one that takes its result, where `as_one` can."""
        for number in list(self.stages):
            user = self._only_user(number)
            if user and (merged := as_one(self.stages[number], self.stages[user])):
                self.stages[user] = merged
                self._remove(number)

    def flatten_joins(self) -> None:
        """Joining a join is joining its parts, also if a layer takes it too, as in a DenseNet."""
        for inner in [number for number, stage in self.stages.items() if stage.op in JOINS]:
            parts, op = self.sources[inner], self.stages[inner].op
            for user in self.users(inner):
                if self.stages[user].op == op and parts.isdisjoint(self.sources[user]):
                    self.sources[user] = self.sources[user] - {inner} | parts
            if not (self.users(inner) or inner in self.ends):
                self._remove(inner)

    def activate_after_joins(self) -> None:
        """The same activation at the end of every branch is one after their concatenation."""
        stages = self.stages
        for join in [number for number, stage in stages.items() if stage.op == "concatenate"]:
            ends = sorted(self.sources[join])
            if not all(end in stages and self._only_user(end) for end in ends):
                continue
            (op, function), *unlike = {(stages[end].op, stages[end].function) for end in ends}
            if op == "activation" and function and not unlike:
                *others, last = ends
                stages[join], stages[last] = stages[last], stages[join]
                self.sources[last] |= set(others)
                self.sources[join] = {last}
                for other in others:
                    self._remove(other)
        self.merge(one_relu)

    def _only_user(self, number: int) -> int | None:
        users = self.users(number)
        return users[0] if len(users) == 1 and number not in self.ends else None

    def _remove(self, number: int) -> None:
        del self.stages[number]
        own = self.sources.pop(number)
        for sources in [*self.sources.values(), self.ends]:
            if number in sources:
                sources.remove(number)
                sources.update(own)

    def _move_forward(self, number: int) -> None:
        """Put an activation before the neighbours that it commutes with."""
        stages = self.stages
        while stages[number].op == "activation" and len(self.sources[number]) == 1:
            [before] = self.sources[number]
            is_alone = before in stages and self._only_user(before)
            if not (is_alone and commutes(stages[before], stages[number])):
                return
            stages[before], stages[number], number = stages[number], stages[before], before


def found_branches(trace: Trace) -> Network[FoundStage]:
    """Operations side by side stay apart, and each meeting of branches is a stage."""
    network: Network[FoundStage] = Network()
    behind: dict[int, set[int]] = {}  # the latest stages that each value comes from
    for index, operation in on_path(trace):
        sources = set().union(*(behind.get(i, ()) for i in operation.inputs))
        stage = FoundStage.of(operation)
        is_layer = stage and (stage.op != "activation" or stage.function)
        if operation.join in JOINS and len(sources) > 1 and not is_layer:
            stage = FoundStage(operation.join, operation, operation.shape[1:])
        if stage and sources:
            network.stages[index], network.sources[index] = stage, sources
        behind[index] = {index} if stage or not sources else sources
        network.ends = set(behind[index])
    network.merge(FoundStage.continued_by)
    return network


def found_chain(trace: Trace) -> Network[FoundStage]:
    """Operations side by side are one stage, and so is a pooling that takes several calls."""
    stages: list[FoundStage] = []
    levels: dict[int, set[int]] = {}  # how many stages lie behind a value, on each way to it
    for index, operation in on_path(trace):
        behind = set().union(*(levels.get(i, set()) for i in operation.inputs)) or {0}
        levels[index], level = behind, max(behind)
        if (stage := FoundStage.of(operation)) is None:
            continue
        stage = replace(stage, bypassed=len(behind) > 1)
        if level and (merged := stages[level - 1].continued_by(stage)):
            stages[level - 1], levels[index] = merged, {level}
            continue
        levels[index] = {level + 1}
        if level == len(stages):
            stages.append(stage)
        elif stages[level].op != stage.op:
            stages[level] = replace(stage, bypassed=True)
        elif _is_another_part(stage, stages[level]):
            stages[level] = _widened(stages[level], stage)
    if stages and len(levels[max(levels)]) > 1:
        stages[-1] = replace(stages[-1], bypassed=True)
    numbered = dict(enumerate(stages, len(trace.operations)))  # above the numbers of the inputs
    sources = {number: {before} for before, number in pairwise([0, *numbered])}
    return Network(numbered, sources, {max(numbered, default=0)})


def _is_another_part(stage: FoundStage, beside: FoundStage) -> bool:
    """A map with other weights gives more outputs, and so does each window of a pooling loop."""
    if is_map(stage.operation):
        return stage.operation.parameters != beside.operation.parameters
    one_window = stage.op == "pooling" and stage.stride is None and len(stage.shape) == 1
    return one_window and stage.function == beside.function


def _widened(stage: FoundStage, beside: FoundStage) -> FoundStage:
    (width, *grid), (more, *_) = stage.shape or (1,), beside.shape or (1,)
    return replace(stage, shape=(width + more, *grid))
