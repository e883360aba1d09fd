"""Recognise pieces of a secret file in another text, however they are spaced or wrapped."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

# Quotes are not tokens, so that a rubric is still known when it is printed as JSON.
TOKEN = re.compile(r"""\w+|[^\w\s"'`]""")
COMMENT = re.compile(r"(^|\s)#.*")


def spaced(text: str) -> str:
    """The text's tokens with a space on each side, so that `in` matches whole tokens only."""
    return f" {' '.join(TOKEN.findall(text))} "


def size(passage: str) -> int:
    return passage.count(" ") - 1


def code_lines(lines: Sequence[str]) -> list[str]:
    """Without comments and blank lines."""
    return [code for line in lines if (code := COMMENT.sub("", line).strip())]


def runs(lines: Sequence[str], tokens: int) -> Iterator[str]:
    """From each line on, the fewest whole lines that hold so many tokens."""
    for start in range(len(lines)):
        for end in range(start + 1, len(lines) + 1):
            run = "\n".join(lines[start:end])
            if size(spaced(run)) >= tokens:
                yield run
                break
