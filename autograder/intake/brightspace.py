"""Brightspace: `<user id>-<folder id> - <name> - <time>`, as a folder or a file's prefix."""

from __future__ import annotations

import re
from datetime import datetime

from autograder.intake.claims import Claim, Reading, latest_attempts, time_in
from autograder.intake.tree import Folder
from autograder.spec.results import Origin

IDS = re.compile(r"([0-9]+)-([0-9]+)")
DATED = re.compile(r"(?<!\d)(19|20)\d\d\D.*\d")
CLOCK = re.compile(r"(?<=\s)(\d{1,2})[:_]?(\d\d)(?=\s*(?:[ap]\.?m\.?)?$)", re.IGNORECASE)


def read_brightspace(root: Folder) -> Reading:
    found = []
    for entry in root.entries:
        first, *fields = entry.split(" - ")
        dated = next((n for n, field in enumerate(fields) if n and DATED.search(field)), None)
        if (ids := IDS.fullmatch(first)) and dated:
            name = " - ".join(fields[:dated])
            found.append((entry, ids, name, fields[dated], fields[dated + 1 :]))
    # The folder id is the number that the whole class shares.
    distinct = [len({ids[side] for _, ids, *_ in found}) for side in (1, 2)]
    side = 2 if distinct[0] == 1 < distinct[1] else 1
    attempts: dict[tuple[str, str], Claim] = {}
    for entry, ids, name, time, file in found:
        origin = Origin(layout="brightspace", name=name, submitted_at=_moment(time))
        attempt = attempts.setdefault((ids[side], time), Claim(ids[side], origin))
        attempt.add(entry, root.entries[entry], " - ".join(file))
    reading = latest_attempts("brightspace", attempts.values())
    reading.known.add("index.html")
    return reading


def _moment(text: str) -> datetime | None:
    """The clock has no colon: `120 AM` is 1:20. A date with two readings gives no time."""
    text = CLOCK.sub(r"\1:\2", " ".join(text.split()))
    moment = time_in(text)
    is_certain = text[:4].isdigit() or moment == time_in(text, day_first=True)
    return moment if is_certain else None
