"""Brightspace: `<user id>-<folder id> - <name> - <time>`, as a folder or a file's prefix."""

from __future__ import annotations

import re

from assignment.load.tree import Folder
from autograder.intake.times import time_in
from autograder.intake.uploads import LayoutMatch, Upload, latest_attempts

IDS = re.compile(r"([0-9]+)-([0-9]+)")
DATED = re.compile(r"(?<!\d)(19|20)\d\d\D.*\d")
# The clock has no colon: `120 AM` is 1:20.
CLOCK = re.compile(r"(?<=\s)(\d{1,2})[:_]?(\d\d)(?=\s*(?:[ap]\.?m\.?)?$)", re.IGNORECASE)


def read_brightspace(root: Folder) -> LayoutMatch:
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
    attempts: dict[tuple[str, str], Upload] = {}
    for entry, ids, name, time, file in found:
        submitted_at = time_in(CLOCK.sub(r"\1:\2", " ".join(time.split())))
        attempt = Upload(ids[side], name=name, submitted_at=submitted_at)
        attempt = attempts.setdefault((ids[side], time), attempt)
        attempt.add(entry, root.entries[entry], " - ".join(file))
    return latest_attempts("brightspace", attempts.values(), "index.html")
