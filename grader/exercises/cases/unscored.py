"""Takes the scored cases out of a second draw, so that feedback may show all that is left."""

from grader.exercises.cases.plan import AnyCheck, ExercisePlan
from grader.exercises.checks.answers import AnswerForm, Scored
from grader.exercises.checks.check_plan import Case
from grader.exercises.course.exercise import Exercise


def drop_scored_cases(
    checks: list[AnyCheck],
    calls: list[bytes],
    scored: ExercisePlan,
    exercise: Exercise,
    in_kit: set[bytes],
) -> None:
    """Two draws share a case where inputs are few or fixed, such as an array of zeros.

    The calls `in_kit` are public already.
    """
    secret_calls = set(scored.calls) - in_kit
    secret_inputs = {(c.name, case.inputs) for c in scored.checks for case in c.cases}
    # Students can read these in the stub and in their kit.
    public = {c.name for c in exercise.checks if c.is_public and not c.arity}
    public |= {check.name for check in checks if isinstance(check, AnswerForm | Scored)}

    def is_scored(name: str, case: Case) -> bool:
        if case.calls:
            return any(calls[place] in secret_calls for place in case.calls)
        return (name, case.inputs) in secret_inputs

    for check in checks:
        if check.kind != "example" and check.name not in public:
            check.cases = [case for case in check.cases if not is_scored(check.name, case)]
