"""Combines one student's raw result, overrides and lateness."""

from collections.abc import Mapping

from grader.gradebook.enrolment import Member
from grader.gradebook.lateness import Lateness
from grader.gradebook.overrides import Override
from grader.results.mark import Mark
from grader.results.summary import Summary


def mark_of(
    member: Member, summary: Summary | None, late: Lateness, points: Mapping[str, float]
) -> Mark:
    """Exercise overrides come first, then the late penalty. An overridden total is final."""
    raw = summary.exercises if summary else {}
    faults = summary.faults if summary else ()
    most = summary.max_score if summary else sum(points.values())
    by_hand = {o.exercise: o.score for o in member.overrides if o.exercise and o.score is not None}
    total = next((o for o in member.overrides if not o.exercise and o.decides), None)
    unsettled = [name for name in faults if name not in by_hand]
    adjustments = [_sentence(o, points.get(o.exercise, most)) for o in member.overrides]
    attention = list(member.attention)

    score = None
    if total:
        score = total.score
    elif summary is None:
        if by_hand:
            attention.append("Has overrides for exercises but no submission. Override the total.")
    elif unsettled:
        attention.append(
            f"The grader failed on {', '.join(unsettled)}, so there is no mark. "
            "Grade again, or give one in overrides.csv."
        )
    else:
        score = summary.score + sum(new - raw.get(name, 0) for name, new in by_hand.items())
        lost = min(score, most * late.percent / 100)
        score = round(max(0.0, score - lost), 6)
        if late.account:
            cost = f": {late.percent:g}% of {most:g} points deducted" if late.percent else ""
            adjustments.append(f"{late.account}{cost}.")
    if summary and not total:
        attention += _doubts(summary, late, points)

    exercises: dict[str, float | None] = {
        name: by_hand.get(name, None if name in faults else raw.get(name)) for name in points
    }
    return Mark(
        member.identity,
        score,
        most,
        summary.score if summary and not faults else None,
        exercises,
        missing=summary is None,
        adjustments=tuple(adjustments),
        attention=tuple(attention),
        matched_by_name=member.matched_by_name,
    )


def _doubts(summary: Summary, late: Lateness, points: Mapping[str, float]) -> list[str]:
    doubts = [summary.problem, late.attention]
    if summary.kept:
        doubts.append("The grader failed on the latest run, so the earlier score stands.")
    if summary.exercises and summary.exercises.keys() != points.keys():
        doubts.append("Was graded when the assignment had other exercises. Grade it again.")
    return [doubt for doubt in doubts if doubt]


def _sentence(override: Override, most: float) -> str:
    subject = override.exercise or "The total"
    if override.excused:
        said = "Excused by the instructor"
    elif override.score is None:
        said = f"Instructor's comment on {override.exercise or 'the submission'}"
    else:
        said = f"{subject} was set to {override.score:g} of {most:g} by the instructor"
    return f"{said}: {override.comment}" if override.comment else f"{said}."
