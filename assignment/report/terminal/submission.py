"""What `lab submit` says about the zip."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from rich.console import Group, RenderableType
from rich.text import Text

from assignment.report.terminal.lines import labelled, plain
from assignment.spec.result import Result

MOST_LISTED = 12


def receipt(out: Path, entries: Sequence[str], result: Result) -> RenderableType:
    listed = list(entries[:MOST_LISTED])
    if more := len(entries) - len(listed):
        listed.append(f"and {more} more")
    if unfinished := [name for name, task in result.tasks.items() if not task.passed]:
        advice = plain(
            f"It is packed although not every check passed ({', '.join(unfinished)}). You can "
            "upload it as it is, or mend those tasks and run `lab submit` again.",
            "yellow",
        )
    else:
        advice = plain("Nothing has been sent: upload this file to hand it in.", "green")
    return Group(
        Text(),
        labelled("wrote  ", plain(out, "bold"), "green"),
        *(labelled("  ", name) for name in listed),
        labelled("", advice),
    )
