"""Canvas: flat, `<name>_[LATE_]<user id>_<attachment id>_<file>`."""

from __future__ import annotations

import re
from statistics import median_low
from typing import NamedTuple

from assignment.load.tree import Folder
from autograder.intake.uploads import LayoutMatch, Upload

# A lookahead, because digits in a name or a file name give several ways to split it.
IDS = re.compile(
    r"(?=_(?P<late>(?i:late)_)?(?P<user>[0-9]{1,20})_(?P<id>[0-9]{1,20})_(?P<file>.+))"
)
ANONYMOUS = re.compile(
    r"(?P<late>LATE_)?(?P<user>anon_[A-Za-z0-9]+)_"
    r"(?:(?P<id>[0-9]{1,20})_|(?=(?:text|link)\.html$))(?P<file>.+)"
)
TYPED = re.compile(r"(?P<name>.*?)_(?P<late>LATE_)?(?P<user>[0-9]+)_(?P<file>(?:text|link)\.html)")


class CanvasName(NamedTuple):
    """The parts of an entry's name."""

    person: str
    late: bool
    user: str
    attachment: int | None
    file: str


def read_canvas(root: Folder) -> LayoutMatch:
    options = {entry: found for entry in root.entries if (found := _ways_to_split(entry))}
    certain = [only.attachment for only, *others in options.values() if not others]
    known = [number for number in certain if number is not None]
    typical = median_low(known) if known else None
    names = {entry: _likeliest(found, typical) for entry, found in options.items()}
    if not names.keys() & root.files().keys() or not _plausible(list(names.values())):
        return LayoutMatch("canvas")
    uploads: dict[str, Upload] = {}
    for entry, name in names.items():
        upload = Upload(name.user, name=name.person or None, late=name.late)
        upload = uploads.setdefault(name.user, upload)
        upload.add(entry, root.entries[entry], name.file)
    return LayoutMatch("canvas", list(uploads.values()))


def _ways_to_split(entry: str) -> list[CanvasName]:
    if found := ANONYMOUS.fullmatch(entry):
        attachment = int(found["id"]) if found["id"] else None
        return [CanvasName("", bool(found["late"]), found["user"], attachment, found["file"])]
    names = [
        CanvasName(
            entry[: each.start()], bool(each["late"]), each["user"], int(each["id"]), each["file"]
        )
        for each in IDS.finditer(entry)
    ]
    if not names and (found := TYPED.fullmatch(entry)):
        return [CanvasName(found["name"], bool(found["late"]), found["user"], None, found["file"])]
    return [name for name in names if not name.person.upper().endswith("_LATE")] or names


def _likeliest(names: list[CanvasName], typical: int | None) -> CanvasName:
    """Attachments of one assignment have nearby ids, and are more numerous than users."""
    if typical is not None:
        return min(names, key=lambda name: abs((name.attachment or 0) - typical))
    return min(
        names, key=lambda name: (len(name.user) < 3, int(name.user) > (name.attachment or 0))
    )


def _plausible(names: list[CanvasName]) -> bool:
    """Files such as `lab_1_2026_mara.py` fit the pattern too, but give one id to everybody."""
    users = {name.user for name in names}
    attachments = {name.attachment for name in names}
    if len(users) == len(attachments) == 1:
        return len(names) == 1 and names[0].attachment not in range(100)
    return len({name.person for name in names}) < 2 * len(users)
