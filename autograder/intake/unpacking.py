"""Each student's files in a folder of their own, under a safe id."""

from __future__ import annotations

import errno
import hashlib
import os
import re
import shutil
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from assignment.errors import UserError
from assignment.load.archives import MB, Unreadable, size_text
from assignment.load.listing import MAX_FILE
from assignment.load.packing import MAX_DATA
from assignment.text import UNSAFE, printable, shortened
from autograder.intake.claims import Claim
from autograder.intake.submission import Submission
from autograder.intake.tree import File, Folder, is_work, read_tree
from autograder.spec.results import Flag

MAX_STUDENT = 500 * MB
MAX_STUDENT_FILES = 2000
MAX_CLASS = 20 * 1024 * MB
BOMB_SIZE, BOMB_RATIO = 2048 * MB, 100  # no class is both this large and this repetitive
MAX_ID = 200  # bytes
MAX_FLAGS = 5

FORBIDDEN = re.compile(r'[/\\\t\n:*?"<>|]|^\.|[. ]$' if os.name == "nt" else r"[/\\\t\n]|^\.")
UNPACKED = re.compile(r"[0-9a-f]{32}")
FINISHED = ".unpacked"


@dataclass(frozen=True)
class FilesToCopy:
    """The files to copy, and those that are too large."""

    files: dict[str, File]
    faults: list[str]


def unpack(claims: list[Claim], workdir: Path, packed: int | None) -> list[Submission]:
    """Work that is a folder on disk stays where it is. The rest is copied once into `workdir`."""
    plans = [None if claim.work.path else _plan(claim) for claim in claims]
    size = sum(file.size for plan in plans if plan for file in plan.files.values())
    limit = min(MAX_CLASS, max(BOMB_SIZE, BOMB_RATIO * packed)) if packed else MAX_CLASS
    if size > limit:
        raise UserError(
            f"the download would unpack to {size_text(size)}; the limit is {size_text(limit)}"
        )
    submissions = []
    for student, claim, plan in zip(_safe_ids(claims), claims, plans, strict=True):
        digest = _digest(claim.work)
        folder = claim.work.path or workdir / _hash(student, digest)
        faults = plan.faults + _write(plan, folder) if plan else []
        flags = [Flag(kind="unreadable", message=printable(each)) for each in faults[:MAX_FLAGS]]
        submissions.append(
            Submission(student, folder.absolute(), claim.origin, (*claim.flags, *flags), digest)
        )
    return sorted(submissions, key=lambda submission: submission.student)


def is_intact(submission: Submission) -> bool:
    """Whether the submission's folder still holds what it held when it was read."""
    if (submission.folder / FINISHED).exists():
        return True
    try:
        return _digest(read_tree(submission.folder).root) == submission.digest
    except UserError:
        return False


def remove_unused(workdir: Path, submissions: Iterable[Submission]) -> None:
    used = {submission.folder.name for submission in submissions}
    for folder in workdir.iterdir() if workdir.is_dir() else ():
        if UNPACKED.fullmatch(folder.name) and folder.name not in used:
            shutil.rmtree(folder)


def _digest(work: Folder) -> str:
    return _hash(*(f"{name}\0{file.stamp()}" for name, file in work.descendants()))


def _hash(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:32]


def _plan(claim: Claim) -> FilesToCopy:
    plan, total = FilesToCopy({}, []), 0
    files = sorted(claim.work.descendants(), key=lambda item: (not is_work(item[0]), item[1].size))
    for name, file in files:
        limit = MAX_STUDENT if name.lower().endswith(".zip") else MAX_FILE
        fits = total + file.size <= MAX_STUDENT and len(plan.files) < MAX_STUDENT_FILES
        if file.size > limit:
            plan.faults.append(
                f"{shortened(name, 200)} was left out: it would unpack to "
                f"{size_text(file.size)}, and the limit is {size_text(limit)}"
            )
        elif fits and (is_work(name) or file.size <= MAX_DATA):
            plan.files[name] = file
            total += file.size
        elif is_work(name):
            plan.faults.append(
                f"{shortened(name, 200)} was left out: a student's files may number "
                f"{MAX_STUDENT_FILES:,} and take {size_text(MAX_STUDENT)}"
            )
    return plan


def _write(plan: FilesToCopy, folder: Path) -> list[str]:
    """Copy the files, and say which could not be."""
    if (folder / FINISHED).exists():
        return []
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    faults = []
    for name, file in plan.files.items():
        try:
            _copy(file, folder / name)
        except Unreadable as error:
            faults.append(f"{shortened(name, 200)} {error}")
    if not faults:
        (folder / FINISHED).touch()
    return faults


def _copy(file: File, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            copy.writelines(file.stream())
    except Unreadable:
        path.unlink()
        raise
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):  # not the student's doing
            raise
        raise Unreadable(f"cannot be unpacked: {error.strerror}") from error


def _safe_ids(claims: list[Claim]) -> Iterator[str]:
    """Ids become folder names, on file systems that may ignore letter case."""
    ids = [_safe(claim.student) for claim in claims]
    counts = Counter(map(_folded, ids))
    for claim, student in zip(claims, ids, strict=True):
        if counts[_folded(student)] > 1:
            # The ending depends on this student alone, so that a late namesake changes no other id.
            message = f"another student's id differs from {student} only in case or punctuation"
            claim.flags.append(Flag(kind="ambiguous", message=message))
            plain = claim.student == _folded(student)
            yield student if plain else f"{student}~{_hash(claim.student)[:6]}"
        else:
            yield student


def _safe(student: str) -> str:
    safe = FORBIDDEN.sub("_", UNSAFE.sub("_", student)) or "_"
    return safe.encode()[:MAX_ID].decode(errors="ignore")


def _folded(student: str) -> str:
    return unicodedata.normalize("NFC", student).casefold()
