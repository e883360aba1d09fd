"""Read a whole class, in whichever layout it comes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import size_text
from assignment.load.listing import MAX_FILE
from assignment.text import printable, shortened
from autograder.intake.blackboard import read_blackboard
from autograder.intake.brightspace import read_brightspace
from autograder.intake.canvas import read_canvas
from autograder.intake.claims import Reading
from autograder.intake.gradescope import read_gradescope
from autograder.intake.moodle import read_moodle
from autograder.intake.nbgrader import SUBMITTED, TIMESTAMP, read_nbgrader
from autograder.intake.plain import holds_a_class, read_plain
from autograder.intake.submission import Intake
from autograder.intake.tree import File, Folder, is_work, read_tree
from autograder.intake.unpacking import unpack

# The more telling a layout's names are, the earlier it is tried.
LMS_READERS = (read_gradescope, read_moodle, read_blackboard, read_brightspace, read_canvas)
COURSE = {"nbgrader_config.py", "gradebook.db", "source", "release"}


def read_class(path: Path, workdir: Path, lab_name: str) -> Intake:
    """`path` is a zip or a folder. Keep `workdir` between runs, and less is unpacked again."""
    tree = read_tree(path)
    _hide_output(tree.root, workdir)
    reading, strays = _read(tree.root, lab_name)
    unmatched = [printable(f"{shortened(name, 300)} {why}") for name, why in strays]
    unmatched += [printable(f"{shortened(name, 300)} {why}") for name, why in tree.refused.items()]
    if not reading.claims:
        raise UserError(
            f"{path} holds no submissions: expected an LMS download, or a folder or a file "
            f"for each student{''.join(f'; {each}' for each in unmatched[:3])}"
        )
    return Intake(reading.layout, unpack(reading.claims, workdir, tree.packed), tuple(unmatched))


def _hide_output(root: Folder, workdir: Path) -> None:
    """The results may be written inside the folder that is graded."""
    above = workdir.resolve().parts
    for name, folder in root.folders().items():
        is_output = {"run.json", "grades.csv", "students"} <= folder.entries.keys()
        if is_output or (name in above and _in(workdir, folder)):
            del root.entries[name]


def _in(path: Path, folder: Folder) -> bool:
    return folder.path is not None and path.resolve().is_relative_to(folder.path.resolve())


def _read(root: Folder, lab_name: str) -> tuple[Reading, list[tuple[str, str]]]:
    """The class in `root`, or in the folder that wraps it, and the files that are left over."""
    folders = root.folders()
    if SUBMITTED in folders and COURSE & root.entries.keys():
        return _read(folders[SUBMITTED], lab_name)
    reading = _lms_reading(root)
    if reading is None and (wrapper := _wrapper(root, lab_name)):
        reading, strays = _read(wrapper, lab_name)
        return reading, [*_left_over(root, {wrapper.name}, "lies outside the class"), *strays]
    if reading is None:
        reading = read_nbgrader(root, lab_name)
        reading = reading if reading.claims else read_plain(root)
    why = {
        "folders": "is not in a student's folder",
        "nbgrader": "is not in a student's folder",
        "files": "is not a script, a notebook or a zip",
    }.get(reading.layout, f"is not named as {reading.layout.title()} names submissions")
    return reading, list(_left_over(root, reading.accounted_for(), why))


def _lms_reading(root: Folder) -> Reading | None:
    """The reading of an LMS whose names fit at least half of what could be work."""
    work = {name for name in root.entries if is_work(name)} | root.folders().keys()
    for read in LMS_READERS:
        reading = read(root)
        named = reading.accounted_for()
        if reading.claims and len(work - named) <= len(named & root.entries.keys()):
            return reading
    return None


def _wrapper(root: Folder, lab_name: str) -> Folder | None:
    folders = list(root.folders().values())
    loose = [name for name in root.files() if is_work(name)]
    # Unpacking often leaves the zip beside its folder.
    if len(folders) != 1 or loose not in ([], [f"{folders[0].name}.zip"]):
        return None
    folder = folders[0]
    inner = folder.folders()
    if SUBMITTED in inner or _lms_reading(folder):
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
            yield (
                name,
                why if entry.size <= MAX_FILE else f"{why}, and takes {size_text(entry.size)}",
            )
        else:
            yield from ((f"{name}/{inner}", why) for inner, _ in entry.descendants())
