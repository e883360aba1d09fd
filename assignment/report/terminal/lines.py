"""Labelled lines and aligned columns.

`rich.table` could lay out both, but it takes 0.2 ms a row. That is 1.1 s for a model of 5,000
operations, where all of its `lab summary` takes 3.8 s.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from assignment.text import printable

GAP = "  "  # between columns


@dataclass(frozen=True)
class Labelled:
    """Text that wraps under its own start, so that a narrow terminal stays readable."""

    label: Text
    text: Text

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        indent = self.label.cell_len
        room = max(1, options.max_width - indent)
        for number, line in enumerate(self.text.wrap(console, room, overflow="fold", tab_size=4)):
            line.rstrip()
            yield Text.assemble(" " * indent if number else self.label, line)


def plain(text: object, style: str = "") -> Text:
    """Anything that a student may have written, as inert text."""
    return Text(printable(str(text)), style)


def labelled(label: str, text: str | Text, style: str = "dim") -> Labelled:
    return Labelled(Text(label, style), plain(text) if isinstance(text, str) else text)


def column(cells: Sequence[str], right: bool) -> list[str]:
    """The cells as inert text on one line each, padded to the width of the widest."""
    cells = [" ".join(printable(cell).split()) for cell in cells]
    width = max(map(cell_len, cells))
    padded = [(cell, " " * (width - cell_len(cell))) for cell in cells]
    return [padding + cell if right else cell + padding for cell, padding in padded]


def table_width(columns: Sequence[list[str]]) -> int:
    return cell_len(GAP.join(cells[0] for cells in columns))


def table_lines(columns: Sequence[list[str]]) -> list[str]:
    return [GAP.join(row).rstrip() for row in zip(*columns, strict=True)]
