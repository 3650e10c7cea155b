"""Grades the reference as a student's work, so that no assignment goes out that cannot be done."""

from contextlib import closing
from functools import partial

from grader.authoring.release.stubs import require_stated_rules
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.errors import AuthorError, GraderFault, UsageError
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.plan import ExerciseDraws
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task
from grader.marking.pipeline.process_pool import cores, in_parallel
from grader.submissions.submission import Submission


def require_full_marks(loaded: LoadedAssignment, seed: int, sandbox: bool = True) -> bool:
    """Returns whether it ran in the sandbox. Without one, it runs as `grade check` would."""
    plan = plan_for(
        loaded, seed, spread=partial(in_parallel, processes=cores(), kind=ExerciseDraws)
    )
    if not (plan.exercises and loaded.reference_code):
        return sandbox
    require_stated_rules(loaded)
    for name, each in plan.exercises.items():
        if each.loophole:
            raise AuthorError(f"{loaded.assignment.exercises[name].origin}: {each.loophole}")
    task = Task(Identity("reference"), Submission(loaded.reference_code))

    def mark() -> SubmissionResult:
        with closing(RetryingJudge(GradingJob(loaded, plan, sandbox, lines=False))) as judge:
            return judge.mark(task)

    try:
        result = mark()
    except UsageError:
        if not sandbox:
            raise
        sandbox = False
        result = mark()
    if lost := [each for each in result.exercises if each.status is not Status.PASSED]:
        if result.faulted:
            raise GraderFault(next(e.message for e in lost if e.status is Status.GRADER_FAULT))
        names = ", ".join(each.name for each in lost)
        raise AuthorError(
            f"The reference of {loaded.name} loses marks in {names} when it is graded as a "
            f"student's work{' in the sandbox' * sandbox}. {cause_of(lost[0])}"
        )
    return sandbox


def cause_of(exercise: ExerciseResult) -> str:
    failure = exercise.first_failure
    place = exercise.location or (failure.location if failure else None)
    cause = exercise.message or (f"{failure.name}: {failure.message}" if failure else "")
    return f"{place}: {cause}" if place else cause
