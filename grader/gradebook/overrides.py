"""overrides.csv: scores and comments that the instructor gives by hand."""

from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from grader.data.results.outline import Outline
from grader.data.tables.table import TablePlace, parse_number, parse_points, read_records, squash
from grader.gradebook.people import parse_id
from grader.gradebook.roster import EMAIL_HEADINGS, ID_HEADINGS, NAME_HEADINGS
from grader.text import one_line

STUDENT_HEADINGS = ("student", *ID_HEADINGS, *EMAIL_HEADINGS, *NAME_HEADINGS)
COMMENT_HEADINGS = ("comment", "comments", "note", "notes", "reason", "feedback", "비고", "사유")
_HEADINGS = {
    "student": STUDENT_HEADINGS,
    "exercise": ("exercise", "exercise name", "function", "question", "problem", "task", "문제"),
    "score": ("score", "new score", "points", "mark", "marks", "grade", "override", "점수"),
    "comment": COMMENT_HEADINGS,
}


class Override(Struct, frozen=True):
    place: TablePlace
    student: str
    exercise: str  # empty for the total
    score: float | None  # None for a comment alone, and where excused
    excused: bool
    comment: str
    is_share: bool = False  # the score was written as a percentage
    wording: str = ""  # of a row with a score: it differs once the row is edited

    @property
    def decides(self) -> bool:
        return self.excused or self.score is not None


def read_overrides(path: Path, outline: Outline) -> tuple[list[Override], list[str]]:
    """Also returns a warning for each row about an exercise that no longer counts."""
    overrides, warnings = [], []
    dropped = {squash(name) for name in outline.dropped} - set(map(squash, outline.points))
    # The exercise column is required: under a heading that we missed, its scores would be totals.
    for place, record in read_records(path, _HEADINGS, optional=["comment"]):
        if squash(name := record["exercise"]) in dropped:
            warnings.append(f"{place}: {name} no longer counts, so the row was not applied.")
        else:
            overrides.append(_override(place, record, outline.points))
    return overrides, warnings


def student_in(record: Mapping[str, str], place: TablePlace) -> str:
    if not record["student"]:
        raise place.error("the student is missing.")
    return parse_id(record["student"], place)


def _override(place: TablePlace, record: dict[str, str], points: Mapping[str, float]) -> Override:
    student, text = student_in(record, place), record["score"]
    comment = one_line(record["comment"])
    exercise = _exercise(record["exercise"], points, place)
    excused = text.casefold() in ("excused", "ex")
    if excused or (comment and not text):
        return Override(place, student, exercise, None, excused, comment)
    if comment.isdigit() and text.isdigit():
        raise place.error(
            f"{text},{comment} may be one number or a score and a comment. "
            f"Write {text}.{comment}, or put a word in the comment."
        )
    most = points[exercise] if exercise else sum(points.values())
    score = parse_points(text, most)
    if score is None or score > most + 1e-9:
        raise place.error(
            f"{text!r} is not a score for {exercise or 'the total'}. "
            f"Write the new score, from 0 to {most:g}."
        )
    amount, is_share = parse_number(text.removesuffix("%")), text.endswith("%")
    wording = f"{exercise} {amount:g}{'%' if is_share else ''} {comment}"
    return Override(place, student, exercise, score, False, comment, is_share, wording)


def _exercise(text: str, points: Mapping[str, float], place: TablePlace) -> str:
    if text in points:
        return text
    similar = [name for name in points if squash(name) == squash(text)]
    if len(similar) == 1:
        return similar[0]
    if squash(text) in ("", "total"):
        return ""
    raise place.error(
        f"there is no exercise {text!r}. Leave it blank for the total, "
        f"or write one of {', '.join(points)}."
    )
