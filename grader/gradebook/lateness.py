"""The late rule. A penalty is never given on a guess."""

import math
from datetime import datetime, timedelta, timezone

from msgspec import Struct

from grader.data.results.model import Identity
from grader.gradebook.deadline import Deadline, Extension


class Lateness(Struct, frozen=True):
    percent: float = 0  # of the assignment's points
    account: str = ""  # for the student
    attention: str = ""
    warning: str = ""  # said once for the class, with the students whom it concerns


def lateness(who: Identity, rule: Deadline, extension: Extension | None) -> Lateness:
    if extension and extension.waived:
        return Lateness(account="The deadline was waived")
    extended = extension.due if extension else None
    due = max(filter(None, (rule.due, extended)), default=None)
    submitted = extension.submitted if extension else None
    if not submitted and who.submitted_at:
        from dateutil.parser import isoparse

        submitted = isoparse(who.submitted_at)
    if due and submitted:
        return _by_time(submitted, due, rule)
    if who.late:
        return _by_marker(rule, extended is not None)
    if due and who.platform != "canvas":  # Canvas marks every late submission
        return Lateness(
            warning="No late rule was applied where the download gives no time "
            "(add one under submitted in extensions.csv)"
        )
    return Lateness()


def _by_time(submitted: datetime, due: datetime, rule: Deadline) -> Lateness:
    zone, warning = rule.time_zone or due.tzinfo, ""
    if submitted.tzinfo is None:
        submitted = submitted.replace(tzinfo=rule.download_time_zone or zone)
        if rule.download_time_zone is None:
            warning = (
                f"Times without a zone were read as {zone} "
                "(set download_time_zone in deadline.txt to confirm or change this)"
            )
    submitted, due = (t.astimezone(zone).replace(second=0, microsecond=0) for t in (submitted, due))
    if (submitted.astimezone(timezone.utc) - due).total_seconds() <= rule.grace_minutes * 60:
        return Lateness(warning=warning)
    # Within one zone this counts by the wall clock, so summer time moves no day's end.
    days = max(1, math.ceil((submitted - due) / timedelta(days=1)))
    return Lateness(
        min(days * rule.percent_per_day, rule.max_percent),
        f"{days} day{'s' * (days > 1)} late (due {due:%Y-%m-%d %H:%M %Z}, "
        f"submitted {submitted:%Y-%m-%d %H:%M})",
        warning=warning,
    )


def _by_marker(rule: Deadline, extended: bool) -> Lateness:
    if extended:
        return Lateness(
            attention="Marked late, with an extension but no time to hold against it. No penalty "
            "was applied. Add the time under submitted in extensions.csv."
        )
    if rule.marked_late_percent is None:
        return Lateness(
            attention="Marked late by the platform. No penalty was applied. Set "
            "marked_late_percent in deadline.txt, or add the time in extensions.csv."
        )
    return Lateness(min(rule.marked_late_percent, rule.max_percent), "Marked late by the platform")
