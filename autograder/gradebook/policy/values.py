"""Numbers and times as people type them. What could mean two things raises ValueError."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo
from decimal import ROUND_HALF_UP, Decimal
from typing import Literal, TypeVar

from dateutil import parser, tz

from assignment.errors import UserError
from autograder.gradebook.policy.sheet import Row

Value = TypeVar("Value")
DateOrder = Literal["day_first", "month_first"]

DECIMAL = re.compile(r"[+-]?(\d{1,9}([.,]\d*)?|[.,]\d+)(E[+-]0\d)?")
THOUSANDS_OR_DECIMAL = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
THOUSANDS = re.compile(r"(?<=\d)[., ](?=\d{3}[.,]\d+$)")
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d{2,4}")
# What a date leaves out is taken from a default, so two defaults show what was left out.
DEFAULTS = (datetime(2000, 1, 1, 0), datetime(2004, 12, 28, 23))


def parsed(row: Row, column: int | None, parse: Callable[[str], Value]) -> Value | None:
    """None for an empty cell."""
    try:
        return parse(row.cell(column)) if row.cell(column) else None
    except ValueError as error:
        raise UserError(f"{row}: {error}") from error


def parse_number(text: str) -> Decimal:
    plain = unicodedata.normalize("NFKC", text).removeprefix("'")
    plain = re.sub("^[-\u2212\u2013] *", "-", THOUSANDS.sub("", plain))
    if THOUSANDS_OR_DECIMAL.fullmatch(plain):
        raise ValueError(f"{text!r} may have decimals or thousands; write two decimals at most")
    if not DECIMAL.fullmatch(plain):
        raise ValueError(f"{text!r} is not a number such as 2, -1.5 or -1,5")
    return Decimal(plain.replace(",", "."))


def rounded(points: float | Decimal) -> Decimal:
    """To the two decimals that gradebooks keep."""
    return Decimal(str(points)).quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(frozen=True)
class Calendar:
    """How a course writes its times. They come back in its zone, to the minute."""

    zone: tzinfo = timezone.utc
    order: DateOrder | None = None

    def local(self, time: datetime) -> datetime:
        time = time.astimezone(self.zone) if time.tzinfo else time.replace(tzinfo=self.zone)
        return time.replace(second=0, microsecond=0)

    def deadline(self, text: str) -> datetime:
        """A day with no time lasts until its end."""
        time, has_hour = self._parse(text)
        time = time if has_hour else time.replace(hour=23, minute=59)
        if time.tzinfo is None and not tz.datetime_exists(time, self.zone):
            raise ValueError(f"the clocks skip {text!r} in {self.zone}; choose another time")
        if time.tzinfo is None and has_hour and tz.datetime_ambiguous(time, self.zone):
            raise ValueError(
                f"the clocks pass {text!r} twice in {self.zone}; "
                f"add the offset, as in {self.local(time).isoformat(' ', 'minutes')}"
            )
        return self.local(time)

    def moment(self, text: str) -> datetime:
        time, has_hour = self._parse(text)
        if not has_hour:
            raise ValueError(f"{text!r} needs a time of day, as in {time:%Y-%m-%d} 21:07")
        return self.local(time)

    def _parse(self, text: str) -> tuple[datetime, bool]:
        plain = unicodedata.normalize("NFKC", text).removeprefix("'")
        plain = re.sub(r"(UTC|GMT) ?(?=[+-])", "", plain)  # dateutil reads UTC+2 as UTC-2
        plain = re.sub(r"(?<=\d )(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2", plain)
        day_first = self._day_comes_first(plain)
        unreadable = ValueError(f"{text!r} is not a full date; write it as 2026-03-02 23:59")
        try:
            early, late = (
                parser.parse(plain, default=default, dayfirst=day_first, tzinfos=self._zone_named)
                for default in DEFAULTS
            )
        except (parser.ParserError, OverflowError) as error:
            raise unreadable from error
        if early.date() != late.date() or plain.isdigit() or not 1970 < early.year < 3000:
            raise unreadable
        return early, early.hour == late.hour

    def _day_comes_first(self, text: str) -> bool:
        date = NUMERIC_DATE.search(text)
        if date is None:
            return False
        first, second = int(date[1]), int(date[2])
        if self.order is None:
            if first != second and max(first, second) <= 12:
                raise ValueError(
                    f"{text!r} could have the day or the month first; write it as "
                    "year-month-day, or set date_order to day_first or month_first in policy.yaml"
                )
            return first > 12
        if (second if self.order == "day_first" else first) > 12:
            raise ValueError(f"{text!r} does not fit date_order: {self.order}")
        return self.order == "day_first"

    def _zone_named(self, name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None or name is None:
            return None if offset is None else tz.tzoffset(name, offset)
        for month in (1, 7):
            sample = datetime(datetime.now().year, month, 15, tzinfo=self.zone)
            if sample.tzname() == name:
                return tz.tzoffset(name, sample.utcoffset() or 0)
        raise ValueError(f"{name} is not the course's time zone; give an offset such as -05:00")
