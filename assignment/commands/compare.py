from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer


def command(
    wanted: Annotated[
        list[str] | None,
        typer.Argument(metavar="[RUN]...", help="Numbers, task names or paths [default: all]"),
    ] = None,
    runs: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where runs are kept [default: runs]")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The page [default: runs/compare.html]")
    ] = None,
) -> None:
    """Put runs side by side: a table, overlaid curves and one page."""
    from assignment.workspace.training.api import compare

    compare(wanted or (), runs=runs, out=out)
