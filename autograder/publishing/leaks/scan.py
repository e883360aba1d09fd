"""What must not reach students: solution, rubric, hidden checks, grader code and results."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import autograder
from assignment.errors import UserError
from assignment.kinds.expected import FILE_NAME as EXPECTED
from assignment.kinds.lab import HIDDEN_CHECKS
from assignment.text import shortened
from autograder.publishing.leaks.accuracy import accuracy_figures, stated_figures
from autograder.publishing.leaks.passages import (
    Passages,
    hidden_check_passages,
    rubric_passages,
    solution_passages,
    spaced,
)
from autograder.publishing.leaks.texts import texts
from autograder.publishing.packages import package_files
from autograder.spec.staff_lab import StaffLab

ENGINE = re.compile(r"(^|/)assignment/(?!labs/)|\.dist-info/")
STAFF_PACKAGE = re.compile(r"\.(zip|whl|tar|gz|tgz)/(.*/)?(autograder|solutions)/|^autograder/")
STAFF_IMPORT = re.compile(r"(?m)^\s*(from|import) +(autograder|solutions)\b(?= import|\.|\s*$)")
RUBRIC_FILE = re.compile(r"(^|/)rubric\.(ya?ml|json)$")
HIDDEN_CHECKS_FILE = re.compile(rf"(^|/){re.escape(HIDDEN_CHECKS)}$")
COPIED_LINES = 6
SHOWN = 20


def refuse_leaks(staff: StaffLab, files: Mapping[str, bytes]) -> None:
    leaks = find_leaks(staff, files)
    if leaks:
        more = [f"and {len(leaks) - SHOWN} more"] if len(leaks) > SHOWN else []
        listing = "".join(f"\n  {line}" for line in leaks[:SHOWN] + more)
        raise UserError(
            f"students would receive what they must not see:{listing}\n"
            f"If they may see a passage, list it under `allowed_passages` in {staff.rubric_path}"
        )


def find_leaks(staff: StaffLab, files: Mapping[str, bytes]) -> list[str]:
    """One line for each place and kind of leak."""
    solution = {in_engine: solution_passages(staff, in_engine) for in_engine in (True, False)}
    hidden = {in_engine: hidden_check_passages(staff, in_engine) for in_engine in (True, False)}
    rubric = rubric_passages(staff)
    stated = stated_figures(staff.lab)
    leaks = []
    for place, whole in texts(files):
        text = _without(staff.rubric.allowed_passages, whole)
        in_engine = bool(ENGINE.search(place))
        # `expected.json` is one line of numbers, beside names such as that of a task `accuracy`.
        prose = not (in_engine or place.endswith(EXPECTED)) or place.endswith((".md", ".txt"))
        tokens = spaced(text)
        found = {
            "a solution line": (line for key, line in solution[in_engine].items() if key in tokens),
            "the rubric": _file_in(place, tokens, RUBRIC_FILE, rubric),
            "a hidden check": _file_in(place, tokens, HIDDEN_CHECKS_FILE, hidden[in_engine]),
            "the grader's code": _grader_code_in(place, text),
            "an accuracy figure": accuracy_figures(text, stated, prose=prose),
        }
        for kind, examples in found.items():
            if (example := next(examples, None)) is not None:
                leaks.append(f"{place} holds {kind}: {shortened(' '.join(example.split()), 200)}")
    return leaks


def _without(passages: Sequence[str], text: str) -> str:
    """Take out each passage, however it is wrapped. Allowing `63%` does not allow `98.63%`."""
    for passage in passages:
        words = r"\s+".join(map(re.escape, passage.split()))
        text = re.sub(rf"(?<!\w)(?<!\d[.,]){words}(?!\w)", " ", text)
    return text


def _file_in(place: str, tokens: str, name: re.Pattern[str], passages: Passages) -> Iterator[str]:
    if name.search(place):
        yield "the file itself"
    yield from (passage for key, passage in passages.items() if key in tokens)


def _grader_code_in(place: str, text: str) -> Iterator[str]:
    if STAFF_PACKAGE.search(place):
        yield "a file of the staff's packages"
    yield from (each[0] for each in STAFF_IMPORT.finditer(text))
    yield from (window for window in _windows(text) if window in _grader_windows())


@cache
def _grader_windows() -> frozenset[str]:
    sources = [
        code for name, code in package_files(autograder.__file__).items() if name.endswith(".py")
    ]
    return frozenset(window for source in sources for window in _windows(source.decode()))


def _windows(text: str) -> Iterator[str]:
    """Runs of lines too long to be the same by chance."""
    lines = [line.strip() for line in text.split("\n")]
    lines = [line for line in lines if len(line) > 12 and not line.startswith(("from ", "import "))]
    for start in range(len(lines) - COPIED_LINES + 1):
        yield "\n".join(lines[start : start + COPIED_LINES])
