"""A file as a flat list of the smallest parts that can run without the rest."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from assignment.load.broken import meant_to_define, meant_to_set
from assignment.load.chunks import Chunk
from assignment.load.usage import FUNCTIONS, Usage, bound_by, usage_of
from assignment.spec.records import Location

DEFINITIONS = (*FUNCTIONS, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)

Kind = Literal["definition", "import", "header", "loop", "plain"]


@dataclass(eq=False, slots=True)
class Step:
    index: int
    kind: Kind
    chunk: Chunk
    node: ast.stmt | None  # None if the chunk does not parse
    usage: Usage
    parent: Step | None = None  # the `if`, `try`, `with` or loop that decides whether it runs
    certain: bool = True  # it replaces what its names meant before
    in_main: bool = False
    alias: ast.alias | None = None  # each name of an import is a step
    tried: list[Step] = field(default_factory=list)  # the body of a `try`
    heavy: bool = False  # trains, downloads or waits: never runs
    scratch: bool = False  # tries the models out: runs only for a name that nothing else sets

    @property
    def at(self) -> Location:
        cell = self.chunk.cell
        if self.node is None:
            return cell.at(self.chunk.start)
        return cell.at(self.chunk.position(self.node)[0] - cell.first)


def steps_of(chunks: Iterable[Chunk]) -> list[Step]:
    flattener = _Flattener()
    for chunk in chunks:
        flattener.add(chunk)
    return flattener.steps


class _Flattener:
    def __init__(self) -> None:
        self.steps: list[Step] = []

    def add(self, chunk: Chunk) -> None:
        self.chunk = chunk
        if chunk.problem:
            self._broken(chunk)
        self._body(chunk.statements, None, certain=True, in_main=False)

    def _step(self, kind: Kind, node: ast.stmt | None, usage: Usage) -> Step:
        self.steps.append(Step(len(self.steps), kind, self.chunk, node, usage))
        return self.steps[-1]

    def _body(
        self, body: Sequence[ast.stmt], parent: Step | None, certain: bool, in_main: bool
    ) -> None:
        for node in body:
            if isinstance(node, ast.If) and _is_main_guard(node.test):
                self._body(node.body, parent, certain, in_main=True)
                self._body(node.orelse, parent, certain, in_main)
            elif isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
                self._body(node.body if node.test.value else node.orelse, parent, certain, in_main)
            else:
                steps = self._parts(node)
                for step in steps:
                    step.parent, step.in_main = parent, in_main
                    step.certain &= certain
                self._children(node, steps[0], certain, in_main)

    def _parts(self, node: ast.stmt) -> list[Step]:
        if isinstance(node, IMPORTS):
            return [self._import(node, alias) for alias in node.names]
        if isinstance(node, ast.If):
            return [self._step("header", node, usage_of([node.test]))]
        if isinstance(node, ast.With):
            return [self._step("header", node, usage_of(node.items))]
        if isinstance(node, ast.Try):
            return [self._step("header", node, usage_of(each.type for each in node.handlers))]
        if isinstance(node, DEFINITIONS):
            return [self._step("definition", node, usage_of([node]))]
        loops = isinstance(node, (ast.For, ast.While))
        step = self._step("loop" if loops else "plain", node, usage_of([node]))
        step.certain = isinstance(node, (ast.Assign, ast.AnnAssign))
        return [step]

    def _import(self, node: ast.Import | ast.ImportFrom, alias: ast.alias) -> Step:
        step = self._step("import", node, Usage(binds={bound_by(alias)}))
        step.alias = alias
        # `import a.b` adds to `import a.c`, and `import *` may not bring a given name.
        step.certain = bool(alias.asname) or alias.name.isidentifier()
        return step

    def _children(self, node: ast.stmt, step: Step, certain: bool, in_main: bool) -> None:
        if isinstance(node, ast.If):
            self._body(node.body + node.orelse, step, False, in_main)
        elif isinstance(node, ast.With):
            self._body(node.body, step, certain, in_main)
        elif isinstance(node, ast.Try):
            self._body(node.body, step, False, in_main)
            step.tried = self.steps[step.index + 1 :]
            # These stand on their own; an assignment may mean "the lines above worked".
            for inner in step.tried:
                if inner.parent is step and inner.kind in ("definition", "import"):
                    inner.parent = step.parent
            for clause in [*(each.body for each in node.handlers), node.orelse, node.finalbody]:
                self._body(clause, step, False, in_main)
        elif isinstance(node, (ast.For, ast.While)):
            # A loop runs whole or not at all, but its definitions outlive one that trains.
            lasting = [each for each in node.body if isinstance(each, DEFINITIONS + IMPORTS)]
            self._body(lasting, step, False, in_main)

    def _broken(self, chunk: Chunk) -> None:
        last = self.steps[-1] if self.steps else None
        above = last.node if last and last.chunk.cell is chunk.cell else None
        if names := meant_to_define(chunk.python, above):
            self._step("definition", None, Usage(binds=names))
        elif names := meant_to_set(chunk.python):
            self._step("plain", None, Usage(binds=names))


def _is_main_guard(test: ast.expr) -> bool:
    if not (isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Eq, ast.In))):
        return False
    usage = usage_of([test])
    return usage.reads == {"__name__"} and "__main__" in usage.words
