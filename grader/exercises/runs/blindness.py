"""Tells whether an answer looks at its input at all."""

from grader.data.values.compare import agrees
from grader.data.values.outputs import OutputReader, Raised
from grader.exercises.runs.exercise_run import ExerciseRun


def is_blind(run: ExerciseRun) -> bool:
    """Is there no sign that the answer looks at its input's values?"""
    twins = run.key.plan.probes.twins
    return bool(twins) and not any(tells_apart(run.probed, pair) for pair in twins)


def tells_apart(results: OutputReader | None, pair: tuple[int, int]) -> bool:
    if results is None:
        return False
    first, second = results[pair[0]], results[pair[1]]
    if isinstance(first, Raised) or isinstance(second, Raised):
        return False
    if results.layouts[pair[0]] != results.layouts[pair[1]]:
        return True
    identical = results.numbers(pair[0]).tobytes() == results.numbers(pair[1]).tobytes()
    return not (identical or agrees(first, second, 1e-12))
