"""Whether a run trained the code that was handed in.

A run from a file hashes whole statements. A run from a notebook sees only live objects, so it
hashes the class's heading, each function, and the constants that they read. Both are tried.
"""

from __future__ import annotations

import ast
import textwrap
from collections.abc import Iterator

from assignment.load.code_hash import hash_of
from assignment.spec.result import TaskResult
from autograder.spec.written_work import CodeMatch

IMPORTS = (ast.Import, ast.ImportFrom)


class HandedInCode:
    def __init__(self, name: str, task: TaskResult | None) -> None:
        sources = [block.source for block in task.code] if task else []
        self._hashes: set[str] = set()
        self._is_plain = False  # so simple that the hash of a notebook's run is known for certain
        try:
            self._hashes.add(hash_of(sources))
            self._add_live_hash(name, [textwrap.dedent(source) for source in sources])
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            self._is_plain = False

    def compared_with(self, code_hash: str) -> CodeMatch:
        if code_hash == "unknown":
            return "unknown"
        if code_hash in self._hashes:
            return "same"
        return "different" if self._is_plain else "unknown"

    def _add_live_hash(self, name: str, sources: list[str]) -> None:
        statements = [(node, source) for source in sources for node in ast.parse(source).body]
        own = [(node, source) for node, source in statements if not isinstance(node, IMPORTS)]
        nodes = [node for node, _ in own]
        functions = [function for node in nodes for function in _functions(node)]
        headings = [
            _heading(node, source)
            for node, source in own
            if isinstance(node, ast.ClassDef) and node.name == name
        ]
        values = {
            ast.unparse(node.targets[0]): ast.literal_eval(node.value)
            for node in nodes
            if isinstance(node, ast.Assign)
        }
        constants = [
            f"{it} = {values[it]!r}" for each in functions for it in _names(each) if it in values
        ]
        self._hashes.add(hash_of([*headings, *map(ast.unparse, functions)], constants))
        is_alone = len(nodes) - len(values) == len(headings) == 1
        # With several constants, the order in which the functions read them is a guess.
        # So is whether a notebook counts a renamed import, or a list that starts empty.
        aliases = (
            it for node, _ in statements if isinstance(node, ast.ImportFrom) for it in node.names
        )
        is_guess = any(it.asname for it in aliases) or any(it in ([], {}) for it in values.values())
        self._is_plain = is_alone and len(values) <= 1 and not is_guess


def _functions(node: ast.stmt) -> list[ast.FunctionDef]:
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return [each for each in members if isinstance(each, ast.FunctionDef)]


def _heading(node: ast.ClassDef, source: str) -> str:
    """The lines from `class` to the first method."""
    starts = (it.lineno - len(it.decorator_list) for it in _functions(node))
    return "\n".join(source.split("\n")[node.lineno - 1 : min(starts, default=1) - 1])


def _names(function: ast.FunctionDef) -> Iterator[str]:
    """Those that its body reads, in the order in which they are written."""
    found = [it for part in function.body for it in ast.walk(part) if isinstance(it, ast.Name)]
    found.sort(key=lambda name: (name.lineno, name.col_offset))
    return iter(dict.fromkeys(name.id for name in found))
