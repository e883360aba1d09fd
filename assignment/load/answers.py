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
from assignment.load.work import Work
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
    work = Work(path, names)
    scripts = work.answer_scripts()
    programs: dict[str, Program] = {}
    rivals: dict[tuple[str, ...], list[str]] = defaultdict(list)
    needed: set[str] = set()
    for name in names:
        try:
            if cuts := candidates(work, scripts, name):
                programs[name] = program_of(cuts[0])
                needed.update(script.file for script in [*cuts[0].steps, *cuts[0].withheld])
                needed.update(data_files(cuts[0]).values())
        except Unreadable as error:
            work.listing.unreadable["the submission"] = str(error)
            cuts = []
        if not cuts:
            programs[name] = Program(name=name, problem=_absence(work, scripts, name))
        elif len(cuts) > 1:
            rivals[tuple(cut.script.key for cut in cuts)].append(name)
    unreadable = _unreadable(work)
    choices = [
        f"{_some(tasks)}: {counted} counted, and a different answer in {_some(others)} did not."
        for (counted, *others), tasks in rivals.items()
    ]
    return Answers(
        programs,
        notes=(*choices, *unreadable),
        ambiguous=bool(rivals),
        unreadable=unreadable,
        root=work.listing.root,
        files=tuple(sorted({work.listing.files[name].on_disk for name in needed})),
    )


def _some(names: Iterable[str]) -> str:
    return listed([shortened(name, 200) for name in names], LISTED)


def _unreadable(work: Work) -> tuple[str, ...]:
    files = sorted(work.listing.unreadable.items())
    notes = [f"{shortened(name, 200)} {reason}." for name, reason in files[:LISTED]]
    if len(files) > LISTED:
        notes.append(f"{len(files) - LISTED} more files could not be read.")
    return tuple(notes)


def _absence(work: Work, scripts: list[Script], name: str) -> Problem:
    """Why no file gives `name`, as closely as can be told."""
    code = [file for file in work.handed_in if CODE_FILE.search(file)]
    if work.listing.unreadable:
        return Problem(
            kind="unreadable",
            message=f"{name} was not found, and {_unreadable(work)[0].removesuffix('.')}",
            hint="Save or export your work again, and check that the new file opens.",
        )
    for script in scripts:
        for step in script.binders(name):
            if step.kind == "import" and step not in script.sources:
                return Problem(
                    kind="missing",
                    message=f"{name} is imported from a file that was not handed in",
                    hint=f"Hand in the file that defines `{name}`.",
                    at=step.at,
                )
    if not code:
        found = f"only {_some(work.handed_in)}" if work.handed_in else "no files"
        return Problem(
            kind="missing",
            message=f"there is no script or notebook: the submission holds {found}",
            hint="Hand in a .py or .ipynb file, or a .zip that holds one.",
        )
    message = f"{name} is not defined in {_some(code)}"
    return Problem(kind="missing", message=message, hint=_near_miss(work, code, name))


def _near_miss(work: Work, code: list[str], name: str) -> str:
    defined = {found for file in code[:LISTED] for _, found in DEFINED.findall(work.text(file))}
    if name in defined:
        return f"`{name}` is inside a function, a class or a string. Move it to the top level."
    others = {found.lower(): found for found in sorted(defined - work.tasks)[:1000]}
    if close := difflib.get_close_matches(name.lower(), others, n=1, cutoff=0.8):
        return f"There is a `{others[close[0]]}`. The name must be exactly `{name}`."
    return f"Define `{name}` under exactly that name, and save the file."
