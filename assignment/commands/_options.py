"""Arguments and options that several commands take."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from assignment.errors import UserError

WorkPath = Annotated[Path, typer.Argument(help="Your script, notebook, folder or zip")]
LabName = Annotated[
    str | None, typer.Option("--lab", help="The lab's name or folder; usually found by itself")
]


def parse_arguments(pairs: Sequence[str], hidden_dim: object = None) -> dict[str, str]:
    """Split each `NAME=VALUE` that was given with `--arg`, and add `--hidden-dim`."""
    arguments = {} if hidden_dim is None else {"hidden_dim": str(hidden_dim)}
    for pair in pairs:
        name, _, value = (part.strip() for part in pair.partition("="))
        name = name.replace("-", "_")
        if not name.isidentifier() or not value:
            raise UserError(f"--arg takes NAME=VALUE, such as hidden_dim=20, not {pair!r}")
        if name in arguments:
            raise UserError(f"the argument {name} is given twice; give it once")
        arguments[name] = value
    return arguments
