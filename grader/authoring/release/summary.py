"""Tells an author in a few lines what each exercise checks and enforces."""

from collections.abc import Iterator

from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.plan import ExercisePlan
from grader.exercises.cases.settled import remarks
from grader.exercises.course.exercise import Exercise
from grader.exercises.course.loaded_assignment import LoadedAssignment


def summary(loaded: LoadedAssignment, seed: int) -> Iterator[str]:
    assignment, plans = loaded.assignment, plan_for(loaded, seed).exercises
    for name, points in assignment.shares.items():
        worth = f"{name}: {points:g} point{'s' * (points != 1)}"
        if name in assignment.questions:
            yield f"{worth}, marked by hand"
        else:
            yield worth
            yield from (f"  {line}" for line in _lines(assignment.exercises[name], plans[name]))
    total, allowed = sum(assignment.shares.values()), ", ".join(assignment.allowed)
    yield f"Total: {total:g}. Packages that answers may use: {allowed}."


def _lines(exercise: Exercise, plan: ExercisePlan) -> Iterator[str]:
    for label, is_edge in ("checks", False), ("edge checks", True):
        names = [check.name for check in plan.checks if (check.kind == "edge") is is_edge]
        yield from [f"{label}: {', '.join(names)}"] * bool(names)
    compared = f"{len(plan.calls)} calls, compared within {exercise.tolerance:g}"
    if exercise.validator:
        compared = f"results are judged by {exercise.validator.name}"
    lists = {
        "must change": exercise.changes,
        "may change": exercise.may_change,
        "may not call": exercise.forbid,
        "follows through from": exercise.uses,
    }
    rules = [
        exercise.form.goal() or compared * bool(plan.calls),
        "your rule for ties" * bool(exercise.ties),
        "your rule for kinks" * bool(exercise.kinks),
        "integers, not floats" * exercise.integers,
        "no Python loops" * exercise.must_vectorise,
        *(f"{rule} {', '.join(names)}" for rule, names in lists.items() if names),
    ]
    yield from [f"rules: {'; '.join(filter(None, rules))}"] * any(rules)
    yield from remarks(plan.left_out)
