"""Where a student stands on each exercise, once the instructor has had their say."""

from collections import Counter
from collections.abc import Iterable, Mapping

from grader.data.results.mark import AWAITING, Mark, QuestionMark, RubricLine
from grader.data.results.model import ExerciseResult, Status, SubmissionResult, Suspect
from grader.data.source.code import Excerpt, Location

_ROUNDING = 1e-6


def is_settled(name: str, max_score: float, mark: Mark) -> bool:
    """There are no marks left to gain here, whatever the checks said."""
    score = mark.exercises.get(name)
    full = score is not None and score >= max_score - _ROUNDING
    return full or name in mark.excused_exercises


def count_settled(exercises: Iterable[ExerciseResult], mark: Mark) -> int:
    return sum(is_settled(e.name, e.max_score, mark) for e in exercises)


def first_to_fix(result: SubmissionResult, mark: Mark) -> ExerciseResult | None:
    return next((e for e in result.to_fix if not is_settled(e.name, e.max_score, mark)), None)


def is_within(place: Location | Suspect, code: Excerpt) -> bool:
    start = code.start
    is_beside = (place.file, place.cell) == (start.file, start.cell)
    return is_beside and 0 <= place.line - start.line <= code.text.count("\n")


def verdict(exercise: ExerciseResult, mark: Mark | None) -> tuple[str, str]:
    """The style and the words of an exercise's status."""
    status = exercise.status
    if mark and exercise.name in mark.excused_exercises:
        return "excused", "excused"
    if mark and exercise.name in mark.held:
        return "excused", AWAITING
    score = mark.exercises.get(exercise.name) if mark else None
    if mark is None or score is None or abs(score - exercise.score) < _ROUNDING:
        return status.value, status.label
    if status is not Status.PASSED and is_settled(exercise.name, exercise.max_score, mark):
        return Status.PASSED.value, "full marks given"
    return status.value, f"{status.label}, mark changed"


def points_so_far(mark: Mark) -> float | None:
    return mark.so_far if mark.score is None else mark.score


def rubric_uses(answers: Iterable[QuestionMark]) -> list[tuple[RubricLine, int]]:
    return Counter(item for answer in answers for item in answer.items).most_common()


def software(versions: Mapping[str, str]) -> str:
    """As in "lossgrade 1.0, Python 3.12.1, numpy 2.1.0"."""
    return ", ".join(f"{name} {version}" for name, version in versions.items())
