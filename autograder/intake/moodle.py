"""Moodle: `<name>_<participant id>_assignsubmission_file`, as a folder or a file's prefix."""

from __future__ import annotations

import re
from collections import Counter

from autograder.intake.claims import Claim, Reading
from autograder.intake.tree import Folder
from autograder.results import Origin

ENTRY = re.compile(r"(?P<who>.*?)_assignsubmission_[a-z]+(?:_(?P<file>.*))?", re.DOTALL)
# Nothing but its name tells a group's single copy from one student's work.
GROUP = re.compile(
    r"(default )?(team|group|groupe|groep|grupp?[eoa]?|[eé]quipe|equipo|группа)(?![^\W\d])",
    re.IGNORECASE,
)


def read_moodle(root: Folder) -> Reading:
    claims: dict[str, Claim] = {}
    for entry, content in root.entries.items():
        if found := ENTRY.fullmatch(entry):
            claim = _claim(found["who"])
            claims.setdefault(claim.student, claim).add(entry, content, found["file"])
    _find_groups(list(claims.values()))
    return Reading("moodle", list(claims.values()))


def _claim(who: str) -> Claim:
    # Underscores in a name become spaces, so any further field is a site's own addition.
    name, *fields = who.split("_")
    number = next((each for each in reversed(fields) if re.fullmatch("[0-9]+", each)), None)
    if number is None or (GROUP.match(name) and not re.search(r"-[^-]* \S", name)):
        return Claim(f"group-{number or name}", Origin(layout="moodle", group=name))
    return Claim(number, Origin(layout="moodle", name=name))


def _find_groups(claims: list[Claim]) -> None:
    """Split `<group>-<member>`. A double first name looks the same, but has no twin."""

    def mark(claim: Claim) -> object:
        sizes = frozenset((name, file.size) for name, file in claim.work.descendants())
        return (claim.origin.name or "").partition("-")[0], sizes

    hyphenated = [claim for claim in claims if "-" in (claim.origin.name or "")]
    copies = Counter(map(mark, hyphenated))
    for claim in hyphenated:
        group, _, member = (claim.origin.name or "").partition("-")
        if GROUP.match(group) or copies[mark(claim)] > 1:
            claim.origin = claim.origin.model_copy(update={"group": group, "name": member})
