"""Dates and times as people and spreadsheets write them. Nothing ambiguous is guessed."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo

from grader.data.tables.table import TablePlace

# What dateutil misreads or refuses, and the same in a form that it reads rightly.
_SPELLINGS = (
    (r"[\u2010-\u2015\u2212]", "-"),
    (r"\(((?:UTC|GMT)[^()]*)\)", r"\1"),
    (r"(?:UTC|GMT) ?(?=[-+])", ""),  # it takes UTC+9 to be 9 hours behind
    (r"^(\d{4}) ?[.년年] ?(\d+) ?[.월月] ?(\d+) ?[.일日]?", r"\1-\2-\3 "),
    (r"(?<=\s)(\d\d?)\.(\d\d)(?=\s*([ap]\.?m|$))", r"\1:\2"),  # 11.59pm would be 11 pm
    (r"(?:오전|午前|上午) ?([\d:]+)", r"\1 am"),
    (r"(?:오후|午後|下午) ?([\d:]+)", r"\1 pm"),
)
# A bare hour before an offset, as in 17-18, and an offset after a name, as in KST+9.
_MISREAD = r"\s\d\d? ?[-+]\d\d?$|\d ?(?![ap]m)[a-z]{3,5}[-+]\d"


def parse_zone(text: str, place: TablePlace) -> tzinfo:
    from zoneinfo import ZoneInfo

    plain = re.sub(*_SPELLINGS[0], unicodedata.normalize("NFKC", text)).upper()
    if offset := re.fullmatch(r"(?:UTC|GMT)? ?(?:([-+]) ?([01]?\d)(?::?([0-5]\d))?)?", plain):
        size = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        if "/" in text:  # EST and its like ignore summer time
            return ZoneInfo(text.replace(" ", "_"))
    except (KeyError, ValueError, OSError):
        pass
    raise place.error(f"{text!r} is not a time zone. Write one such as Asia/Seoul or UTC+9.")


def parse_time(
    text: str, place: TablePlace, zone: tzinfo | None, day_first: bool | None
) -> datetime:
    """A date alone means its last minute. `zone` applies where the text has no offset."""
    try:
        readings = _readings(unicodedata.normalize("NFKC", text), day_first)
    except (ValueError, OverflowError):
        raise place.error(f"{text!r} is not a full date. Write it as 2026-03-02 23:59.") from None
    if len(readings) > 1:
        first, second = sorted(readings)[:2]
        raise place.error(
            f"{text!r} may be {first:%Y-%m-%d} or {second:%Y-%m-%d}. "
            "Write the year first, or set date_order in deadline.txt or term.toml."
        )
    time = readings.pop()
    if time.tzinfo:
        return time
    if zone is None:
        raise place.error(f"{text!r} has no time zone. Set time_zone in deadline.txt or term.toml.")
    return time.replace(tzinfo=zone)


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    from dateutil.parser import parse

    if re.fullmatch(r"[45]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        days = float(text.replace(",", "."))
        minutes = round(days * 1440) + (1439 if days.is_integer() else 0)
        return {datetime(1899, 12, 30) + timedelta(minutes=minutes)}
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    if re.search(_MISREAD, text, re.IGNORECASE):
        raise ValueError("a number may be a time or an offset")

    def read(default: datetime, day_first: bool = False, year_first: bool = False) -> datetime:
        early, late = (
            parse(text, default=time, dayfirst=day_first, yearfirst=year_first, tzinfos=_fixed)
            for time in (default, default.replace(hour=23, minute=59))
        )
        return early if early.hour == late.hour else late  # the same hour: the text gives one

    base = datetime(2000, 1, 1)
    if read(base) != read(datetime(2004, 3, 3)):
        raise ValueError("a part of the date is missing")
    if read(base).year < 1990:
        raise ValueError("the year is mistyped")
    if re.match(r"\d{4}", text):
        return {read(base)}
    if day_first is not None:
        return {read(base, day_first)}
    return {read(base), read(base, day_first=True), read(base, year_first=True)}


def _fixed(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST name several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
