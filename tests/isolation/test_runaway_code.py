import signal
import subprocess

import psutil
import pytest

from grader.data.results.model import Status
from grader.reports.plain import explain
from grader.worker.isolation.supervisor import Supervisor
from tests.support.grading import GRADE, REFERENCE, is_running, lost, wait_until, write

CHANNEL = "next(o for o in __import__('gc').get_objects() if type(o).__name__ == 'socket')"
RUNAWAYS = {
    "endless loop": ("while True: pass", Status.TIMED_OUT, "0.4 s of computing"),
    "loop that catches everything": ("while True:\n        try:\n            while True: pass\n        except BaseException: pass", Status.TIMED_OUT, "computing"),
    "loop in C": ("sum(range(10**15))", Status.TIMED_OUT, "computing"),
    "sleep": ("time.sleep(1000)", Status.TIMED_OUT, "sleeping"),
    "waiting": ("threading.Event().wait(1000)", Status.TIMED_OUT, "sleeping"),
    "short sleeps": ("while True: time.sleep(0.005)", Status.TIMED_OUT, "sleeping"),
    "exit": ("os._exit(0)", Status.CRASHED, "exited with status 0"),
    "sys.exit": ("sys.exit(0)", Status.RAISED, "SystemExit"),
    "segfault": ("ctypes.string_at(0)", Status.CRASHED, "segmentation fault"),
    "recursion": ("return predict(scores)", Status.RAISED, "RecursionError"),
    "5 GB": ("return np.ones(5 * 2**27)", Status.CRASHED, "1024 MiB"),
    "endless printing": ("while True: print('x' * 100)", Status.TIMED_OUT, "computing"),
    "input": ("return input()", Status.RAISED, "input() has nothing to read"),
    "huge result": ("return np.zeros(10**7)", Status.FAILED, "(10000000,)"),
    "many large results": ("return np.zeros(400_000)", Status.CRASHED, "far more than a result"),
    "oversized reply": (f"{CHANNEL}.sendall(b'\\xff' * 8); time.sleep(9)", Status.CRASHED, "far more"),
    "malformed reply": (f"{CHANNEL}.sendall(bytes([3] + [0] * 7) + b'bad')", Status.CRASHED, "not a result"),
    "half a reply": (f"{CHANNEL}.sendall(bytes([9, 9] + [0] * 6)); threading.Event().wait(99)", Status.TIMED_OUT, "sleeping"),
    "closed channel": ("os.closerange(0, 99)", Status.CRASHED, "ended the Python process"),
    "full disk": ("for n in range(99): open(f'f{n}', 'w').write('x' * 2**20)", Status.CRASHED, "too much to disk"),
    "many threads": ("threading.stack_size(2**16); [threading.Thread(target=time.sleep, args=[99]).start() for _ in range(99)]; time.sleep(99)", Status.CRASHED, "threads"),
    "self-containing result": ("x = []; x.append(x); return x", Status.FAILED, "Expected an array"),
}  # fmt: skip


@pytest.mark.parametrize(("body", "status", "reason"), RUNAWAYS.values(), ids=RUNAWAYS)
def test_it_costs_only_its_own_exercise(grader_for, hasty_course, body, status, reason):
    source = f"import ctypes, os, sys, threading, time\ndef predict(scores):\n    {body}"
    grader = grader_for("softmax", hasty_course if status is Status.TIMED_OUT else None)
    failed = lost(grader.amended(source))
    assert list(failed) == ["predict"]
    assert (failed["predict"].score, failed["predict"].status) == (0, status)
    assert reason in explain(failed["predict"])
    assert len(failed["predict"].output) < 64_100


def test_a_time_limit_points_to_the_line(grader_for, hasty_course):
    source = "def predict(scores):\n    n = 0\n    while True: n += 1"
    result = grader_for("softmax", hasty_course).mark(source, ("predict",)).exercises[0]
    assert str(result.first_failure.location) == "answer.py, line 3"


@pytest.mark.parametrize("accident", ["while True: pass", "__import__('os')._exit(1)"])
def test_an_accident_at_an_edge_keeps_most_marks(grader_for, hasty_course, accident):
    source = f"""
        def predict(scores):
            if abs(scores).max() > 500:
                {accident}
            return right(scores)"""
    assert 0.6 * 5 <= grader_for("softmax", hasty_course).alone("predict", source).score <= 0.95 * 5


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("jobs", [1, 2])
def test_no_process_outlives_the_command(tmp_path, number, jobs):
    sleeper = f"{REFERENCE}\nimport threading as t\ndef softmax(s): open('asleep', 'w'); t.Event().wait(99)"
    write(tmp_path, {f"class/s{n}.py": sleeper for n in range(4)})
    (tmp_path / "tmp").mkdir()
    command = [*GRADE, "run", "softmax", tmp_path / "class", "--jobs", str(jobs)]
    env = {**psutil.Process().environ(), "TMPDIR": str(tmp_path / "tmp")}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=env) as run:
        wait_until(lambda: len(list(tmp_path.glob("tmp/*/*/scratch/asleep"))) >= jobs)
        family = psutil.Process(run.pid).children(recursive=True)
        run.send_signal(number)
        assert "Traceback" not in run.communicate()[1]
    assert len(family) >= 2 * jobs
    wait_until(lambda: not any(map(is_running, family)), seconds=8)
    assert not list(tmp_path.glob("tmp/lossgrade-*"))
    if number != signal.SIGKILL:
        assert run.returncode == 130
        assert not list((tmp_path / "tmp").iterdir())


