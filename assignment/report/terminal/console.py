"""The console that every student command prints to."""

from __future__ import annotations

import io
import sys

from rich.console import Console


def make_console(stderr: bool = False) -> Console:
    """Text is never read as markup, and a character that the console lacks is spelled out."""
    stream = sys.stderr if stderr else sys.stdout
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="backslashreplace")
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)
