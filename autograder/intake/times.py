"""Dates and times, as an LMS writes them or a person types them.

dateutil does the parsing. It guesses where a date is ambiguous or incomplete, and a guess can
make work late, so the code here refuses those dates.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Mapping
from datetime import datetime, timedelta, tzinfo
from functools import partial
from typing import Literal

from dateutil import parser, tz

DateOrder = Literal["day_first", "month_first"]

MAX_LENGTH = 100
NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)[./-] ?(\d\d?)[./-] ?\d{2,4}")
# What a date leaves out is taken from a default, so two defaults show what was left out.
DEFAULT, OTHER_DEFAULT = datetime(2000, 1, 1, 0), datetime(2004, 12, 28, 23)
PARTS = ("year", "month", "day", "hour")


def time_in(text: str) -> datetime | None:
    """A time from a download, or None if it is not certain. A zone such as CET is dropped."""
    try:
        return parse_time(text)[0]
    except ValueError:
        return None


def parse_time(
    text: str, order: DateOrder | None = None, zones: Mapping[str, timedelta] | None = None
) -> tuple[datetime, bool]:
    """The time, and whether the text gives its hour. Raises ValueError with a message for users.

    If `zones` is given, it holds the offsets of the only zones that the text may name.
    """

    def zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return tz.tzoffset(name, offset)
        if name is None or zones is None:
            return None
        if name not in zones:
            raise ValueError(f"{name} is not the course's time zone; give an offset such as -05:00")
        return tz.tzoffset(name, zones[name])

    plain = unicodedata.normalize("NFKC", text).removeprefix("'")
    unreadable = ValueError(f"{text!r} is not a full date; write it as 2026-03-02 23:59")
    if plain.isdigit() or len(plain.strip()) > MAX_LENGTH:
        raise unreadable
    plain = re.sub(r"(UTC|GMT) ?(?=[+-])", "", plain)  # dateutil reads UTC+2 as UTC-2
    plain = re.sub(r"(?<=\d )(\d\d?)\.(\d\d)(?![\d.])", r"\1:\2", plain)  # 23.59 is 23:59
    parse = partial(parser.parse, plain, dayfirst=_day_comes_first(plain, order), tzinfos=zone)
    try:
        time = parse(default=DEFAULT)
        may_lack_a_part = any(getattr(time, part) == getattr(DEFAULT, part) for part in PARTS)
        twin = parse(default=OTHER_DEFAULT) if may_lack_a_part else time
    except (parser.ParserError, OverflowError) as error:
        raise unreadable from error
    if time.date() != twin.date() or not 1970 < time.year < 3000:
        raise unreadable
    time.utcoffset()  # raises ValueError for an offset of a day or more
    return time, time.hour == twin.hour


def _day_comes_first(text: str, order: DateOrder | None) -> bool:
    date = NUMERIC_DATE.search(text)
    if date is None or re.match(r"\d{4}[./-]", text):  # Hungary writes 2026. 03. 04.
        return False
    first, second = int(date[1]), int(date[2])
    if order is None:
        if first != second and max(first, second) <= 12:
            raise ValueError(
                f"{text!r} could have the day or the month first; write it as "
                "year-month-day, or set date_order to day_first or month_first in policy.yaml"
            )
        return first > 12
    if (second if order == "day_first" else first) > 12:
        raise ValueError(f"{text!r} does not fit date_order: {order}")
    return order == "day_first"
