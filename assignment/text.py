"""Users' text, made safe to show."""

from __future__ import annotations

import re

# Control characters other than tab and newline, direction overrides, and lone surrogates.
UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that would steer a terminal, so that `ESC[2J` stays text."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
