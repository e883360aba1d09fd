"""A file as a flat list of the smallest parts that can run without the rest."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum

from assignment.load.broken import meant_to_define, meant_to_set
from assignment.load.chunks import Chunk
from assignment.load.usage import DEFINITIONS, IMPORTS, Usage, bound_by, usage_of
from assignment.spec.records import Location

LOOPS = (ast.For, ast.While)
COMPOUND = (ast.If, ast.Try, ast.With, ast.Match, *LOOPS)
SETTERS = (ast.Assign, ast.AnnAssign, ast.For, ast.With)


class Role(IntEnum):
    """What a statement is there for. The higher its role, the less welcome it is in a check."""

    CONSTANT = 0  # a definition, an import, or a statement that calls nothing
    SETUP = 1
    EXPERIMENT = 2  # it uses an answer, or is under the main guard
    TRAINING = 3


@dataclass(eq=False, slots=True)
class Statement:
    """A simple statement, a definition, one name of an import, or the header of a block."""

    index: int
    chunk: Chunk
    node: ast.stmt | None  # None if the chunk does not parse
    usage: Usage
    parent: Statement | None = None  # the header that decides whether it runs
    inside: list[Statement] = field(default_factory=list)  # a header's body, at every depth
    alias: ast.alias | None = None
    declares: bool = False  # it is a definition or an import
    in_main: bool = False
    certain: bool = False  # it always replaces what its names meant before
    role: Role = Role.CONSTANT

    @property
    def is_header(self) -> bool:
        return isinstance(self.node, COMPOUND)

    @property
    def imports_unrenamed(self) -> bool:
        return self.alias is not None and self.alias.asname in (None, self.alias.name)

    @property
    def at(self) -> Location:
        cell = self.chunk.cell
        if self.node is None:
            return cell.at(self.chunk.start)
        return cell.at(self.chunk.position(self.node)[0] - cell.first)

    def loops(self) -> Iterator[Statement]:
        """The loops that hold it, innermost first, and itself if it is a `while`."""
        header = self if isinstance(self.node, ast.While) else self.parent
        while header:
            if isinstance(header.node, LOOPS):
                yield header
            header = header.parent


def statements_of(chunks: Iterable[Chunk]) -> list[Statement]:
    flattener = _Flattener()
    for chunk in chunks:
        flattener.add(chunk)
    return flattener.statements


class _Flattener:
    def __init__(self) -> None:
        self.statements: list[Statement] = []

    def add(self, chunk: Chunk) -> None:
        self.chunk = chunk
        if chunk.problem:
            self._add_broken()
        self._add_body(chunk.statements, None, in_main=False)

    def _add_broken(self) -> None:
        last = self.statements[-1] if self.statements else None
        above = last.node if last and last.chunk.cell is self.chunk.cell else None
        defined = meant_to_define(self.chunk.python, above)
        if names := defined or meant_to_set(self.chunk.python):
            broken = self._append(None, Usage(binds=names))
            broken.declares, broken.certain = bool(defined), True

    def _append(self, node: ast.stmt | None, usage: Usage) -> Statement:
        self.statements.append(Statement(len(self.statements), self.chunk, node, usage))
        return self.statements[-1]

    def _add_body(self, body: Sequence[ast.stmt], parent: Statement | None, in_main: bool) -> None:
        for node in body:
            if isinstance(node, ast.If) and _is_main_guard(node.test):
                self._add_body(node.body, parent, in_main=True)
                self._add_body(node.orelse, parent, in_main)
            elif isinstance(node, ast.If) and isinstance(node.test, ast.Constant):
                self._add_body(node.body if node.test.value else node.orelse, parent, in_main)
            else:
                for alias in node.names if isinstance(node, IMPORTS) else [None]:
                    self._add(node, alias, parent, in_main)

    def _add(
        self, node: ast.stmt, alias: ast.alias | None, parent: Statement | None, in_main: bool
    ) -> None:
        usage = Usage(binds={bound_by(alias)}) if alias else usage_of(_own_parts(node), self.chunk)
        statement = self._append(node, usage)
        statement.parent, statement.alias, statement.in_main = parent, alias, in_main
        statement.declares = isinstance(node, DEFINITIONS + IMPORTS)
        if alias:  # `import a.b` adds to `import a.c`, and `import *` may not bring a given name
            replaces = bool(alias.asname) or alias.name.isidentifier()
        else:
            replaces = isinstance(node, (*SETTERS, *DEFINITIONS))
        statement.certain = replaces and _always_runs(parent)
        if isinstance(node, COMPOUND):
            body, *others = clauses_of(node)
            self._add_body(body, statement, in_main)
            statement.inside = self.statements[statement.index + 1 :]
            for clause in others:
                self._add_body(clause, statement, in_main)
        if isinstance(node, (ast.Try, *LOOPS)):
            # A definition or an import stands on its own, whatever the rest of the block does.
            for inner in statement.inside:
                builds_on_itself = inner.usage.binds & inner.usage.reads
                if inner.parent is statement and inner.declares and not builds_on_itself:
                    inner.parent = parent


def clauses_of(node: ast.stmt) -> list[list[ast.stmt]]:
    if isinstance(node, ast.Match):
        return [case.body for case in node.cases]
    handlers = [handler.body for handler in getattr(node, "handlers", ())]
    body, orelse, final = (getattr(node, name, []) for name in ("body", "orelse", "finalbody"))
    return [body, *handlers, orelse, final]


def _own_parts(node: ast.stmt) -> Sequence[ast.AST | None]:
    """A block's header, or the whole of any other statement."""
    match node:
        case ast.If() | ast.While():
            return [node.test]
        case ast.For():
            return [node.target, node.iter]
        case ast.With():
            return node.items
        case ast.Match():
            return [node.subject, *(part for it in node.cases for part in (it.pattern, it.guard))]
        case ast.Try():
            return [handler.type for handler in node.handlers]
    return [node]


def _always_runs(header: Statement | None) -> bool:
    if header is None:
        return True
    is_plain = (
        isinstance(header.node, ast.With) and not {"suppress", ".suppress"} & header.usage.calls
    )
    return is_plain and _always_runs(header.parent)


def _is_main_guard(test: ast.expr) -> bool:
    if not (isinstance(test, ast.Compare) and isinstance(test.ops[0], (ast.Eq, ast.In))):
        return False
    texts = (node.value for node in ast.walk(test) if isinstance(node, ast.Constant))
    names = {node.id for node in ast.walk(test) if isinstance(node, ast.Name)}
    return names == {"__name__"} and "__main__" in texts
