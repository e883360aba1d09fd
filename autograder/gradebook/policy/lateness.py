"""How many days late each student is. A time that is not known is asked for, never assumed."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from typing import NamedTuple

from assignment.errors import UserError
from assignment.text import listed
from autograder.gradebook.policy.people import People, Person
from autograder.gradebook.policy.settings import CoursePolicy
from autograder.gradebook.sheets.sheet import Row, Sheet
from autograder.gradebook.sheets.values import parse_cell, parse_number

NEW_DUE = r"((new|extended) )?(due|deadline)( (date|at))?|(extended )?until"
EXTRA_DAYS = r"((extra|extension) )?days"
SUBMITTED = r"submitted( (at|on))?|submission (time|date)|handed in"
DAYS_LATE = r"days( late)?|late days"
DAY = timedelta(days=1)
A_MONTH = 30 * DAY
NEARLY_A_YEAR = 300 * DAY
NEARLY_EVERYONE = 0.75


class Submitted(NamedTuple):
    time: datetime
    is_stated_in_days: bool = False  # then a wrong due date cannot have made it late


def days_late(
    people: People, settings: CoursePolicy, sheets: Mapping[str, Sheet]
) -> dict[Person, int]:
    extensions, late = sheets.get("extensions"), sheets.get("late")
    deadlines = _read_deadlines(extensions, people, settings) if extensions else {}
    stated = _read_submission_times(late, people, settings) if late else {}
    if settings.late_penalty is None or settings.due is None:
        return {}
    grace = timedelta(minutes=settings.late_penalty.grace_minutes)
    days, unknown, delays = {}, [], []
    for person in people:
        if person.result is None:
            continue
        origin, row = person.result.origin, stated.get(person.result.student)
        time = row.time if row else origin.submitted_at or _gradebook_time(person, settings)
        deadline = deadlines.get(person, settings.due)
        if time is not None:
            time = settings.calendar.local(time)
            days[person] = _days_between(deadline, grace, time)
        elif origin.late or (origin.layout != "canvas" and late is None):
            unknown.append(person)
        is_dated = not (row and row.is_stated_in_days)
        delays.append(time - deadline if time and is_dated else timedelta())
    if unknown:
        raise _no_times(unknown)
    _refuse_wrong_due_date(settings.due, delays)
    return days


def with_lost_extension(
    late: Mapping[Person, int], people: People, sheets: Mapping[str, Sheet]
) -> set[Person]:
    """Those who count as late, though the LMS gave them an extension that no file of ours has."""
    extended = (it for it in late if any(each.has_extension for each in it.identities.values()))
    if not (penalised := {person for person in extended if late[person]}):
        return set()
    files = (sheets[name] for name in ("extensions", "late") if name in sheets)
    return penalised - {person for sheet in files for _, person in people.with_rows(sheet)}


def _gradebook_time(person: Person, settings: CoursePolicy) -> datetime | None:
    identity = person.identities.get("gradebook")
    if identity is None or identity.row is None:
        return None
    return parse_cell(identity.row, identity.time_column, settings.calendar.moment)


def _refuse_wrong_due_date(due: datetime, delays: list[timedelta]) -> None:
    late = [delay for delay in delays if delay > A_MONTH]
    early = [-delay for delay in delays if -delay > NEARLY_A_YEAR]
    for distances, word in ((late, "late"), (early, "early")):
        if distances and len(distances) >= NEARLY_EVERYONE * len(delays):
            raise UserError(
                f"the due date in policy.yaml, {due:%Y-%m-%d}, makes {len(distances)} of "
                f"{len(delays)} students {min(distances).days} days {word} or more. Check its year "
                "and month. If it is right, give their `days late` in late.csv"
            )


def _days_between(deadline: datetime, grace: timedelta, time: datetime) -> int:
    if time.timestamp() <= deadline.timestamp() + grace.total_seconds():
        return 0
    # Times of one zone subtract by the clock, so a day ends at the same hour in summer time.
    return max(1, math.ceil((time - deadline - grace) / DAY))


def _read_deadlines(sheet: Sheet, people: People, settings: CoursePolicy) -> dict[Person, datetime]:
    columns = sheet.column(NEW_DUE), sheet.column(EXTRA_DAYS)
    if columns == (None, None):
        raise sheet.lacks("a column headed due (the new due date) or days (the extra days)")
    deadlines: dict[Person, datetime] = {}
    rows: dict[Person, Row] = {}
    for row, person in people.with_rows(sheet):
        if (first := rows.setdefault(person, row)) is not row:
            raise UserError(f"{row}: {person} also has an extension in row {first.number}")
        deadline = _time_in(row, columns, settings.calendar.deadline, settings)
        if settings.due and deadline < settings.due:
            raise UserError(f"{row}: {deadline:%d %B %Y %H:%M} is before the class's due date")
        deadlines[person] = deadline
    return deadlines


def _read_submission_times(
    sheet: Sheet, people: People, settings: CoursePolicy
) -> Mapping[str, Submitted]:
    """By submission, so that one row serves a whole group."""
    columns = sheet.column(SUBMITTED), sheet.column(DAYS_LATE)
    if columns == (None, None):
        raise sheet.lacks("a column headed submitted (the time) or days late")
    times: dict[str, Submitted] = {}
    for row, person in people.with_rows(sheet):
        if person.result is None:
            raise UserError(f"{row}: there is no submission from {person}")
        time = _time_in(row, columns, settings.calendar.moment, settings)
        submitted = Submitted(time, is_stated_in_days=bool(row.cell(columns[1])))
        if times.setdefault(person.result.student, submitted).time != time:
            raise UserError(f"{row}: an earlier row gives another time for the work of {person}")
    return times


def _time_in(
    row: Row,
    columns: tuple[int | None, int | None],
    parse: Callable[[str], datetime],
    settings: CoursePolicy,
) -> datetime:
    """A row gives either a time or the days after the class's due date."""
    if settings.due is None:
        raise UserError(f"{row} has no effect until policy.yaml sets `due` and `time_zone`")
    time, days = parse_cell(row, columns[0], parse), parse_cell(row, columns[1], parse_number)
    if time is not None and days is None:
        if abs(time - settings.due) > NEARLY_A_YEAR:
            raise UserError(
                f"{row}: {time:%Y-%m-%d} is {abs(time - settings.due).days} days from the due date "
                f"in policy.yaml, {settings.due:%Y-%m-%d}. Check both years"
            )
        return time
    if time is not None or days is None:
        raise UserError(f"{row} needs either a date or a number of days")
    if not 0 <= days <= 366:
        raise UserError(f"{row}: the number of days must be from 0 to 366")
    return settings.due + float(days) * DAY


def _no_times(people: list[Person]) -> UserError:
    layouts = {person.result.origin.layout for person in people if person.result}
    names = listed([str(person) for person in people], 30)
    columns = "with the columns `student` and either `submitted` or `days late`"
    if "canvas" in layouts:
        return UserError(
            f"Canvas marks these as late and gives no time: {names}. List them in late.csv, "
            f"{columns} (0 waives the penalty)"
        )
    remedy = "List"
    if "moodle" in layouts:
        remedy = "Give Moodle's grading worksheet, in English, as --gradebook, or list"
    return UserError(
        f"policy.yaml sets a late penalty, and the download gives no time for {names}. "
        f"{remedy} those who were late in late.csv, {columns}; with that header alone, all count "
        "as on time"
    )