def test_memory_that_one_exercise_keeps_is_not_missed_by_the_next(softmax):
    result = softmax.amended("""
        KEPT = []
        def one_hot(y, n):
            KEPT[:] = KEPT or [np.empty(90_000_000)]
            return np.eye(n)[y]
        def predict(s):
            return s.argmax(1) + len(np.empty(90_000_000)[:0])""")
    assert result.score == 100


@pytest.fixture
def limits_reached(monkeypatch):
    """Counts the calls that were given their whole time limit."""
    reached, run = [], Supervisor.request

    def counting(self, *args):
        try:
            return run(self, *args)
        finally:
            if self.overrun and self._limits.cpu == 0.4:
                reached.append(self.overrun)

    monkeypatch.setattr(Supervisor, "request", counting)
    return reached


@pytest.mark.parametrize(
    "body", ["while len(s):\n        s = +s", "Event().wait(99)", "return stuck(s)"]
)
def test_the_same_place_costs_one_limit(grader_for, hasty_course, limits_reached, body):
    source = (
        "from threading import Event\ndef stuck(a):\n    for _ in iter(int, 1):\n        a = -a\n"
    )
    names = ["softmax", "predict", "svm_loss"]
    source += "".join(f"def {name}(s, *rest):\n    {body}\n" for name in names)
    result = grader_for("softmax", hasty_course).mark(source, names)
    assert [each.status for each in result.exercises] == [Status.TIMED_OUT] * 3
    assert len(limits_reached) == 1


@pytest.mark.parametrize("habit", ["", "print('loaded')"])
def test_a_hang_on_one_input_costs_one_limit_for_all_its_callers(
    grader_for, hasty_course, limits_reached, habit
):
    result = grader_for("softmax", hasty_course).amended(f"""
        def log_softmax(s):
            while abs(s).max() > 500:
                pass
            s = s - s.max(1, keepdims=True)
            return s - np.log(np.exp(s).sum(1, keepdims=True))
        {habit}""")
    assert list(lost(result)) == ["log_softmax"]
    assert lost(result)["log_softmax"].first_failure.location.text in (
        "pass",
        "while abs(s).max() > 500:",
    )
    assert len(limits_reached) == 1


def test_an_endless_sleep_is_not_waited_for(grader_for, hasty_course, limits_reached):
    source = "import time\ndef predict(s):\n    while True:\n        time.sleep(0.1)"
    result = grader_for("softmax", hasty_course).alone("predict", source)
    assert result.status is Status.TIMED_OUT and not limits_reached
    assert result.first_failure.location.text == "time.sleep(0.1)"


@pytest.mark.parametrize(
    "waiting",
    [
        "start = time.time(); time.sleep(3); assert 3 <= time.time() - start < 60",
        "end = time.monotonic() + 1\n    while time.monotonic() < end: time.sleep(0.01)",
        "from datetime import datetime as d; start = d.now()\n"
        "    while (d.now() - start).total_seconds() < 0.1: time.sleep(0.05)",
        "thread = threading.Timer(0.1, int); thread.start()\n"
        "    while thread.is_alive(): time.sleep(0.05)",
    ],
    ids=["timing a sleep", "for the clock", "for datetime", "for a thread"],
)
def test_a_right_answer_that_waits_keeps_its_marks(softmax, waiting):
    source = f"import functools, threading, time\n@functools.cache\ndef wait():\n    {waiting}\n"
    source += "def predict(s): return wait() or right(s)"
    assert softmax.alone("predict", source).score == 5


def test_a_slow_right_answer_keeps_its_marks_beside_an_endless_one(grader_for, hasty_course):
    result = grader_for("softmax", hasty_course).amended("""
        import functools, threading
        @functools.cache
        def wait(seconds):
            threading.Event().wait(seconds)
        def one_hot(y, n): wait(99)
        def predict(s): return wait(0.2) or s.argmax(1)""")
    assert list(lost(result)) == ["one_hot"]


def test_one_slow_operation_on_a_long_axis_costs_nothing(grader_for, hasty_course):
    source = "def predict(s):\n    len(s) == 300 and sum(range(10**15))\n    return right(s)"
    assert grader_for("softmax", hasty_course).alone("predict", source).score == 5
