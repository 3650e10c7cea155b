"""A student's standing once the gradebook's rules are applied to the raw result."""

from msgspec import Struct

from grader.results.model import Identity


class Mark(Struct, frozen=True):
    identity: Identity  # with the roster's name and email where the download has none
    score: float | None  # None where there is no mark to give: missing, or a grader fault
    max_score: float
    raw_score: float | None
    exercises: dict[str, float | None]  # after overrides, before any late penalty
    missing: bool = False  # on the roster, with no submission
    adjustments: tuple[str, ...] = ()  # for the student: each penalty or override, in a sentence
    attention: tuple[str, ...] = ()  # for the instructor: what needs a person
    matched_by_name: bool = False  # to the roster, whose ids `identity` has taken on


def is_under(score: float | None, max_score: float, percent: float | None) -> bool:
    if score is None or percent is None:
        return False
    return round(100 * score / max_score, 6) < percent
