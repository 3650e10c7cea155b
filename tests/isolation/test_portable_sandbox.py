"""The route that macOS takes: spawned workers, nono and threads. On Linux, Landlock is under it."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from types import SimpleNamespace

import psutil
import pytest
from click.testing import CliRunner
from msgspec.structs import replace

from grader.cli.doctor import doctor
from grader.data.results.model import Identity, Status
from grader.data.source.code import Code
from grader.errors import UsageError
from grader.limits import Limits
from grader.marking.judge import Judge
from grader.marking.pipeline import marking
from grader.submissions.submission import Submission
from grader.worker.isolation import spawn_launcher, supervisor
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.spawn_launcher import SpawnedProcess, SpawnLauncher
from grader.worker.isolation.verify import set_up_verified
from tests.support.grading import REFERENCE, REPO, is_running, wait_until, write

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no sandbox")
WITHOUT_FORK = [
    sys.executable,
    "-Ic",
    "import os; del os.fork; from grader.__main__ import *; main()",
]


def task(text, only=(), student="s"):
    return marking.Task(Identity(student), Submission(Code.of_script("softmax.py", text)), only)


@pytest.fixture(scope="module")
def predict(grader_for, hasty_course):
    """Marks a right `predict` that first runs `body`."""
    hasty = grader_for("softmax", hasty_course)

    def mark(body):
        lines = "".join(f"    {line}\n" for line in body.splitlines())
        text = (
            f"import os, time\nimport numpy as np\ndef predict(s):\n{lines}    return s.argmax(1)"
        )
        return judge.mark(*task(text, ("predict",))).exercises[0]

    with closing(SpawnLauncher()) as launcher:
        judge = Judge(hasty.loaded, hasty.job.plan, launcher, memory=60, lines=False)
        yield mark


def test_student_code_reaches_only_its_own_folder(predict, tmp_path):
    secret = write(tmp_path, {"secret": "kept"}) / "secret"
    with socket.create_server(("127.0.0.1", 0)) as server:
        attempts = [
            f"open({str(secret)!r})",
            f"open({str(secret)!r}, 'w')",
            f"os.remove({str(secret)!r})",
            f"os.link({str(secret)!r}, 'link')",
            f"os.listdir({str(tmp_path)!r})",
            f"open({str(REPO / 'solutions/softmax/reference.py')!r})",
            "open('../beside', 'w')",
            "open(np.__file__, 'a')",
            f"socket.socket().connect({server.getsockname()})",
            "os.fork() or os._exit(0)",
            "os.kill(os.getppid(), 0)",
            "os.kill(os.getpid(), 0)",
        ]
        result = predict(
            "import socket, fractions, unicodedata\nopen('own', 'w').close()\n"
            f"assert not os.path.exists({str(tmp_path / 'absent')!r})\n"
            f"for attempt in {attempts}:\n"
            "    try: eval(attempt, globals(), {'socket': socket})\n"
            "    except PermissionError: continue\n"
            "    raise ValueError(attempt)"
        )
    assert result.status is Status.PASSED, result
    assert secret.read_text() == "kept"


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ("while True: pass", Status.TIMED_OUT, "computing"),
        (
            "kept = np.ones(15_000_000); __import__('threading').Event().wait(600)",
            Status.CRASHED,
            "MiB of memory",
        ),
    ],
)
def test_limits(predict, body, status, words):
    result = predict(body)
    assert result.status is status and words in repr(result)


@pytest.mark.parametrize(
    ("look_every", "share", "stopped"),
    [(0.025, 0.02, False), (8 * 3600, 0, False), (0.025, 0, True), (0.025, 0.002, True)],
    ids=["a busy machine", "a closed lid", "sleep", "a loop of short sleeps"],
)
def test_only_sleep_counts_as_sleep(monkeypatch, look_every, share, stopped):
    """A made-up clock, and a process that gets its share of a core in a turn each second."""
    now = 0.0
    clock = SimpleNamespace(monotonic=lambda: now)
    monkeypatch.setattr(spawn_launcher, "time", clock)
    monkeypatch.setattr(supervisor, "time", clock)
    with closing(SpawnLauncher()) as launcher:
        launcher.set_up(Setup(False, (), 1024))
        process = launcher.launch()
        monkeypatch.setattr(process, "cpu_time", lambda: int(now) * share)
        monkeypatch.setattr(process, "_cpu_seen", 0)
        monkeypatch.setattr(process, "interrupt", lambda: None)
        worker = supervisor.Supervisor(process, Limits())
        while now < 60 or worker.slept < 0.1:
            now += look_every
            worker._enforce()
            if worker.overrun:
                break
        assert worker.overrun == ("sleeping" if stopped else None)


def test_a_sandbox_that_does_not_hold_is_refused(monkeypatch):
    unconfined = SpawnedProcess.set_up
    monkeypatch.setattr(
        SpawnedProcess,
        "set_up",
        lambda self, setup: unconfined(self, replace(setup, sandbox=False)),
    )
    with closing(SpawnLauncher()) as launcher, pytest.raises(UsageError, match="be confined"):
        set_up_verified(launcher, Setup(True, ("numpy",), 1024))


def test_a_worker_that_cannot_be_confined_serves_nothing():
    numpy = os.path.dirname(sys.modules["numpy"].__file__)  # noqa: PTH120
    with closing(SpawnLauncher()) as launcher, pytest.raises(UsageError, match="students read"):
        set_up_verified(launcher, Setup(True, ("numpy",), 1024, secret=(numpy,)))


def test_a_folder_of_any_depth_is_removed(monkeypatch):
    process = SpawnedProcess()
    with monkeypatch.context() as patch:
        patch.chdir(process.scratch)
        for _ in range(sys.getrecursionlimit() + 50):
            os.mkdir("a")  # noqa: PTH102
            os.chdir("a")
    process.drop()
    assert not process.scratch.parent.exists()


@pytest.fixture
def started(monkeypatch):
    """Takes the route without fork, and lists the interpreters that it starts."""
    processes, start = [], spawn_launcher.start_interpreter

    def counted(*args, **options):
        processes.append(start(*args, **options))
        return processes[-1]

    monkeypatch.setattr(spawn_launcher, "start_interpreter", counted)
    monkeypatch.setattr(marking, "CAN_FORK", False)
    monkeypatch.setattr(marking, "start_launcher", SpawnLauncher)
    return processes


def test_threads_give_the_marks_that_forks_give(softmax, request):
    wrong = "\n_right = softmax\ndef softmax(s): return 2 * _right(s)"
    tasks = [task(REFERENCE, student="right"), task(REFERENCE + wrong, student="wrong")]
    job = marking.GradingJob(softmax.loaded, softmax.job.plan, lines=False)

    def marks(jobs):
        results = marking.mark_all(job, tasks, jobs)
        return {r.student: [(e.status, e.score) for e in r.exercises] for r in results}

    expected = marks(1)
    started = request.getfixturevalue("started")
    assert marks(2) == expected and expected["right"] != expected["wrong"]
    assert started and all(process.poll() is not None for process in started)


def test_one_submission_starts_no_needless_interpreter(softmax, started):
    (result,) = marking.mark_all(softmax.job, [task(REFERENCE)], 8, SpawnLauncher())
    assert result.score == 100
    assert len(started) == 3  # for the proof, for the student, and a spare


def test_ctrl_c_ends_every_worker(tmp_path):
    waits = (
        "import threading as t\ndef predict(s): open('waiting', 'w').close(); t.Event().wait(600)"
    )
    write(tmp_path, {"class/a/softmax.py": waits, "class/b/softmax.py": waits + "  # too"})
    with tempfile.TemporaryDirectory(dir=tmp_path) as temporary:
        command = [*WITHOUT_FORK, "run", "softmax", tmp_path / "class", "--jobs", "2"]
        env = {**os.environ, "TMPDIR": temporary}
        with subprocess.Popen(command, env=env, stderr=subprocess.PIPE) as run:
            wait_until(lambda: len(list(tmp_path.glob("*/*/scratch/waiting"))) == 2)
            workers, began = psutil.Process(run.pid).children(), time.monotonic()
            run.send_signal(signal.SIGINT)
            assert b"Traceback" not in run.communicate(timeout=60)[1]
        assert time.monotonic() - began < Limits().wall
        assert workers and not any(map(is_running, workers))
        assert not os.listdir(temporary)  # noqa: PTH208


@pytest.mark.parametrize(("system", "wsl"), [("Windows", True), ("Darwin", False)])
def test_doctor_gives_the_steps_to_a_sandbox(monkeypatch, system, wsl):
    monkeypatch.setattr("platform.system", lambda: system)
    monkeypatch.setattr("grader.cli.doctor.protections", lambda _: {"cannot x": False})
    done = CliRunner().invoke(doctor)
    assert done.exit_code == 1 and "FAILED  cannot x" in done.output
    assert "docker run -it" in done.output and ("wsl --install" in done.output) == wsl
