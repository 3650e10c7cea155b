"""Marks submissions on Dask workers. The course travels with the tasks, so no files are shared."""

import tempfile
import threading
import uuid
from collections.abc import Generator, Iterator
from contextlib import suppress
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any

from msgspec import Struct, msgpack

from grader.cases.cache import plan_key
from grader.cases.plan import Plan
from grader.course.layout import Course
from grader.course.loaded_assignment import LoadedAssignment
from grader.errors import UsageError
from grader.pipeline.marking import Job, RetryingJudge, Task
from grader.results.model import SubmissionResult

_AHEAD = 3  # tasks in flight for each worker thread
_WAIT = 30  # seconds, for the scheduler and its first worker

_desks: dict[tuple[str, int], tuple[RetryingJudge, tempfile.TemporaryDirectory[str]]] = {}
_loading = threading.Lock()  # loading a course changes the process's folder for a moment


class _Parcel(Struct):
    assignment: str
    files: dict[str, bytes]
    seed: int
    plan: Plan
    sandbox: bool


def mark_on_cluster(
    job: Job, seed: int, tasks: Iterator[Task], address: str
) -> Generator[SubmissionResult, None, None]:
    distributed, client = _connect(address)
    run = uuid.uuid4().hex
    files = {name: path.read_bytes() for name, path in job.loaded.folders.files().items()}
    packed = msgpack.encode(_Parcel(job.loaded.name, files, seed, job.plan, job.sandbox))
    with client:
        # A task, not scattered data, so that the scheduler can make it again if its worker dies.
        parcel = client.submit(bytes, packed, key=f"course-{run}")
        running = distributed.as_completed(loop=client.loop)

        def top_up() -> None:
            room = _AHEAD * max(1, sum(client.nthreads().values())) - running.count()
            for task in islice(tasks, max(room, 0)):
                running.add(client.submit(_mark, run, parcel, msgpack.encode(task), pure=False))

        try:
            top_up()
            for future in running:
                yield msgpack.decode(future.result(), type=SubmissionResult)
                future.release()
                top_up()
        finally:
            with suppress(OSError):
                client.run(_close_desks, run, on_error="ignore")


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


def _mark(run: str, parcel: bytes, task: bytes) -> bytes:
    key = run, threading.get_ident()
    if key not in _desks:
        with _loading:
            _desks[key] = _open_desk(msgpack.decode(parcel, type=_Parcel))
    return msgpack.encode(_desks[key][0].mark(msgpack.decode(task, type=Task)))


def _open_desk(parcel: _Parcel) -> tuple[RetryingJudge, tempfile.TemporaryDirectory[str]]:
    folder = tempfile.TemporaryDirectory(prefix="lossgrade-course-")
    for name, content in parcel.files.items():
        path = Path(folder.name, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    loaded = LoadedAssignment(Course.find(Path(folder.name)).folders(parcel.assignment))
    if plan_key(loaded, parcel.seed) != parcel.plan.key:
        raise UsageError("A Dask worker has another version of lossgrade. Install the same on all.")
    return RetryingJudge(Job(loaded, parcel.plan, parcel.sandbox)), folder


def _close_desks(run: str) -> None:
    for key in [key for key in list(_desks) if key[0] == run]:
        desk, folder = _desks.pop(key)
        desk.close()
        folder.cleanup()
