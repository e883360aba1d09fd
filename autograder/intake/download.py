"""Read a whole class, in whichever layout it comes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import size_text
from assignment.load.tree import MAX_FILE, File, Folder
from assignment.text import printable, shortened
from autograder.intake.blackboard import read_blackboard
from autograder.intake.brightspace import read_brightspace
from autograder.intake.canvas import read_canvas
from autograder.intake.gradescope import read_gradescope
from autograder.intake.moodle import read_moodle
from autograder.intake.nbgrader import SUBMITTED, TIMESTAMP, read_nbgrader
from autograder.intake.plain import holds_a_class, read_plain
from autograder.intake.submission import Intake
from autograder.intake.tree import is_work, read_download
from autograder.intake.unpacking import unpack
from autograder.intake.uploads import LayoutMatch

# The more telling a layout's names are, the earlier it is tried.
LMS_READERS = (read_gradescope, read_moodle, read_blackboard, read_brightspace, read_canvas)
COURSE = {"nbgrader_config.py", "gradebook.db", "source", "release"}


def read_class(path: Path, workdir: Path, lab_name: str) -> Intake:
    """`path` is a zip or a folder. Keep `workdir` between runs, and less is unpacked again."""
    download = read_download(path)
    _hide_output(download.root, workdir)
    match, strays = _read(download.root, lab_name)
    strays += download.refused.items()
    unmatched = tuple(printable(f"{shortened(name, 300)} {why}") for name, why in strays)
    if not match.uploads:
        raise UserError(
            f"{path} holds no submissions: expected an LMS download, or a folder or a file "
            f"for each student{''.join(f'; {each}' for each in unmatched[:3])}"
        )
    return Intake(match.layout, unpack(match, workdir, download.zip_size), unmatched)


def _hide_output(root: Folder, workdir: Path) -> None:
    """The results may be written inside the folder that is graded."""
    workdir = workdir.resolve()
    for name, folder in root.folders().items():
        on_the_way = folder.path if name in workdir.parts else None
        holds_workdir = on_the_way and workdir.is_relative_to(on_the_way.resolve())
        if holds_workdir or {"run.json", "grades.csv", "students"} <= folder.entries.keys():
            del root.entries[name]


def _read(root: Folder, lab_name: str) -> tuple[LayoutMatch, list[tuple[str, str]]]:
    """The class in `root`, or in the folder that wraps it, and the files that are left over."""
    folders = root.folders()
    if SUBMITTED in folders and COURSE & root.entries.keys():
        return _read(folders[SUBMITTED], lab_name)
    match = _match_an_lms(root)
    if match is None and (wrapper := _wrapper(root, lab_name)):
        match, strays = _read(wrapper, lab_name)
        return match, [*_left_over(root, {wrapper.name}, "lies outside the class"), *strays]
    if match is None:
        match = read_nbgrader(root, lab_name)
        match = match if match.uploads else read_plain(root)
    why = {
        "folders": "is not in a student's folder",
        "nbgrader": "is not in a student's folder",
        "files": "is not a script, a notebook or a zip",
    }.get(match.layout, f"is not named as {match.layout.title()} names submissions")
    return match, list(_left_over(root, match.accounted_for(), why))


def _match_an_lms(root: Folder) -> LayoutMatch | None:
    """The first LMS whose names fit at least half of what could be work."""
    work = {name for name in root.entries if is_work(name)} | root.folders().keys()
    for read in LMS_READERS:
        match = read(root)
        named = match.accounted_for()
        if match.uploads and len(work - named) <= len(named & root.entries.keys()):
            return match
    return None


def _wrapper(root: Folder, lab_name: str) -> Folder | None:
    """The only folder in `root`, if it holds the class and is not the folder of one student."""
    folders = list(root.folders().values())
    loose = [name for name in root.files() if is_work(name)]
    # Unpacking often leaves the zip beside its folder.
    if len(folders) != 1 or loose not in ([], [f"{folders[0].name}.zip"]):
        return None
    folder = folders[0]
    inner = folder.folders()
    if SUBMITTED in inner or _match_an_lms(folder):
        return folder
    stamped = any(TIMESTAMP in each.entries for each in inner.values())
    if root.name == SUBMITTED and (stamped or lab_name in inner):  # one student's assignments
        return None
    return folder if holds_a_class(folder, lab_name) or _wrapper(folder, lab_name) else None


def _left_over(root: Folder, accounted_for: set[str], why: str) -> Iterator[tuple[str, str]]:
    for name, entry in root.entries.items():
        if name in accounted_for:
            continue
        if isinstance(entry, File):
            size = f", and takes {size_text(entry.size)}" if entry.size > MAX_FILE else ""
            yield name, why + size
        else:
            yield from ((f"{name}/{inner}", why) for inner, _ in entry.descendants())
