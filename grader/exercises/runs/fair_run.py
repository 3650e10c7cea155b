"""Runs an exercise as cheaply as it can, and again more faithfully before any mark is lost."""

from grader.data.results.model import Status
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.live_run import LiveRun
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol.messages import CodeOutline, Depth, Load


def glance(key: AnswerKey, client: WorkerClient, load: Load, code: CodeOutline) -> LiveRun:
    """The quick cases, in the worker as it is. If they pass, that counts. A failure does not."""
    # A branch may be taken on rare inputs alone, so code with one needs all the cases.
    return LiveRun(key if code.has_branches else key.quick, client, load)


def fair_run(key: AnswerKey, client: WorkerClient, load: Load, code: CodeOutline) -> LiveRun:
    """If it fails, that is the answer's own doing, and the run has the cases to mark it by."""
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
