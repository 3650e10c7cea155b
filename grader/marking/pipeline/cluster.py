"""Marks submissions on Dask workers. The course travels with the tasks, so no files are shared."""

import tempfile
import threading
import time
import uuid
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct, msgpack

from grader.data.results.model import SubmissionResult
from grader.errors import GraderFault, UsageError
from grader.exercises.cases.cache import plan_key
from grader.exercises.cases.plan import Plan
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task

_AHEAD = 3  # tasks in flight for each worker thread
_WAIT = 30  # seconds, for the scheduler and its first worker
_AGAIN = "The results so far are stored. Run again to continue."

_judges: dict[tuple[str, int], tuple[RetryingJudge, tempfile.TemporaryDirectory[str]]] = {}
_loading = threading.Lock()  # loading a course changes the process's folder for a moment


class _PackedJob(Struct):
    assignment: str
    files: dict[str, bytes]
    seed: int
    plan: Plan
    sandbox: bool
    lines: bool


def mark_on_cluster(
    job: GradingJob, seed: int, tasks: Iterator[Task], address: str
) -> Generator[SubmissionResult, None, None]:
    distributed, client = _connect(address)
    run = uuid.uuid4().hex
    files = {name: path.read_bytes() for name, path in job.loaded.folders.files().items()}
    packed = msgpack.encode(
        _PackedJob(job.loaded.name, files, seed, job.plan, job.sandbox, job.lines)
    )
    with client:
        # A task, not scattered data, so that the scheduler can make it again if its worker dies.
        job_data = client.submit(bytes, packed, key=f"course-{run}")
        running: set[Any] = set()
        try:
            while True:
                room = _AHEAD * _wait_for_threads(client) - len(running)
                for task in islice(tasks, max(room, 0)):
                    running.add(
                        client.submit(_mark, run, job_data, msgpack.encode(task), pure=False)
                    )
                if not running:
                    return
                with suppress(distributed.TimeoutError):
                    distributed.wait(running, timeout=1, return_when="FIRST_COMPLETED")
                for future in [future for future in running if future.done()]:
                    yield msgpack.decode(future.result(), type=SubmissionResult)
                    running.remove(future)
        except (OSError, CancelledError, distributed.KilledWorker) as error:
            raise GraderFault(f"The Dask cluster at {address} failed. {_AGAIN}") from error
        finally:
            if client.status == "running":
                with suppress(OSError):
                    client.run(_close_judges, run, on_error="ignore")


def _wait_for_threads(client: Any) -> int:
    """How many tasks the cluster can run at once. Workers get some time to come back."""
    for _ in range(_WAIT):
        if client.status != "running":
            raise ConnectionError
        if threads := sum(client.nthreads().values()):
            return int(threads)
        time.sleep(1)
    raise GraderFault(f"The Dask cluster has had no worker for {_WAIT} s. {_AGAIN}")


def _connect(address: str) -> tuple[Any, Any]:
    try:
        distributed = import_module("distributed")
    except ImportError as error:
        raise UsageError("--scheduler needs Dask. Install lossgrade's `dask` extra.") from error
    try:
        client = distributed.Client(address, timeout=_WAIT)
        client.wait_for_workers(1, timeout=_WAIT)
    except (OSError, ValueError, distributed.TimeoutError) as error:
        raise UsageError(f"No Dask scheduler with a worker answers at {address}.") from error
    return distributed, client


def _mark(run: str, job_data: bytes, task: bytes) -> bytes:
    key = run, threading.get_ident()
    if key not in _judges:
        with _loading:
            _judges[key] = _open_judge(msgpack.decode(job_data, type=_PackedJob))
    return msgpack.encode(_judges[key][0].mark(msgpack.decode(task, type=Task)))


def _open_judge(job_data: _PackedJob) -> tuple[RetryingJudge, tempfile.TemporaryDirectory[str]]:
    folder = tempfile.TemporaryDirectory(prefix="lossgrade-course-")
    for name, content in job_data.files.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    loaded = LoadedAssignment(Course.find(Path(folder.name)).folders(job_data.assignment))
    if plan_key(loaded, job_data.seed) != job_data.plan.key:
        raise UsageError("A Dask worker has another version of lossgrade. Install the same on all.")
    return RetryingJudge(
        GradingJob(loaded, job_data.plan, job_data.sandbox, job_data.lines)
    ), folder


def _close_judges(run: str) -> None:
    for key in [key for key in list(_judges) if key[0] == run]:
        judge, folder = _judges.pop(key)
        judge.close()
        folder.cleanup()
