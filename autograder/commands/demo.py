"""`autograder demo`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="[DIR]", help="A new folder, or an earlier demo's.")
    ] = Path("demo"),
) -> None:
    """Grade a small invented class, to see what the grader does."""
    from autograder.demo.tour import tour

    summary, text = tour(folder)
    typer.echo(text)
    raise typer.Exit(int(bool(summary.errors)))
