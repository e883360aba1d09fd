"""Moodle: `<name>_<participant id>_assignsubmission_file`, as a folder or a file's prefix."""

from __future__ import annotations

import re
from collections import Counter

from assignment.load.tree import Folder
from autograder.intake.uploads import LayoutMatch, Upload

ENTRY = re.compile(r"(?P<who>.*?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
GROUP_WORD = re.compile(
    r"(default )?(team|group|groupe|groep|grupp?[eoa]?|[eé]quipe|equipo|группа)(?![^\W\d])",
    re.IGNORECASE,
)
MEMBERS_COPY = re.compile(r"(?P<group>[^-]+)-(?P<member>[^-]* \S.*)")


def read_moodle(root: Folder) -> LayoutMatch:
    """Moodle names a group's work as it names a student's, so one name alone proves nothing.

    A name is a group's if the download has no number for it, gives its number to somebody else, or
    holds nothing but such names. `export` settles the rest from the worksheet.
    """
    named = [found for entry in root.entries if (found := ENTRY.fullmatch(entry))]
    owners = {_owner(found["who"]) for found in named}
    numbers = Counter(number for _, number in owners)
    all_groups = len(owners) > 1 and all(GROUP_WORD.match(name) for name, _ in owners)
    uploads: dict[str, Upload] = {}
    for found in named:
        name, number = _owner(found["who"])
        if all_groups and number and (copy := MEMBERS_COPY.fullmatch(name)):
            upload = Upload(number, name=copy["member"], group=copy["group"])
        elif all_groups or not number or (numbers[number] > 1 and GROUP_WORD.match(name)):
            upload = Upload(f"group-{number or name}", group=name)
        else:
            upload = Upload(number, name=name)
        upload = uploads.setdefault(upload.student, upload)
        upload.add(found[0], root.entries[found[0]], found["file"])
    return LayoutMatch("moodle", list(uploads.values()))


def _owner(who: str) -> tuple[str, str]:
    """The name and the number. A name holds no underscore, so other fields are a site's own."""
    name, *fields = who.split("_")
    return name, next((each for each in reversed(fields) if re.fullmatch("[0-9]+", each)), "")
