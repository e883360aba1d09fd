"""What the `lab` and `autograder` commands share."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys

import typer

from assignment.errors import UserError
from assignment.text import printable


def run_commands(package_name: str) -> None:
    """Run the program whose subcommands are the `command` functions of a package's modules."""
    package = importlib.import_module(package_name)
    app = typer.Typer(
        help=package.__doc__,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(lambda: None)
    for found in pkgutil.iter_modules(package.__path__):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{package_name}.{found.name}")
            app.command(found.name.replace("_", "-"))(module.command)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name may not fit the console's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
