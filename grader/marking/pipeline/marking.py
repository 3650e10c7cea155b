"""Marks submissions: the same in this process, in a forked one and on a Dask worker."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from grader.data.results.model import Identity, SubmissionResult
from grader.exercises.cases.plan import Plan
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.judge import Judge
from grader.marking.pipeline.process_pool import CAN_FORK, in_parallel
from grader.submissions.submission import Submission
from grader.worker.isolation.launcher import Launcher, start_launcher

_TRIES = 3


@dataclass(frozen=True)
class GradingJob:
    """What is the same for every student."""

    loaded: LoadedAssignment
    plan: Plan
    sandbox: bool = True
    lines: bool = True  # search for the faulty lines


class Task(NamedTuple):
    identity: Identity
    submission: Submission
    only: tuple[str, ...] = ()


class RetryingJudge:
    """Marks a submission again, with new processes, if one was killed or the machine failed.

    It owns `launcher`, which a caller may have started early.
    """

    def __init__(self, job: GradingJob, launcher: Launcher | None = None) -> None:
        self._job = job
        self._launcher = launcher
        self._judge: Judge | None = None

    def mark(self, task: Task) -> SubmissionResult:
        for _ in range(_TRIES):
            result = self._ready().mark(*task)
            if not result.faulted:
                break
            self.close()
        return result

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()
        self._launcher = self._judge = None

    def _ready(self) -> Judge:
        if self._judge is None:
            job, self._launcher = self._job, self._launcher or start_launcher()
            self._judge = Judge(
                job.loaded, job.plan, self._launcher, sandbox=job.sandbox, lines=job.lines
            )
        return self._judge


def mark_all(
    job: GradingJob, tasks: Iterable[Task], jobs: int, launcher: Launcher | None = None
) -> Generator[SubmissionResult, None, None]:
    """Yields results as they finish. Close the iterator to end every process."""
    with closing(launcher or start_launcher()) as first:
        if not CAN_FORK and jobs > 1:
            from grader.marking.pipeline.thread_pool import in_threads

            yield from in_threads(partial(_marking, job, first), tasks, jobs)
            return
        with closing(RetryingJudge(job, first.sibling())) as judge:
            yield from in_parallel(
                judge.mark, tasks, processes=jobs, kind=SubmissionResult, tidy=judge.close
            )


@contextmanager
def _marking(job: GradingJob, first: Launcher) -> Iterator[Callable[[Task], SubmissionResult]]:
    with closing(RetryingJudge(job, first.sibling())) as judge:
        yield judge.mark
