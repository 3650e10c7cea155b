"""Groups the students who failed an exercise in the same way."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from grader.data.results.model import ExerciseResult, Status, SubmissionResult


@dataclass(eq=False)
class FailureGroup:
    example: ExerciseResult
    scores: dict[str, float]  # as the checks gave them, by student
    keys: set[tuple[str, str]]

    @property
    def shared(self) -> str:
        """What its students have in common."""
        kinds = {kind for kind, _ in self.keys}
        if len(self.scores) == 1 or "not started" in kinds:
            return ""
        named = [kind for kind in ("mistake", "wrong outputs", "repair", "code") if kind in kinds]
        return " or ".join(f"the same {kind}" for kind in named)


def group_failures(results: Iterable[SubmissionResult]) -> dict[str, list[FailureGroup]]:
    """By exercise, largest first. Two failures that share any key are in one group."""
    by_key: dict[str, dict[tuple[str, str], FailureGroup]] = defaultdict(dict)
    for result in results:
        for exercise in result.exercises:
            if exercise.status is Status.PASSED or result.problem:
                continue
            known = by_key[exercise.name]
            keys = set(_keys(exercise)) or {("student", result.student)}
            met = {known[key] for key in keys if key in known}
            groups = sorted(met, key=lambda group: (-len(group.scores), min(group.scores)))
            group = groups[0] if groups else FailureGroup(exercise, {}, set())
            for other in groups[1:]:
                group.scores |= other.scores
                keys |= other.keys
            group.scores[result.student] = exercise.score
            group.keys |= keys
            known.update(dict.fromkeys(keys, group))
    return {
        name: sorted(set(known.values()), key=lambda g: (-len(g.scores), min(g.scores)))
        for name, known in by_key.items()
    }


def _keys(exercise: ExerciseResult) -> Iterator[tuple[str, str]]:
    if exercise.status is Status.NOT_STARTED:
        yield "not started", ""
    elif exercise.repair or exercise.behaviour or exercise.mistake:
        shared = {
            "repair": exercise.repair,
            "wrong outputs": exercise.behaviour,
            "mistake": exercise.mistake,  # a failure with a diagnosis has no `behaviour`
        }
        yield from ((kind, key) for kind, key in shared.items() if key)
    elif exercise.code:
        yield "code", f"{exercise.reason} {exercise.code.text}"
