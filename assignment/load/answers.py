"""Find a submission's answers by what its files define. No student code runs here."""

from __future__ import annotations

import difflib
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from assignment.load.archives import Unreadable
from assignment.load.cells import CODE_FILE
from assignment.load.choosing import candidates
from assignment.load.packing import data_files, program_of
from assignment.load.program import Problem, Program
from assignment.load.script import Script
from assignment.load.submission import SubmissionCode
from assignment.text import listed, shortened

LISTED = 5  # names in one message
DEFINED = re.compile(r"^([ \t]*)(?:class|def)[ \t]+(\w{1,100})", re.MULTILINE)


@dataclass(frozen=True)
class Answers:
    programs: dict[str, Program]
    notes: tuple[str, ...]  # for the student: which file counted, and which could not be read
    ambiguous: bool  # two files hold different answers to one task
    unreadable: tuple[str, ...]  # the notes about files that could not be read
    root: Path
    files: tuple[str, ...]  # what the answers need, from `root`


def find_answers(path: Path, names: Sequence[str]) -> Answers:
    """Read a script, a notebook, a folder or a zip. `names` are all the tasks of the lab."""
    code = SubmissionCode(path, names)
    scripts = code.answer_scripts()
    programs: dict[str, Program] = {}
    rivals: dict[tuple[str, ...], list[str]] = defaultdict(list)
    needed: set[str] = set()
    for name in names:
        try:
            if cuts := candidates(code, scripts, name):
                programs[name] = program_of(cuts[0])
                needed.update(script.file for script in [*cuts[0].statements, *cuts[0].withheld])
                needed.update(data_files(cuts[0]).values())
        except Unreadable as error:
            code.listing.unreadable["the submission"] = str(error)
            cuts = []
        if not cuts:
            programs[name] = Program(name=name, problem=_absence(code, scripts, name))
        elif len(cuts) > 1:
            rivals[tuple(cut.script.key for cut in cuts)].append(name)
    unreadable = _unreadable(code)
    choices = [
        f"{_some(tasks)}: {counted} counted, and a different answer in {_some(others)} did not."
        for (counted, *others), tasks in rivals.items()
    ]
    return Answers(
        programs,
        notes=(*choices, *unreadable),
        ambiguous=bool(rivals),
        unreadable=unreadable,
        root=code.listing.root,
        files=tuple(sorted({code.listing.files[name].on_disk for name in needed})),
    )


def _some(names: Iterable[str]) -> str:
    return listed([shortened(name, 200) for name in names], LISTED)


def _unreadable(code: SubmissionCode) -> tuple[str, ...]:
    files = sorted(code.listing.unreadable.items())
    notes = [f"{shortened(name, 200)} {reason}." for name, reason in files[:LISTED]]
    if len(files) > LISTED:
        notes.append(f"{len(files) - LISTED} more files could not be read.")
    return tuple(notes)


def _absence(code: SubmissionCode, scripts: list[Script], name: str) -> Problem:
    """Why no file gives `name`, as closely as can be told."""
    code_files = [file for file in code.handed_in if CODE_FILE.search(file)]
    if code.listing.unreadable:
        return Problem(
            kind="unreadable",
            message=f"{name} was not found, and {_unreadable(code)[0].removesuffix('.')}",
            hint="Save or export your work again, and check that the new file opens.",
        )
    for script in scripts:
        for statement in script.binders.get(name, ()):
            if statement.alias and statement not in script.targets:
                return Problem(
                    kind="missing",
                    message=f"{name} is imported from a file that was not handed in",
                    hint=f"Hand in the file that defines `{name}`.",
                    at=statement.at,
                )
    if not code_files:
        found = f"only {_some(code.handed_in)}" if code.handed_in else "no files"
        return Problem(
            kind="missing",
            message=f"there is no script or notebook: the submission holds {found}",
            hint="Hand in a .py or .ipynb file, or a .zip that holds one.",
        )
    message = f"{name} is not defined in {_some(code_files)}"
    return Problem(kind="missing", message=message, hint=_near_miss(code, code_files, name))


def _near_miss(code: SubmissionCode, files: list[str], name: str) -> str:
    defined = {found for file in files[:LISTED] for _, found in DEFINED.findall(code.text(file))}
    if name in defined:
        return f"`{name}` is inside a function, a class or a string. Move it to the top level."
    others = {found.lower(): found for found in sorted(defined - code.tasks)[:1000]}
    if close := difflib.get_close_matches(name.lower(), others, n=1, cutoff=0.8):
        return f"There is a `{others[close[0]]}`. The name must be exactly `{name}`."
    return f"Define `{name}` under exactly that name, and save the file."
