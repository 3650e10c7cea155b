"""deadline.txt and extensions.csv: when the work was due, and what lateness costs."""

import re
from collections.abc import Mapping
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Any

from msgspec import Struct

from grader.data.tables.table import (
    TablePlace,
    parse_number,
    read_any_copy,
    read_records,
    read_text,
    squash,
)
from grader.data.tables.times import parse_time, parse_zone
from grader.gradebook.overrides import COMMENT_HEADINGS, STUDENT_HEADINGS, student_in

_ZONES = ("time_zone", "download_time_zone")
_NUMBERS = ("percent_per_day", "max_percent", "grace_minutes", "marked_late_percent")
_SETTINGS = {squash(name): name for name in ("due", "date_order", *_ZONES, *_NUMBERS)}
_HEADINGS = {
    "student": STUDENT_HEADINGS,
    "due": ("due", "due date", "new due date", "deadline", "new deadline", "extension", "until"),
    "submitted": ("submitted", "submitted at", "submission time"),
    "comment": COMMENT_HEADINGS,
}


class Deadline(Struct, frozen=True):
    due: datetime | None = None
    time_zone: tzinfo | None = None
    download_time_zone: tzinfo | None = None
    percent_per_day: float = 0
    max_percent: float = 100
    grace_minutes: float = 0
    marked_late_percent: float | None = None
    day_first: bool | None = None


class Extension(Struct, frozen=True):
    place: TablePlace
    student: str
    due: datetime | None
    waived: bool
    submitted: datetime | None  # replaces the download's time


def read_deadline(
    path: Path | None, of_term: Mapping[str, tuple[str, TablePlace]] | None = None
) -> Deadline:
    """The file's settings replace those `of_term`, but the two must agree on the due date."""
    own, of_term = read_settings(path) if path else {}, of_term or {}
    settings = {**of_term, **own}
    zones = {name: parse_zone(*settings[name]) for name in _ZONES if name in settings}
    numbers: dict[str, Any] = {n: _number(n, *settings[n]) for n in _NUMBERS if n in settings}
    day_first = _day_first(*settings["date_order"]) if "date_order" in settings else None
    due = None
    if "due" in settings:
        due = parse_time(*settings["due"], zones.get("time_zone"), day_first)
        if "due" in own and "due" in of_term and due != read_deadline(None, of_term).due:
            raise own["due"][1].error("term.toml gives another due date. Keep one of the two.")
    elif "percent_per_day" in own:
        raise own["percent_per_day"][1].error("percent_per_day needs a due date. Set due.")
    zone = zones.get("time_zone", due.tzinfo if due else None)
    return Deadline(due, zone, zones.get("download_time_zone"), day_first=day_first, **numbers)


def read_settings(path: Path) -> dict[str, tuple[str, TablePlace]]:
    return {name: (value, place) for place, (name, value) in read_any_copy(path, _settings)}


def read_extensions(path: Path, rule: Deadline) -> list[Extension]:
    records = read_records(path, _HEADINGS, optional=["submitted", "comment"])
    return [_extension(place, record, rule) for place, record in records]


def read_term_extensions(path: Path, rules: Mapping[str, Deadline]) -> dict[str, list[Extension]]:
    """By assignment."""
    names = {squash(name): name for name in rules}
    extensions: dict[str, list[Extension]] = {name: [] for name in rules}
    headings = {**_HEADINGS, "assignment": ("assignment",)}
    for place, record in read_records(path, headings, optional=["submitted", "comment"]):
        given = record["assignment"]
        if not (name := given if given in rules else names.get(squash(given))):
            raise place.error(f"the assignment must be one of {', '.join(rules)}, not {given!r}.")
        extensions[name].append(_extension(place, record, rules[name]))
    return extensions


def _extension(place: TablePlace, record: Mapping[str, str], rule: Deadline) -> Extension:
    student, due, submitted = student_in(record, place), record["due"], record["submitted"]
    if not due and not submitted:
        raise place.error("the due date is missing. Write a date, or the word waived.")
    waived = due.casefold() == "waived"
    until = _time(due, place, rule) if due and not waived else None
    handed_in = _time(submitted, place, rule) if submitted else None
    return Extension(place, student, until, waived, handed_in)


def _time(text: str, place: TablePlace, rule: Deadline) -> datetime:
    time = parse_time(text, place, rule.time_zone, rule.day_first)
    if rule.due and (rule.due - time).days > 180:  # it would have no effect, and nobody would know
        raise place.error(
            f"{text!r} reads as {time:%Y-%m-%d}, long before the due date. Check the year."
        )
    return time


def _settings(path: Path) -> list[tuple[TablePlace, tuple[str, str]]]:
    settings = {}
    for number, line in enumerate(read_text(path).splitlines(), 1):
        place = TablePlace(path, number)
        key, *rest = re.split("[=:]", line.partition("#")[0], maxsplit=1)
        if not squash(key):
            continue
        name = _SETTINGS.get(squash(key))
        if name is None or not rest:
            raise place.error(
                f"{line.strip()!r} is not a setting. Write name = value, "
                f"with one of {', '.join(_SETTINGS.values())}."
            )
        if name in settings:
            raise place.error(f"{name} is set twice. Keep one.")
        if value := rest[0].strip().strip("\"'“”‘’"):
            settings[name] = (place, (name, value))
    return list(settings.values())


def _day_first(text: str, place: TablePlace) -> bool:
    if squash(text) not in ("dayfirst", "monthfirst"):
        raise place.error(f"date_order must be day first or month first, not {text!r}.")
    return squash(text) == "dayfirst"


def _number(name: str, text: str, place: TablePlace) -> float:
    number, percent = parse_number(text.removesuffix("%")), "percent" in name
    if number is None or (percent and number > 100):
        raise place.error(f"{name} must be a number from 0{' to 100' * percent}, not {text!r}.")
    if percent and 0 < number < 1 and not text.endswith("%"):
        raise place.error(f"{text} may mean {number:g}% or {number * 100:g}%. Write one of those.")
    return number
