"""Tells which attempt counts when a student is in more than one download."""

from collections.abc import Mapping
from datetime import datetime

from grader.data.results.model import Identity
from grader.errors import UsageError
from grader.platforms.download import DownloadedStudent, has_code
from grader.platforms.known import platform_of
from grader.text import one_line


def time_apart(one: Identity, other: Identity) -> float | None:
    """The seconds by which `one` was handed in later. None where the downloads do not say."""
    try:
        first, second = (datetime.fromisoformat(who.submitted_at) for who in (one, other))
        return (first - second).total_seconds()
    except (ValueError, TypeError):  # no time, or a zone on one side only
        return None


def latest_of(downloads: Mapping[str, list[DownloadedStudent]]) -> list[DownloadedStudent]:
    """Everyone once. `downloads` has the students by the path that they were found in."""
    kept: list[DownloadedStudent] = []
    seen: dict[tuple[str, ...], tuple[str, int]] = {}
    for path, students in downloads.items():
        for student in students:
            who = student.identity
            # A group may have the same number as a student.
            name = who.name if platform_of(who.platform).renumbers else ""
            key = who.platform, who.student, name
            other, place = seen.setdefault(key, (path, len(kept)))
            if other == path or not who.platform:
                kept.append(student)
                continue
            later = time_apart(who, kept[place].identity)
            if student.sequence and kept[place].sequence:
                later = student.sequence - kept[place].sequence
            if later is None:
                message = (
                    f"{who.student} is in both {other} and {path}, and they do not say which"
                    " attempt is later. Grade them in turn into one --out folder, the newest last."
                )
                raise UsageError(one_line(message))
            if (has_code(student.files), later) > (has_code(kept[place].files), 0):
                kept[place] = student
    return kept
