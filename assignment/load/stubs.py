"""Definitions that are still as they were handed out."""

from __future__ import annotations

import ast

from assignment.load.usage import FUNCTIONS, root_of


def is_stub(node: ast.stmt | None) -> bool:
    """Whether nothing in it is finished, but perhaps a constructor, which staff may have given."""
    functions = _functions(node)
    others = [function for function in functions if function.name != "__init__"]
    return bool(functions) and all(map(_gives_up, others or functions))


def is_unfinished(node: ast.stmt | None) -> bool:
    return any(map(_gives_up, _functions(node)))


def _functions(node: ast.stmt | None) -> list[ast.FunctionDef | ast.AsyncFunctionDef]:
    members = node.body if isinstance(node, ast.ClassDef) else [node]
    return [member for member in members if isinstance(member, FUNCTIONS)]


def _gives_up(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Whether it is sure to reach `raise NotImplementedError`."""
    waiting = function.body[::-1]
    passed: list[ast.stmt] = []
    while waiting:
        statement = waiting.pop()
        if isinstance(statement, (ast.For, ast.With)):
            waiting += statement.body[::-1]
        elif isinstance(statement, ast.Raise) and statement.exc:
            raised = root_of(getattr(statement.exc, "func", statement.exc))
            returns = (isinstance(each, ast.Return) for part in passed for each in ast.walk(part))
            return raised == "NotImplementedError" and not any(returns)
        else:
            passed.append(statement)
    return False
