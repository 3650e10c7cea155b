"""Runs an exercise as cheaply as it can, and again more faithfully before any mark is lost."""

from collections.abc import Iterator

from grader.data.results.model import Status
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol.messages import Depth, Load


def runs_by_depth(
    key: AnswerKey,
    client: WorkerClient,
    answered: tuple[str, ...],
    self_contained: bool,
    only_defines: bool,
) -> Iterator[ExerciseRun]:
    """Stops at the first run that passes. The exercise earns the best of them."""

    def run(depth: Depth) -> ExerciseRun:
        load = Load(
            key.plan.targets,
            depth,
            answered,
            key.plan.is_value,
            key.plan.calling,
            own_time=bool(key.exercise.metric),
            forbidden=key.exercise.forbid,
        )
        return ExerciseRun(key, client, load)

    depth = Depth.SLICE if self_contained else Depth.BRIEF
    was_used, was_disturbed = client.is_used, client.is_disturbed
    first = run(depth)
    crashed = first.stop and first.stop.status is Status.CRASHED
    if (was_disturbed or (was_used and crashed)) and not first.passes:
        client.close()  # an earlier exercise may have changed this worker, or filled it
        first = run(depth)
    yield first
    if first.passes:
        return

    if self_contained and not only_defines:
        client.close()
        yield run(Depth.BRIEF)  # another statement may set up a library, such as `np.seterr`
    elif first.partly_loaded:
        client.close()
        yield run(Depth.FULL)
