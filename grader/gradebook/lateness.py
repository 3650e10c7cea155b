"""The late rule. A penalty is never given on a guess."""

import math
from datetime import datetime, timedelta, timezone
from functools import lru_cache

from msgspec import Struct

from grader.data.results.model import Identity
from grader.gradebook.deadline import Deadline, Extension
from grader.platforms.known import platform_of


class Lateness(Struct, frozen=True):
    percent: float = 0  # of the assignment's points
    account: str = ""  # for the student
    attention: str = ""
    warning: str = ""  # said once for the class, with the students whom it concerns
    days: int = 0
    free_days: int = 0  # those of `days` that the term's late days pay for


def own_due(who: Identity, rule: Deadline, extension: Extension | None) -> datetime | None:
    """An extension that the instructor typed counts before one from the course site."""
    if extension and extension.waived:
        return None
    extended = (extension.due if extension else None) or _time(who.extended_to)
    return max(filter(None, (rule.due, extended)), default=None)


@lru_cache(20_000)
def _time(text: str) -> datetime | None:
    if not text:
        return None
    from dateutil.parser import isoparse

    return isoparse(text)


def lateness(
    who: Identity, rule: Deadline, extension: Extension | None, free: int = 0, moved: bool = False
) -> Lateness:
    """`free` late days may be spent. `moved` means that `rule` is not the class's own."""
    if extension and extension.waived:
        return Lateness(account="The deadline was waived")
    due = own_due(who, rule, extension)
    submitted = (extension.submitted if extension else None) or _time(who.submitted_at)
    if due and submitted:
        return _by_time(submitted, due, rule, free)
    if who.late:
        return _by_marker(rule, bool(free or moved or (extension and extension.due)))
    if due and not platform_of(who.platform).marks_late:
        return Lateness(
            warning="No late rule was applied where the download gives no time "
            "(add one under submitted in extensions.csv)"
        )
    return Lateness()


def _by_time(submitted: datetime, due: datetime, rule: Deadline, free: int) -> Lateness:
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
    spent = min(days, free)
    account = (
        f"{days} day{'s' * (days > 1)} late (due {due:%Y-%m-%d %H:%M %Z}, "
        f"submitted {submitted:%Y-%m-%d %H:%M})"
    )
    if spent:
        account += f", with {spent} free late day{'s' * (spent > 1)} used"
    percent = min((days - spent) * rule.percent_per_day, rule.max_percent)
    return Lateness(percent, account, "", warning, days, spent)


def _by_marker(rule: Deadline, extended: bool) -> Lateness:
    if extended:
        return Lateness(
            attention="Marked late, with an extension or late days but no time to hold against "
            "them. No penalty was applied. Add the time under submitted in extensions.csv."
        )
    if rule.marked_late_percent is None:
        return Lateness(
            attention="Marked late by the platform. No penalty was applied. Set "
            "marked_late_percent in deadline.txt, or add the time in extensions.csv."
        )
    return Lateness(min(rule.marked_late_percent, rule.max_percent), "Marked late by the platform")
