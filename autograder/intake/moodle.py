"""Moodle: `<name>_<participant id>_assignsubmission_file`, as a folder or a file's prefix."""

from __future__ import annotations

import re
from collections import Counter

from autograder.intake.claims import Claim, Reading
from autograder.intake.tree import Folder
from autograder.spec.results import Origin

ENTRY = re.compile(r"(?P<who>.*?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
GROUP_WORD = re.compile(
    r"(default )?(team|group|groupe|groep|grupp?[eoa]?|[eé]quipe|equipo|группа)(?![^\W\d])",
    re.IGNORECASE,
)
MEMBERS_COPY = re.compile(r"(?P<group>[^-]+)-(?P<member>[^-]* \S.*)")


def read_moodle(root: Folder) -> Reading:
    """Moodle names a group's work as it names a student's, so one name alone proves nothing.

    A name is a group's if the download has no number for it, gives its number to somebody else, or
    holds nothing but such names. `export` settles the rest from the worksheet.
    """
    named = [found for entry in root.entries if (found := ENTRY.fullmatch(entry))]
    owners = {_owner(found["who"]) for found in named}
    numbers = Counter(number for _, number in owners)
    all_groups = len(owners) > 1 and all(GROUP_WORD.match(name) for name, _ in owners)
    claims: dict[str, Claim] = {}
    for found in named:
        name, number = _owner(found["who"])
        if all_groups and number and (copy := MEMBERS_COPY.fullmatch(name)):
            claim = Claim(number, Origin(layout="moodle", name=copy["member"], group=copy["group"]))
        elif all_groups or not number or (numbers[number] > 1 and GROUP_WORD.match(name)):
            claim = Claim(f"group-{number or name}", Origin(layout="moodle", group=name))
        else:
            claim = Claim(number, Origin(layout="moodle", name=name))
        claims.setdefault(claim.student, claim).add(found[0], root.entries[found[0]], found["file"])
    return Reading("moodle", list(claims.values()))


def _owner(who: str) -> tuple[str, str]:
    """The name and the number. A name holds no underscore, so other fields are a site's own."""
    name, *fields = who.split("_")
    return name, next((each for each in reversed(fields) if re.fullmatch("[0-9]+", each)), "")
