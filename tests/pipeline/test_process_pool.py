import os
import signal
import time
from itertools import islice

import pytest

from grader.errors import AuthorError, GraderFault, UsageError
from grader.marking.pipeline.process_pool import in_parallel
from tests.support.grading import wait_until


@pytest.fixture(autouse=True)
def forks(monkeypatch):
    """Another test may have started JAX in this process. These tasks do not use it."""
    monkeypatch.setattr("grader.marking.pipeline.process_pool.survives_fork", lambda: True)


@pytest.mark.parametrize("count", [0, 1, 2, 3, 100])
@pytest.mark.parametrize("processes", [1, 2, 5])
def test_each_task_is_done_once(count, processes):
    squares = in_parallel(lambda n: n * n, range(count), processes=processes, kind=int)
    assert sorted(squares) == [n * n for n in range(count)]


def test_a_slow_tasks_result_does_not_wait_for_the_rest_of_its_chunk(tmp_path):
    def work(number):
        if number == 0:
            time.sleep(0.6)
        if number == 1:
            wait_until((tmp_path / "0").exists)
        return number

    for number in in_parallel(work, range(40), processes=2, kind=int):
        (tmp_path / str(number)).touch(exist_ok=False)
    assert len(list(tmp_path.iterdir())) == 40


def test_tasks_are_read_only_a_little_ahead():
    tasks = iter(range(10_000))
    results = in_parallel(abs, tasks, processes=2, kind=int)
    next(results)
    results.close()
    assert next(tasks) < 100


def test_a_users_error_in_a_process_keeps_its_message():
    def work(number):
        raise AuthorError("checks.py, line 3: wrong")

    with pytest.raises(UsageError, match="line 3: wrong"):
        list(in_parallel(work, range(4), processes=2, kind=int))


def test_a_process_that_is_killed_once_is_replaced(tmp_path):
    def work(number):
        if number == 50 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return number

    assert sorted(in_parallel(work, range(99), processes=2, kind=int)) == list(range(99))


def test_a_process_that_keeps_dying_is_a_fault_and_no_hang():
    with pytest.raises(GraderFault, match="Run again"):
        list(in_parallel(lambda n: n if n != 50 else os._exit(1), range(99), processes=2, kind=int))


@pytest.mark.parametrize("taken", [2, None])
def test_a_process_that_misses_its_signal_still_ends(taken):
    def work(number):
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(30)  # ends a process that would wait for ever, before it tidies up
        return number

    read, write = os.pipe()
    results = in_parallel(work, range(2), processes=2, kind=int, tidy=lambda: os.write(write, b"."))
    assert sorted(islice(results, taken)) == [0, 1]
    results.close()
    os.close(write)
    with os.fdopen(read, "rb") as tidied:
        assert tidied.read() == b".."


def test_a_busy_process_that_misses_its_signal_ends_when_another_fails(tmp_path):
    def work(number):
        if number:
            wait_until((tmp_path / "deaf").exists)
            raise AuthorError("wrong")
        signal.signal(signal.SIGTERM, lambda *_: (tmp_path / "signalled").touch())
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(30)
        (tmp_path / "deaf").touch()
        wait_until((tmp_path / "signalled").exists)
        return number

    def tidy():
        (tmp_path / f"tidied{os.getpid()}").touch()

    with pytest.raises(UsageError, match="wrong"):
        list(in_parallel(work, range(2), processes=2, kind=int, tidy=tidy))
    assert len(list(tmp_path.glob("tidied*"))) == 2
