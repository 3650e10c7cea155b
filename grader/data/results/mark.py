"""A student's standing once the gradebook's rules are applied to the raw result."""

from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from grader.data.results.model import Identity
from grader.data.source.code import Location

AWAITING = "awaiting marking"


class RubricLine(Struct, frozen=True):
    text: str
    points: float  # negative for a deduction


class QuestionMark(Struct, frozen=True):
    """A question marked by hand. Its points are on the same scale as the exercises'."""

    name: str
    score: float | None  # after adjustments; None where it awaits marking or is excused
    max_score: float
    awaiting: bool = False
    items: tuple[RubricLine, ...] = ()  # those that the marker gave this answer
    comment: str = ""
    prompt: str = ""  # Markdown


class LineComment(Struct, frozen=True):
    location: Location  # its `text` is the line as it was when the comment was made
    text: str
    outdated: bool = False  # the student has handed in other files since, so the line may differ


class Doubt(NamedTuple):
    """Something that a person must look at. While it `holds`, there is no score."""

    student: str  # empty where it concerns the whole class
    subject: str  # an exercise or a question; empty for the total
    text: str
    id: str  # differs whenever the evidence does
    holds: bool = True

    @property
    def advice(self) -> str:
        return f"{self.text} Look at it in `grade review`."


class InTerm(Struct, frozen=True):
    """How one piece of work stands in its term."""

    seats: tuple[int, ...]  # the positions on the term's roster of those whose work it is
    free_until: datetime | None  # with extensions and late days; None where there is no deadline
    days_late: int
    days_spent: int  # of the free late days
    days_left: int | None  # after this assignment; None where the term gives none
    may_be: tuple[int, ...] = ()  # without a seat: those whose work it may be


class Mark(Struct, frozen=True):
    identity: Identity  # with the roster's name and email where the download has none
    score: float | None  # None where there is no mark: missing, excused, awaiting or a grader fault
    max_score: float
    raw_score: float | None
    exercises: dict[str, float | None]  # and questions: after overrides, before any late penalty
    missing: bool = False  # on the roster, with no submission
    adjustments: tuple[str, ...] = ()  # for the student: each penalty or override, in a sentence
    attention: tuple[str, ...] = ()  # for the instructor: what needs a person
    matched_by_name: bool = False  # to the roster, whose ids `identity` has taken on
    excused: bool = False  # from the whole assignment
    excused_exercises: tuple[str, ...] = ()  # left out; the rest are scaled up to `max_score`
    questions: tuple[QuestionMark, ...] = ()
    comments: tuple[LineComment, ...] = ()
    so_far: float | None = None  # while questions await marking: the points of all the rest
    held: tuple[str, ...] = ()  # the exercises, or "the total", that a doubt holds
    doubts: tuple[Doubt, ...] = ()  # `attention` has each one's advice
    adjusted: bool = False  # by a person or a late penalty; a comment alone is no adjustment
    in_term: InTerm | None = None

    @property
    def is_final(self) -> bool:
        return self.score is not None or self.excused

    @property
    def awaiting(self) -> tuple[str, ...]:
        """The exercises and questions that a person must mark before there is a score."""
        return (*self.held, *(question.name for question in self.questions if question.awaiting))

    @property
    def status(self) -> str:
        if self.missing:
            return "missing"
        if self.score is not None:
            return "graded"
        return AWAITING if self.awaiting else "no mark"

    @property
    def why_no_score(self) -> str:
        return "excused" if self.excused else self.status

    def standing(self, name: str) -> float | str:
        """The score of an exercise or a question, or else why there is none."""
        if (score := self.exercises.get(name)) is not None:
            return score
        if name in self.excused_exercises:
            return "excused"
        return AWAITING if name in self.awaiting else "no mark"


def is_under(score: float | None, max_score: float, percent: float | None) -> bool:
    if score is None or percent is None or not max_score:
        return False
    return round(100 * score / max_score, 6) < percent
