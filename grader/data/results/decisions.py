"""What a person decides in `grade review`. Each decision has a key, and replaces any other with it.

Points are stored as a share of the question, exercise or assignment, from 0 to 1, so that they
keep their meaning when the author changes a weight.
"""

from typing import Literal

from msgspec import Struct

from grader.data.results.summary import Summary
from grader.data.source.code import Location

Key = tuple[str, ...]
AdjustmentKind = Literal["set", "add", "extra", "excuse"]
EVERYONE = ""  # as the student of an adjustment
TOTAL = ""  # as the exercise of an adjustment
NO_WORK = "none"  # as the attempt of an adjustment for a student who had handed nothing in


class _Decision(Struct, frozen=True, omit_defaults=True, tag_field="is"):
    pass


class Item(_Decision, frozen=True, cache_hash=True, tag="item"):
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
    """Whether the items of a question's next marks are added to full marks or to 0."""

    question: str
    from_full: bool

    @property
    def key(self) -> Key:
        return "start", self.question


class HandMark(_Decision, frozen=True, tag="mark"):
    """Its score is `base` plus its items, or without a `base`, the typed score."""

    student: str
    question: str
    answer: str  # `AnswerLocation.digest` of what the marker saw
    # The items as the author declared them. One that a marker added is stored here as removed.
    items: tuple[Item, ...] = ()
    share: float | None = None  # the score that was typed, if any
    base: float | None = None
    documents: str = ""  # `Summary.documents` of what the marker saw

    @property
    def is_fixed(self) -> bool:
        """A typed score stands until an item is given or taken away."""
        return self.base is None and self.share is not None

    def is_for(self, work: Summary) -> bool:
        same_answer = self.answer == work.answers.get(self.question, "")
        return same_answer and self.documents in ("", work.documents)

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
    beside: int = 0  # the comments on earlier work that have the same line number

    @property
    def key(self) -> Key:
        place = self.location
        key = "line", self.student, place.file, str(place.cell or ""), str(place.line)
        return (*key, str(self.beside)) if self.beside else key


class Adjustment(_Decision, frozen=True, tag="adjustment"):
    student: str
    exercise: str
    kind: AdjustmentKind
    share: float = 0
    reason: str = ""
    attempt: str = ""  # `Attempt.digest` of what the marker saw; empty where it is not known
    checked: float | None = None  # `Summary.checked`, as the marker saw it
    knew: tuple[Key, ...] | None = None  # the slots that were taken; None for overrides.csv

    @property
    def decides(self) -> bool:
        return self.kind in ("set", "excuse")

    @property
    def slot(self) -> Key:
        """Additions for different reasons add up. The same one, made twice, counts once."""
        return ("set",) if self.decides else (self.kind, self.reason)

    @property
    def key(self) -> Key:
        return "adjustment", self.student, self.exercise, *self.slot


class Acceptance(_Decision, frozen=True, tag="acceptance"):
    """Lets a score count in spite of a doubt."""

    student: str
    doubt: str  # `Doubt.id`
    unseen: bool = False  # the score counted in format 1, and nobody has looked yet

    @property
    def key(self) -> Key:
        return "unseen" if self.unseen else "acceptance", self.student, self.doubt


class Merge(_Decision, frozen=True, tag="merge"):
    """Records the changes that one merge took in, so that it can be undone."""

    taken: tuple[str, ...]
    before: tuple[str, ...]  # the latest changes to the same keys, before the merge

    @property
    def key(self) -> Key:
        return "merge", self.taken[0]


Decision = Item | Start | HandMark | Remark | LineRemark | Adjustment | Acceptance | Merge
