"""Blame wrong numbers on a line such as `scores.masked_fill(...)`, whose result is thrown away."""

from __future__ import annotations

import ast
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from assignment.spec.records import Block, Location
from assignment.spec.result import CheckResult, Finding, TaskResult

# These never work in place. `add` is not here, because a set has one that does.
GIVES_A_NEW_TENSOR = re.compile(
    r"masked_fill|masked_scatter|index_(add|copy|fill)|tri[lu]|where|(log_)?softmax"
    r"|clamp(_min|_max)?|clip|sub|mul|div|addcmul|addcdiv|lerp|sqrt|pow|exp|sigmoid|tanh|gelu"
)
MAY_BE_CAUSED = (
    *("wrong values", "not finite", "buffer not updated", "wrong buffer"),
    *("sees later positions", "padding affects the output"),
)


def blame_unstored(result: TaskResult, code: list[Block]) -> TaskResult:
    def blamed(check: CheckResult) -> CheckResult:
        return check.replace(findings=tuple(map(moved, check.findings)))

    def moved(finding: Finding) -> Finding:
        if finding.mistake not in MAY_BE_CAUSED or not (call := next(_unstored(code), None)):
            return finding
        name, at = call
        hint = f"`{name}` returns a new tensor. If that is not the cause: {finding.hint}"
        noted = finding.with_note(f". The result of `{name}` on this line is not stored")
        return noted.replace(**dict(at), hint=hint)

    failed = {name: blamed(check) for name, check in result.checks.items() if check.findings}
    return result.replace(checks=result.checks | failed) if failed else result


def _unstored(code: list[Block]) -> Iterator[tuple[str, Location]]:
    for block in code:
        with suppress(SyntaxError, ValueError, RecursionError):  # it may hold a notebook's magics
            for node in ast.walk(ast.parse(textwrap.dedent(block.source))):
                if isinstance(node, ast.Expr) and (name := _pure_call(node.value)):
                    yield name, block.at.replace(line=block.at.line + node.lineno - 1)


def _pure_call(value: ast.expr) -> str | None:
    """The student's own methods, and calls with `out=` or an in-place step, may have an effect."""
    if not (isinstance(value, ast.Call) and isinstance(value.func, ast.Attribute)):
        return None
    name, has_effect = value.func.attr, re.search(r"\bout=|[a-z]_\(", ast.unparse(value))
    is_own = ast.unparse(value.func.value) == "self"
    return name if GIVES_A_NEW_TENSOR.fullmatch(name) and not (has_effect or is_own) else None
