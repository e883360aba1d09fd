"""Pack what a student hands in."""

from __future__ import annotations

import tempfile
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from assignment.errors import UserError
from assignment.files import write_atomically
from assignment.kinds.lab import BUILT_IN, Lab, built_in_labs
from assignment.learn.store import record_files
from assignment.load.answers import Answers, find_answers
from assignment.load.program import Program
from assignment.load.support import SupportFiles
from assignment.load.written.given import Given
from assignment.load.written.writing import Writing
from assignment.spec.questions import State
from assignment.workspace.lookup import runs_folder, work_folder


def zip_path(path: Path, lab: Lab) -> Path:
    return work_folder(path) / f"{lab.name}-submission.zip"


def pack(
    path: Path,
    lab: Lab,
    out: Path,
    extras: Sequence[Path] = (),
    support: SupportFiles | None = None,
) -> list[str]:
    """Write the zip, once it is known to give the same answers as `path`. Returns its entries."""
    if out.suffix.lower() != ".zip" or out.is_dir():
        raise UserError(f"--out must name a .zip file, not {str(out)!r}")
    answers = find_answers(path, list(lab.tasks), support)
    entries = _entries(path, lab, answers, extras)
    if out.resolve() in entries.values():
        raise UserError(
            f"{out} is itself among the files to pack: it has an answer that your other files "
            "do not have. Copy that answer into your files, or move the zip to another folder"
        )
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, out.name)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for name, file in entries.items():
                archive.write(file, name)
        for name, packed in find_answers(draft, list(lab.tasks), support).programs.items():
            if _code_and_data(packed) != _code_and_data(answers.programs[name]):
                place = packed.definition or (packed.problem and packed.problem.message)
                raise UserError(
                    f"nothing was packed, because the zip would give the grader another {name} "
                    f"than the one in {path} ({place}). Keep each answer in one file only"
                )
        write_atomically(out, draft.read_bytes())
    return list(entries)


class Gaps(NamedTuple):
    """What the marker will not find in the zip."""

    unanswered: Mapping[str, State]
    pictures: list[str]  # that the answers link to


def gaps_in(packed: Path, path: Path, lab: Lab) -> Gaps:
    writing = Writing(packed, _given(path, lab))
    states = {name: writing.answer(name).state for name in lab.asked}  # this follows the links too
    unanswered = {name: state for name, state in states.items() if state != "answered"}
    return Gaps(unanswered, list(writing.attachments.missing))


def _given(path: Path, lab: Lab) -> Given:
    """A folder that was started from a staff's own lab has no second copy of the stubs."""
    if lab.name in built_in_labs():
        return lab.given(BUILT_IN / lab.name)
    return replace(lab.given(work_folder(path)), stubs="")


def _entries(path: Path, lab: Lab, answers: Answers, extras: Sequence[Path]) -> dict[str, Path]:
    root, home, runs_home = answers.root.resolve(), work_folder(path), runs_folder(path).parent
    files = [root / name for name in answers.files]
    if any(program.definition is None for program in answers.programs.values()):
        # An answer that we cannot find, say for a misspelt name, is still work that a TA may read.
        files += _code_files(root) if path.is_dir() else [root / path.name]
    if not files:
        raise UserError(f"there is no script or notebook to hand in at {root}")
    files += [home / name for name in Writing(home, _given(path, lab)).files_to_hand_in(lab.name)]
    files += record_files(runs_home)
    for extra in extras:
        if not extra.is_file():
            raise UserError(f"--include takes a file, and there is no file {str(extra)!r}")
        files.append(extra.parent.resolve() / extra.name)

    entries: dict[str, Path] = {}
    for file in files:
        bases = (each for each in (root, home, runs_home) if file.is_relative_to(each))
        base = next(bases, file.parent)
        name = file.relative_to(base).as_posix()
        if entries.setdefault(name, file) != file:
            raise UserError(f"{file} and {entries[name]} would have the same name in the zip")
    return entries


def _code_files(folder: Path) -> list[Path]:
    return [
        file
        for file in sorted(folder.iterdir())
        if file.suffix.lower() in (".py", ".ipynb") and file.is_file()
        if not file.name.startswith((".", "test_"))
    ]


def _code_and_data(program: Program) -> object:
    return [block.source for block in program.code()], program.data
