"""The few lines of a student's code around a finding, highlighted."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from textwrap import dedent
from typing import NamedTuple

from markupsafe import Markup
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from assignment.spec.records import Block, Location, block_holding
from assignment.text import printable, shortened

LINES_BEFORE = 4
LINES_AFTER = 2
LINES_TO_LOOK_BACK = 80
LONGEST_LINE = 240
DEFINITION = re.compile(r"\s*(def|class) ")


class ExcerptLine(NamedTuple):
    number: int
    html: Markup


def excerpt(code: Sequence[Block], at: Location | None) -> list[ExcerptLine]:
    """The lines around `at`, or none if that place is not in this code."""
    if at is None or (block := block_holding(code, at)) is None:
        return []
    return _around(block.source.split("\n"), at.line - block.at.line, block.at.line)


def listing(block: Block) -> list[ExcerptLine]:
    """All of a block's lines."""
    lines = [shortened(line.rstrip(), LONGEST_LINE) for line in block.source.rstrip().split("\n")]
    highlighted = _highlighted(printable("\n".join(lines)).expandtabs(4))
    return [ExcerptLine(block.at.line + at, Markup(highlighted[at])) for at in range(len(lines))]


def _around(lines: list[str], marked: int, first_number: int) -> list[ExcerptLine]:
    # Highlighting starts at the enclosing definition, so that it never starts inside a docstring.
    earliest = max(0, marked - LINES_TO_LOOK_BACK)
    above = range(marked, earliest - 1, -1)
    start = next((at for at in above if DEFINITION.match(lines[at])), earliest)
    end = min(len(lines), marked + 1 + (LINES_BEFORE if start == marked else LINES_AFTER))
    if start != marked:
        end = next((at for at in range(marked + 1, end) if not lines[at].strip()), end)
    while end > marked + 1 and not lines[end - 1].strip():
        end -= 1
    source = "\n".join(shortened(line.rstrip(), LONGEST_LINE) for line in lines[start:end])
    highlighted = _highlighted(dedent(printable(source).expandtabs(4)))
    shown = range(max(start, marked - LINES_BEFORE), end)
    return [ExcerptLine(first_number + at, Markup(highlighted[at - start])) for at in shown]


@lru_cache(maxsize=256)
def _highlighted(source: str) -> list[str]:
    return highlight(source + "\n", _LEXER, _FORMATTER).split("\n")


_LEXER = PythonLexer(stripnl=False)
_FORMATTER = HtmlFormatter(nowrap=True, classprefix="py-")
