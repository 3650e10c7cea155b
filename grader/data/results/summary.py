"""The small part of a result that the gradebook needs, and how it changed in a regrade."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult

Basis = tuple[str, float | None]  # the attempt and the checks' share that a decision rests on


class Summary(Struct, frozen=True, omit_defaults=True):
    identity: Identity
    score: float
    max_score: float
    exercises: dict[str, float]
    faults: tuple[str, ...] = ()  # the exercises on which the grader failed
    problem: str | None = None
    kept: bool = False  # the grader failed on a later run, so this earlier result stands
    attempt: str = ""  # `Attempt.digest`; empty where the files were not kept
    answers: dict[str, str] = {}  # `AnswerLocation.digest`, by question
    held: dict[str, str] = {}  # `ExerciseResult.held`, by exercise
    documents: str = ""  # a digest of the other files, to which an answer may refer
    overridden: dict[str, Basis] = {}  # by `Override.wording`: what each row was written for

    @property
    def faulted(self) -> bool:
        return bool(self.faults)

    def checked(self, exercise: str, points: Mapping[str, float]) -> float | None:
        """The share of an exercise that the checks gave. For "", the sum of all those shares."""
        shares = {n: score / points[n] for n, score in self.exercises.items() if points.get(n)}
        return shares.get(exercise) if exercise else sum(shares.values())


class ScoreChange(Struct, frozen=True):
    """Raw scores before and after a regrade."""

    student: str
    before: float
    after: float
    exercises: dict[str, tuple[float | None, float | None]]  # those that differ; None is absent


def summarise(result: SubmissionResult) -> Summary:
    return Summary(
        result.identity,
        result.score,
        result.max_score,
        {e.name: e.score for e in result.exercises},
        tuple(e.name for e in result.exercises if e.status is Status.GRADER_FAULT),
        result.problem,
        held={e.name: e.held for e in result.exercises if e.held},
    )


def change_between(old: Summary, new: Summary) -> ScoreChange | None:
    pairs = {n: (old.exercises.get(n), new.exercises.get(n)) for n in old.exercises | new.exercises}
    differing = {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}
    if not differing and old.score == new.score:
        return None
    return ScoreChange(new.identity.student, old.score, new.score, differing)


def beyond_weights(
    change: ScoreChange, old: SubmissionResult, new: SubmissionResult
) -> ScoreChange | None:
    """None where the share of the points is the same, overall and in each exercise of both."""

    def same(
        before: ExerciseResult | SubmissionResult, after: ExerciseResult | SubmissionResult
    ) -> bool:
        if before.max_score == after.max_score or not (before.max_score and after.max_score):
            return before.score == after.score
        rounding = 0.005 / before.max_score + 0.005 / after.max_score
        return abs(before.score / before.max_score - after.score / after.max_score) <= rounding

    earlier = {e.name: e for e in old.exercises}
    both = [e for e in new.exercises if e.name in earlier]
    unmoved = {e.name for e in both if same(earlier[e.name], e)}
    if len(unmoved) == len(both) and same(old, new):
        return None
    moved = {name: pair for name, pair in change.exercises.items() if name not in unmoved}
    return replace(change, exercises=moved)
