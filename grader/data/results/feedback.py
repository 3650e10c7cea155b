"""Cuts a result down to what the instructor lets students see."""

from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Feedback, SubmissionResult


def for_student(result: SubmissionResult, level: Feedback) -> SubmissionResult:
    """Every student-facing report starts from this."""
    return replace(result, exercises=[_reduced(e, level) for e in result.exercises])


def _reduced(exercise: ExerciseResult, level: Feedback) -> ExerciseResult:
    suspects = [replace(suspect, diff="") for suspect in exercise.suspects]
    if level == "all":
        return replace(exercise, suspects=suspects, repair=None, held="")
    # Prints and error messages go too: student code could copy hidden inputs into them.
    explained = level == "diagnosis"
    return ExerciseResult(
        exercise.name,
        exercise.score,
        exercise.max_score,
        exercise.status,
        diagnosis=exercise.diagnosis if explained else None,
        checks=[],
        hint=exercise.hint if explained else "",
        followed_through=exercise.followed_through,
        suspects=suspects if explained else [],
    )
