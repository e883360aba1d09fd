"""Find the student's line in the stack that a child wrote down as it ended."""

from __future__ import annotations

import re
from collections.abc import Iterator

from assignment.load.execute import location_of
from assignment.load.program import Program
from assignment.spec.records import Location

FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in ', re.MULTILINE)
LOOP = re.compile(r"\s*(while|for)\b")
SCOPE = re.compile(r"\s*(def|class)\b")


def student_frames(dump: str) -> list[Location]:
    """The student's lines in `faulthandler`'s dump of the main thread, innermost first."""
    stacks = [FRAME.findall(stack) for stack in dump.split("(most recent call first)")]
    main_thread: list[tuple[str, str]] = next(filter(None, reversed(stacks)), [])
    found = (location_of(name, int(line)) for name, line in main_thread)
    return [at for at in found if at]


def endless_loop(frames: list[Location], program: Program) -> Location | None:
    """The head of the outermost `while` loop that was running, or else of the outermost `for`.

    Where in a loop the clock stops is chance, and the same work must get the same result.
    """
    loops = [loop for at in frames for loop in _loops_around(at, program)]
    for wanted in ("while", "for"):
        for keyword, at in reversed(loops):
            if keyword == wanted:
                return at
    return next(iter(frames), None)


def _loops_around(at: Location, program: Program) -> Iterator[tuple[str, Location]]:
    """The keyword and place of each loop around a line, innermost first, read from indentation."""
    for block in program.code():
        lines = block.source.split("\n")
        index = at.line - block.at.line
        if (block.at.file, block.at.cell) != (at.file, at.cell) or not 0 <= index < len(lines):
            continue
        outer = len(lines[index]) + 1
        for number in range(index, -1, -1):
            text = lines[number].lstrip()
            indent = len(lines[number]) - len(text)
            if text and not text.startswith("#") and indent < outer:
                outer = indent
                if SCOPE.match(text):
                    return
                if loop := LOOP.match(text):
                    yield loop[1], Location(file=at.file, cell=at.cell, line=block.at.line + number)
