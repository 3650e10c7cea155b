"""Brightspace: `<user id>-<assignment id> - <name> - <time>`, as a folder or a prefix."""

import re
import unicodedata
from datetime import datetime
from typing import NamedTuple

from grader.data.results.model import Identity
from grader.data.uploads.tree import Node
from grader.submissions.platforms.download import (
    Download,
    Student,
    as_handed_in,
    gather,
    latest,
    split,
)

_IDS = re.compile(r"([0-9]+)-[0-9]+")
_TIME = re.compile(
    r"(?P<date>.*[0-9]{4}.*?)\s(?P<hour>[0-9]{1,2})[:_.h]?(?P<minute>[0-9]{2})(?P<half>\s?\D*)"
)
# How the months start in English, French, Spanish, Portuguese, German and Dutch.
_MONTHS = (
    "jan|ene", "fe[bv]", "ma+r|mrt", "a[pvb]r", "ma[yi]|mei", "jun|juin",
    "jul|juil", "aug|aou|ago", "se[pt]", "o[cku]t", "nov", "de[cz]|dic",
)  # fmt: skip


class Name(NamedTuple):
    user: str
    name: str
    username: str
    time: str  # as written
    file: str


def parse(text: str) -> Name | None:
    parts = text.split(" - ")
    ids = _IDS.fullmatch(parts[0])
    times = (i for i, part in enumerate(parts[:6]) if i > 1 and _TIME.fullmatch(part[:60]))
    if not ids or not (at := next(times, None)):
        return None
    has_username = at > 2 and " " not in parts[1]
    name = " - ".join(parts[1 + has_username : at])
    return Name(ids[1], name, parts[1] * has_username, parts[at], " - ".join(parts[at + 1 :]))


def parse_time(text: str) -> str:
    """ISO 8601, or empty where the date is unknown or could be read in two ways."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text[:60])).lower()
    if not (match := _TIME.fullmatch(unicodedata.normalize("NFC", plain))):
        return ""
    numbers = [int(number) for number in re.findall("[0-9]+", match["date"])]
    months = [n for n, start in enumerate(_MONTHS, 1) if re.search(rf"\b({start})", match["date"])]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    hour, words = int(match["hour"]), match["date"] + match["half"]
    if half := re.search(r"(\bp\.? ?m\b|오후|午後|下午)|\ba\.? ?m\b|오전|午前|上午", words):
        hour = hour % 12 + (12 if half[1] else 0)
    try:
        year, month, day = numbers
        return datetime(year, month, day, hour, int(match["minute"])).isoformat()
    except (ValueError, OverflowError):
        return ""


def read(nodes: list[Node]) -> Download | None:
    found, rest = split(nodes, parse)
    people: dict[str, list[tuple[Name, Node]]] = {}
    for name, node in found:
        people.setdefault(name.user, []).append((name, node))
    return Download("Brightspace", list(map(_student, people.values())), rest) if found else None


def _student(files: list[tuple[Name, Node]]) -> Student:
    attempts: dict[str, list[Node]] = {}
    times = {written: parse_time(written) for written in {name.time for name, _ in files}}
    for name, node in files:
        attempts.setdefault(times[name.time], []).append(as_handed_in(node, name.file))
    time, folder, notes = latest(attempts)
    aliases = (name.username,) if name.username else ()
    identity = Identity(
        name.user, name.name, platform="brightspace", aliases=aliases, submitted_at=time
    )
    entries = tuple(node.name for name, node in files if times[name.time] == time)
    if not (unknown := sorted(written for written in times if not times[written])):
        return Student(identity, folder, notes, entries=entries)
    cause = f'The time "{unknown[0]}" cannot be read'
    if len(times) == 1:
        return Student(identity, folder, (f"{cause}, so no deadline applies.",), entries=entries)
    problem = f"{cause}, so the latest attempt is unknown. Download with month names in English."
    return Student(identity, gather([]), problem=problem, entries=entries)
