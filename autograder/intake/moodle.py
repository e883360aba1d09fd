"""Moodle: `<name>_<participant id>_assignsubmission_file`, as a folder or a file's prefix."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from assignment.load.tree import Folder
from autograder.intake.submission import Submission
from autograder.intake.uploads import LayoutMatch, Upload
from autograder.spec.results import Origin

ENTRY = re.compile(r"(?P<who>.*?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
GROUP_WORD = re.compile(
    r"(default )?(team|group|groupe|groep|grupp?[eoa]?|[eé]quipe|equipo|группа)(?![^\W\d])",
    re.IGNORECASE,
)
GROUP_ID = "group-"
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
            upload = Upload(GROUP_ID + (number or name), group=name)
        else:
            upload = Upload(number, name=name)
        upload = uploads.setdefault(upload.student, upload)
        upload.add(found[0], root.entries[found[0]], found["file"])
    return LayoutMatch("moodle", list(uploads.values()))


def with_earlier_ids(
    works: Sequence[Submission], earlier: Mapping[str, Origin]
) -> list[Submission]:
    """A group keeps the id that the class has for it, since its marks are stored under that.

    Whether it is read as `88` or as `group-88` depends on the other names in the download.
    """
    known = {student: origin for student, origin in earlier.items() if origin.layout == "moodle"}
    new = {work.student: work.origin for work in works if work.origin.layout == "moodle"}
    only_new, only_known = new.keys() - known, known.keys() - new
    is_group_work = _are_mostly_groups(known) or _are_mostly_groups(new)

    def with_earlier_id(work: Submission) -> Submission:
        number = work.student.removeprefix(GROUP_ID)
        other = GROUP_ID + number if work.student == number else number
        if work.student not in only_new or other not in only_known:
            return work
        both = (work.origin, known[other])
        is_renamed = is_group_work and not any(map(_is_members_copy, both))
        if not (is_renamed or work.origin.label == known[other].label):
            return work
        origin = work.origin.replace(name=None, group=work.origin.label)
        return replace(work, student=other, origin=origin)

    return list(map(with_earlier_id, works))


def _are_mostly_groups(ids: Collection[str]) -> bool:
    return 2 * sum(student.startswith(GROUP_ID) for student in ids) > len(ids)


def _is_members_copy(origin: Origin) -> bool:
    return bool(origin.name and (origin.group or MEMBERS_COPY.fullmatch(origin.name)))


def _owner(who: str) -> tuple[str, str]:
    """The name and the number. A name holds no underscore, so other fields are a site's own."""
    name, *fields = who.split("_")
    return name, next((each for each in reversed(fields) if re.fullmatch("[0-9]+", each)), "")
