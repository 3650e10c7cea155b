"""What a person decides in `grade review`. Each decision has a key, and replaces any other with it.

Points are stored as a share of the question, exercise or assignment, from 0 to 1, so that they
keep their meaning when the author changes a weight.
"""

from typing import Literal

from msgspec import Struct

from grader.data.source.code import Location

Key = tuple[str, ...]
AdjustmentKind = Literal["set", "add", "extra", "excuse"]
EVERYONE = ""  # as the student of an adjustment
TOTAL = ""  # as the exercise of an adjustment


class _Decision(Struct, frozen=True, omit_defaults=True, tag_field="is"):
    pass


class Item(_Decision, frozen=True, tag="item"):
    """A rubric item. One that the author declared has its first text as its id."""

    question: str
    id: str
    text: str
    share: float
    removed: bool = False

    @property
    def key(self) -> Key:
        return "item", self.question, self.id


class Start(_Decision, frozen=True, tag="start"):
    """Whether a question's rubric items are added to full marks or to 0."""

    question: str
    from_full: bool

    @property
    def key(self) -> Key:
        return "start", self.question


class HandMark(_Decision, frozen=True, tag="mark"):
    student: str
    question: str
    answer: str  # `Answer.digest` of what the marker saw
    items: tuple[Item, ...] = ()  # as they were, in case the author takes one out of the course
    share: float | None = None  # a typed score, which stands instead of the items' sum

    @property
    def key(self) -> Key:
        return "mark", self.student, self.question


class Remark(_Decision, frozen=True, tag="remark"):
    """A comment on the answer to a question."""

    student: str
    question: str
    text: str

    @property
    def key(self) -> Key:
        return "remark", self.student, self.question


class LineRemark(_Decision, frozen=True, tag="line"):
    student: str
    location: Location
    text: str
    attempt: str  # `Attempt.digest` of what the marker saw

    @property
    def key(self) -> Key:
        place = self.location
        return "line", self.student, place.file, str(place.cell or ""), str(place.line)


class Adjustment(_Decision, frozen=True, tag="adjustment"):
    student: str
    exercise: str
    kind: AdjustmentKind
    share: float = 0
    reason: str = ""
    attempt: str = ""  # `Attempt.digest` of what the marker saw

    @property
    def decides(self) -> bool:
        return self.kind in ("set", "excuse")

    @property
    def key(self) -> Key:
        """Additions for different reasons add up. The same one, made twice, counts once."""
        slot = ("set",) if self.decides else (self.kind, self.reason)
        return "adjustment", self.student, self.exercise, *slot


class Acceptance(_Decision, frozen=True, tag="acceptance"):
    """Lets the checks' score count for an exercise that was held for a person."""

    student: str
    exercise: str
    attempt: str  # `Attempt.digest` of what the marker saw
    evidence: str  # `ExerciseResult.held`, as the marker saw it

    @property
    def key(self) -> Key:
        return "acceptance", self.student, self.exercise


Decision = Item | Start | HandMark | Remark | LineRemark | Adjustment | Acceptance
