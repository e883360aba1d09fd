from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from assignment.commands._options import LabName, WorkPath


def command(
    path: WorkPath = Path(),
    lab: LabName = None,
    out: Annotated[
        Path | None, typer.Option(help="The zip to write [default: LAB-submission.zip]")
    ] = None,
    include: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Also pack this; may be repeated")
    ] = None,
) -> None:
    """Pack your work into a zip to hand in. The zip is made even if a check fails."""
    from assignment.run.runner import Runner

    with Runner() as runner:
        from assignment.report.terminal.console import make_console
        from assignment.report.terminal.report import Report
        from assignment.report.terminal.submission import receipt
        from assignment.workspace.checking import Checker
        from assignment.workspace.submitting import gaps_in, pack, zip_path

        checker = Checker(path, lab)
        out = out or zip_path(path, checker.lab)
        entries = pack(path, checker.lab, out, include or (), checker.local.support)
        result = checker.run(runner)
    Report(result).show()
    gaps = gaps_in(out, path, checker.lab)
    make_console().print(receipt(out, entries, result, gaps.unanswered, gaps.pictures))
