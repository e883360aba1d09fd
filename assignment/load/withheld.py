"""Say why a name has no value in an answer's program, although the submission sets it."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from assignment.load.program import PLACEHOLDER, Problem
from assignment.load.script import Script
from assignment.load.statements import Statement

UNDER_CONDITION = "only under a condition (an `if`) that is false here"

Reason = tuple[str, Problem]  # an entry of `ProgramModule.withheld`


def not_run(name: str, statement: Statement) -> Problem:
    message = (
        f"name {name!r} is not defined. It is set only at {statement.at}, "
        "and the checks do not run that line for this method"
    )
    return Problem(kind="missing", message=message, at=statement.at)


def defined_under_condition(name: str, root: Statement) -> Problem:
    return Problem(kind="missing", message=f"{name} is defined {UNDER_CONDITION}", at=root.at)


def reasons_for(script: Script, name: str, as_run: bool) -> Iterator[Reason]:
    """The ways in which a name may lack its value even if all its usual writes are kept."""
    writes, left_out = script.writes(name), script.overruled.get(name)
    held = getattr(writes[-1].statement.node, "value", None) if writes else None
    if left_out and isinstance(held, ast.Constant) and held.value is None:
        yield PLACEHOLDER, not_run(name, left_out[-1].statement)
    setters = [each.statement for each in script.writes(name, as_run)]
    if setters and all(map(_is_conditional, setters)):
        at = setters[-1].at
        message = f"name {name!r} is not defined. It is set at {at}, {UNDER_CONDITION}"
        yield name, Problem(kind="missing", message=message, at=at)


def skipped_parts(script: Script, name: str, words: set[str]) -> Iterator[Reason]:
    """Each attribute or key of `name` that is among `words`, and that skipped code sets."""
    for statement, binds, _ in script.overruled.get(name, ()):
        for target in () if binds else getattr(statement.node, "targets", ()):
            key = getattr(getattr(target, "slice", None), "value", None)
            if (word := getattr(target, "attr", key)) in words:
                yield f".{word}", not_run(str(word), statement)


def _is_conditional(statement: Statement) -> bool:
    return statement.parent is not None and isinstance(statement.parent.node, (ast.If, ast.Match))
