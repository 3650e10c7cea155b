"""Dates and times as people and spreadsheets write them. Nothing ambiguous is guessed."""

import re
import unicodedata
from datetime import datetime, timedelta, timezone, tzinfo

from grader.gradebook.table import Place


def parse_zone(text: str, place: Place) -> tzinfo:
    from zoneinfo import ZoneInfo

    if offset := re.fullmatch(r"(?:UTC|GMT)? ?(?:([-+])([01]?\d)(?::?([0-5]\d))?)?", text.upper()):
        size = timedelta(hours=int(offset[2] or 0), minutes=int(offset[3] or 0))
        return timezone(-size if offset[1] == "-" else size)
    try:
        if "/" in text:  # EST and its like ignore summer time
            return ZoneInfo(text.replace(" ", "_"))
    except (KeyError, ValueError, OSError):
        pass
    raise place.error(f"{text!r} is not a time zone. Write one such as Asia/Seoul or UTC+9.")


def parse_time(text: str, place: Place, zone: tzinfo | None, day_first: bool | None) -> datetime:
    """A date alone means its last minute. `zone` applies where the text has no offset."""
    try:
        readings = _readings(unicodedata.normalize("NFKC", text), day_first)
    except (ValueError, OverflowError):
        raise place.error(f"{text!r} is not a full date. Write it as 2026-03-02 23:59.") from None
    if len(readings) > 1:
        first, second = sorted(readings)[:2]
        raise place.error(
            f"{text!r} may be {first:%Y-%m-%d} or {second:%Y-%m-%d}. "
            "Write the year first, or set date_order in deadline.txt."
        )
    time = readings.pop()
    if time.tzinfo:
        return time
    if zone is None:
        raise place.error(f"{text!r} has no time zone. Set time_zone in deadline.txt.")
    return time.replace(tzinfo=zone)


def _readings(text: str, day_first: bool | None) -> set[datetime]:
    from dateutil.parser import parse

    if re.fullmatch(r"[45]\d{4}([.,]\d+)?", text):  # a spreadsheet's count of days
        days = float(text.replace(",", "."))
        minutes = round(days * 1440) + (1439 if days.is_integer() else 0)
        return {datetime(1899, 12, 30) + timedelta(minutes=minutes)}
    text = re.sub(r"(?:UTC|GMT) ?(?=[-+])", "", text)  # dateutil reads UTC+9 as 9 hours behind
    text = re.sub(r"^(\d{4})\. ?(\d+)\. ?(\d+)\.?", r"\1-\2-\3", text)
    timed = re.search(r"\d:\d|\d ?[ap]\.?m|\dT\d|\dh", text, re.IGNORECASE)
    hour, minute = (0, 0) if timed else (23, 59)

    def read(default: datetime, day_first: bool = False, year_first: bool = False) -> datetime:
        default = default.replace(hour=hour, minute=minute)
        return parse(
            text, default=default, dayfirst=day_first, yearfirst=year_first, tzinfos=_fixed
        )

    base = datetime(2000, 1, 1)
    if read(base) != read(datetime(2004, 3, 3)):
        raise ValueError("a part of the date is missing")
    if re.match(r"\d{4}", text):
        return {read(base)}
    if day_first is not None:
        return {read(base, day_first)}
    return {read(base), read(base, day_first=True), read(base, year_first=True)}


def _fixed(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST name several zones")
    return None if offset is None else timezone(timedelta(seconds=offset))
