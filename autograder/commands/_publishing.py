"""The arguments that `stubs`, `verify` and `release` share."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

LabArgument = Annotated[str, typer.Argument(help="A built-in lab's name, or a lab's folder.")]
MeasureData = Annotated[
    Path | None,
    typer.Option(help="The data of the lab's accuracy tasks, to train the solution on."),
]
