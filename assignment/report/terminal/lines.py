"""Lines that wrap under their own start, so that a narrow terminal stays readable."""

from __future__ import annotations

from dataclasses import dataclass

from rich.console import Console, ConsoleOptions, RenderResult
from rich.text import Text

from assignment.text import printable


@dataclass(frozen=True)
class Labelled:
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
