"""What a layout says about a download: whose each entry is."""

from __future__ import annotations

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime, timezone

from dateutil import parser

from autograder.intake.tree import File, Folder, holds_work
from autograder.spec.results import Flag, Layout, Origin


@dataclass
class Claim:
    """One attempt of one student."""

    student: str
    origin: Origin
    work: Folder = field(default_factory=lambda: Folder(""))
    flags: list[Flag] = field(default_factory=list)

    def add(self, entry_name: str, entry: File | Folder, name: str | None = None) -> None:
        """Count an entry of the download as this student's: as `name`, or else its contents."""
        self.origin = self.origin.model_copy(update={"entries": (*self.origin.entries, entry_name)})
        new = entry if isinstance(entry, Folder) and not name else Folder("")
        if new is not entry:
            new.entries[name if name and name.strip(".") else entry_name] = entry
        if not self.work.entries:
            self.work = new
        elif self.work.entries.keys() & new.entries.keys():
            self.work = Folder("", entries=self.work.entries | {entry_name: new})
        else:
            self.work = Folder("", entries=self.work.entries | new.entries)


@dataclass
class Reading:
    layout: Layout
    claims: list[Claim]
    known: set[str] = field(default_factory=set)  # the LMS's own files, and earlier attempts

    def accounted_for(self) -> set[str]:
        return self.known.union(*(claim.origin.entries for claim in self.claims))


def latest_attempts(layout: Layout, attempts: Iterable[Claim]) -> Reading:
    by_student: dict[str, list[Claim]] = defaultdict(list)
    for attempt in attempts:
        by_student[attempt.student].append(attempt)
    reading = Reading(layout, [])
    for own in by_student.values():
        *earlier, last = sorted(own, key=_moment)
        reading.claims.append(last)
        reading.known.update(*(attempt.origin.entries for attempt in earlier))
        if any(each.origin.submitted_at is None for each in earlier):
            message = f"cannot tell which attempt is the latest; {last.origin.entries[0]} counted"
            last.flags.append(Flag(kind="ambiguous", message=message))
        elif not holds_work("", last.work) and any(holds_work("", each.work) for each in earlier):
            message = "the latest attempt counted and holds no code, but an earlier one does"
            last.flags.append(Flag(kind="ambiguous", message=message))
    return reading


def _moment(attempt: Claim) -> datetime:
    moment = attempt.origin.submitted_at or datetime.min
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc)


def time_in(text: str, day_first: bool = False) -> datetime | None:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a zone such as "CET" leaves the local time
            moment = parser.parse(text[:100], dayfirst=day_first)
        moment.utcoffset()  # raises for an offset of a day or more
    except (ValueError, OverflowError):
        return None
    return moment if 1970 < moment.year < 3000 else None
