"""What the `lab` and `autograder` commands share."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from collections import Counter
from typing import Any

import typer
from typer.core import TyperCommand

from assignment.errors import UserError
from assignment.text import printable


class StrictCommand(TyperCommand):
    """Refuses an option that is given twice, where typer would keep the last value in silence."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, count in Counter(given).items():
            is_plain_flag = getattr(option, "is_flag", False) and not option.secondary_opts
            if count > 1 and not option.multiple and not is_plain_flag:
                raise UserError(f"{option.opts[0]} is given {count} times; give it once")
        return super().parse_args(ctx, args)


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
            app.command(found.name.replace("_", "-"), cls=StrictCommand)(module.command)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a name may not fit the console's encoding
            stream.reconfigure(errors="backslashreplace")
    try:
        app()
    except (UserError, OSError) as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(2)
