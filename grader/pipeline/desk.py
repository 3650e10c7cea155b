"""Where submissions are marked: the same in this process, in a lane and on a Dask worker."""

from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from grader.cases.plan import Plan
from grader.course.load import Loaded
from grader.intake.submission import Submission
from grader.judge.marker import Marker
from grader.pipeline.lanes import in_lanes
from grader.results.model import Identity, SubmissionResult
from grader.sandbox.launcher import Launcher, start_launcher


@dataclass(frozen=True)
class Job:
    """What is the same for every student."""

    loaded: Loaded
    plan: Plan
    sandbox: bool = True


class Task(NamedTuple):
    identity: Identity
    submission: Submission
    only: tuple[str, ...] = ()


class Desk:
    """Owns `launcher`, which a caller may have started early."""

    def __init__(self, job: Job, launcher: Launcher | None = None) -> None:
        self._job = job
        self._launcher = launcher
        self._marker: Marker | None = None

    def mark(self, task: Task) -> SubmissionResult:
        result = self._ready().mark(*task)
        if result.faulted:  # the zygote may have been killed, so try once with a new one
            self.close()
            result = self._ready().mark(*task)
        return result

    def close(self) -> None:
        if self._launcher:
            self._launcher.close()
        self._launcher = self._marker = None

    def _ready(self) -> Marker:
        if self._marker is None:
            job, self._launcher = self._job, self._launcher or start_launcher()
            self._marker = Marker(job.loaded, job.plan, self._launcher, sandbox=job.sandbox)
        return self._marker


def mark_all(
    job: Job, tasks: Iterable[Task], jobs: int, launcher: Launcher | None = None
) -> Generator[SubmissionResult, None, None]:
    """Yields results as they finish. Close the iterator to end every process."""
    with (
        closing(launcher or start_launcher()) as first,
        closing(Desk(job, first.for_lanes())) as desk,
    ):
        yield from in_lanes(desk.mark, tasks, lanes=jobs, kind=SubmissionResult, tidy=desk.close)
