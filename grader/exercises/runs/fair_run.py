"""Runs an exercise as cheaply as it can, and again more faithfully before any mark is lost."""

from grader.data.results.model import Status
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.live_run import LiveRun
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol.messages import CodeOutline, Depth, Load


def glance(key: AnswerKey, client: WorkerClient, load: Load, code: CodeOutline) -> LiveRun:
    """Makes one run in the worker as it is. A pass counts, but a failure needs a `fair_run`."""
    # The quick cases are enough, unless the code has a branch that only rare inputs may take.
    return LiveRun(key if code.has_branches else key.quick, client, load)


def fair_run(key: AnswerKey, client: WorkerClient, load: Load, code: CodeOutline) -> LiveRun:
    """Runs the exercise so that a failure can be marked: in a clean worker, and on all cases."""
    if load.depth is Depth.FULL and not client.is_clean_for(load):
        client.close()  # such a load takes too long to risk doing it twice
    was_used, was_clean = client.is_used, client.is_clean_for(load)
    run = glance(key, client, load, code)
    if not run.passes and (not was_clean or (was_used and run.ended(Status.CRASHED))):
        client.close()  # an earlier exercise may have changed this worker, or filled it
        run = glance(key, client, load, code)
    # More cases would only use up the time limit again.
    if run.passes or run.key is key or run.unloadable or run.ended(Status.TIMED_OUT):
        return run
    return LiveRun(key, client, load, afresh=load.depth is Depth.SLICE)
