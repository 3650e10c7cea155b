"""Has Hypothesis look for a simpler input on which a property fails."""

from grader.cases.plan import Case
from grader.cases.seeded import Drawn
from grader.cases.strategies import simplest
from grader.judge.exercise_run import ExerciseRun
from grader.judge.verdicts import FailedCase, authored
from grader.values.arguments import encode


def shrunk(run: ExerciseRun, failure: FailedCase) -> FailedCase:
    """Changes what is shown, never the mark."""
    check = run.key.authored.get(failure.check.name)
    if check is None or not check.arity or run.stop:
        return failure

    def attempt(drawn: Drawn) -> FailedCase | None:
        found = authored(run, failure.check, Case([], False, encode(drawn.args)))
        return found if found and type(found.error) is type(failure.error) else None

    drawn = simplest(check.inputs, lambda drawn: attempt(drawn) is not None)
    simpler = attempt(drawn) if drawn else None
    run.stop = None  # a limit met while searching is not the student's result
    return simpler or failure
