"""Code that is right for the student's Python, and too new for the one that checks it."""

from __future__ import annotations

import re
import sys

LONGEST_LINE = 300  # the patterns below are slow on much longer ones
TOO_NEW = "this may need a newer Python"
# From Python 3.12 on, the braces of an f-string may hold the string's own quotation marks.
F_STRING = re.compile(
    r"""\b(r?fr?)(["'])((?:(?!\2)[^{}\\]|\\.|\{\{|\}\}|\{(?!\{)(?:[^{}]|\{[^{}]*\})*\})+)\2""",
    re.IGNORECASE,
)
# Python 3.15 can put an import off until its first use.
LAZY_IMPORT = re.compile(r"^([ \t]*)lazy[ \t]+(?=import |from )")
# What else each version added, as an older one's error or the refused line shows it.
ADDED_IN = {
    (3, 11): r"except\s*\*|[]\w)}]\[([^][]*,)?\s*\*",
    (3, 12): r"""^\s*((class|def) \w+\[|type \w+.*=)|\b[fF]["'].*\{$|include a backslash""",
    (3, 14): r"""except [\w.]+,[\w., ]+:|[=(,]\s*t["'][^"']*\{""",
    (3, 15): r"unpacking cannot be used in (dict )?comprehension",
}


def for_older_python(code: str) -> str:
    """The same lines, without `lazy`, and with triple quotes on f-strings that hold their own."""

    def tripled(found: re.Match[str]) -> str:
        prefix, quote, inside = found.groups()
        return f"{prefix}{quote * 3}{inside}{quote * 3}" if quote in inside else found[0]

    lines = (LAZY_IMPORT.sub(r"\1", line) for line in code.split("\n"))
    return "\n".join(it if len(it) > LONGEST_LINE else F_STRING.sub(tripled, it) for it in lines)


def version_note(line: str, error: str) -> str:
    """What to add to the syntax error of this line, if a later Python might accept it."""
    major, minor = ours = sys.version_info[:2]
    newer = (pattern for version, pattern in ADDED_IN.items() if version > ours)
    is_new = any(re.search(it, text[:LONGEST_LINE]) for it in newer for text in (line, error))
    return f" ({TOO_NEW} than {major}.{minor})" if is_new else ""
