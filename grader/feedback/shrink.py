"""Has Hypothesis look for a simpler input on which a property fails."""

from grader.data.values.arguments import encode
from grader.exercises.cases.seeded import Drawn
from grader.exercises.cases.strategies import simplest
from grader.exercises.checks.check_plan import Case, FailedCase
from grader.exercises.runs.exercise_run import ExerciseRun


def shrunk(run: ExerciseRun, failure: FailedCase) -> FailedCase:
    """Changes what is shown, never the mark."""
    check = next(each for each in run.key.exercise.checks if each.name == failure.check.name)
    if not check.arity or run.stop:
        return failure

    def attempt(drawn: Drawn) -> FailedCase | None:
        found = failure.check.judge(run, Case([], False, encode(drawn.args)))
        return found if found and type(found.error) is type(failure.error) else None

    drawn = simplest(check.inputs, lambda drawn: attempt(drawn) is not None)
    simpler = attempt(drawn) if drawn else None
    run.stop = None  # a limit met while searching is not the student's result
    return simpler or failure
