"""Arguments and options that several commands take."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

WorkPath = Annotated[Path, typer.Argument(help="Your script, notebook, folder or zip")]
LabName = Annotated[
    str | None, typer.Option("--lab", help="The lab's name or folder; usually found by itself")
]
