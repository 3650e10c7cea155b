"""A fault of the machine is never a mark, and never a wait without end."""

import signal
import subprocess
import threading
from pathlib import Path

import psutil
import pytest
from msgspec.structs import replace

from grader.data.results.model import Identity, Status
from grader.data.source.code import Code
from grader.data.values.arguments import decode, encode
from grader.marking.judge import Judge
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task
from grader.submissions.submission import Submission
from grader.worker.isolation.spawn_launcher import SpawnLauncher
from tests.support.grading import GRADE, REFERENCE, wait_until

WAITS = """
import os, threading
_right = predict
def predict(s):
    if not os.path.exists("waiting"):
        open("waiting", "w").close()
        threading.Event().wait(0.4)
    return _right(s)
"""


def task(text, only=()):
    return Task(Identity("s"), Submission(Code.of_script("softmax.py", text)), only)


def waiting_worker():
    for process in psutil.Process().children(recursive=True):
        try:
            if not process.children() and Path(process.cwd(), "waiting").exists():
                return process
        except (psutil.Error, OSError):
            continue
    return None


@pytest.mark.parametrize(
    ("number", "times", "status"),
    [
        (signal.SIGKILL, 1, Status.PASSED),
        (signal.SIGTERM, 2, Status.PASSED),
        (signal.SIGINT, 1, Status.PASSED),
        (signal.SIGKILL, 3, Status.GRADER_FAULT),
    ],
)
def test_a_worker_killed_from_outside(softmax, number, times, status):
    killed = []

    def kill():
        while len(killed) < times:
            if (worker := wait_until(waiting_worker)) not in killed:
                worker.send_signal(number)
                killed.append(worker)

    killer = threading.Thread(target=kill)
    killer.start()
    result = softmax.mark(REFERENCE + WAITS, ("predict",))
    killer.join()
    assert (len(killed), result.exercises[0].status) == (times, status)


def test_cases_drawn_by_another_numpy_still_give_a_mark(softmax):
    """There, a check works out arguments that differ from the recorded ones in the last digit."""
    from grader.authoring.audit.answers import Answers

    def reordered(call):  # the same arguments, in other bytes
        first, *rest = decode(call)
        return encode([first.astype(first.dtype.newbyteorder()), *rest])

    plan = softmax.job.plan
    drawn = {n: replace(p, calls=list(map(reordered, p.calls))) for n, p in plan.exercises.items()}
    judge = RetryingJudge(GradingJob(softmax.loaded, replace(plan, exercises=drawn)))
    nearly = "\nimport numpy as np\n_s = softmax\ndef softmax(s): return (np.array(_s(s)) * (1 + 1e-12)).tolist()"
    try:
        assert judge.mark(task(Answers(softmax.loaded).right["right_loops"] + nearly)).score == 100
    finally:
        judge.close()


def test_a_stopped_audit_leaves_nothing_holding_its_output():
    command = [*GRADE, "audit", "backprop", "--jobs", "2", "--seeds", "100"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        wait_until(lambda: len(psutil.Process(run.pid).children(recursive=True)) > 3)
        run.kill()
        assert b"Traceback" not in run.communicate(timeout=30)[0]


def test_without_fork_each_student_gets_an_empty_folder_and_no_secrets(softmax, monkeypatch):
    monkeypatch.setenv("GRADER_SECRET", "1")
    snoop = """
import os
def predict(s):
    assert "GRADER_SECRET" not in os.environ and set(os.listdir()) <= {str(os.getpid())}
    open(str(os.getpid()), "w").close()
    return s.argmax(1)"""
    launcher = SpawnLauncher()
    try:
        judge = Judge(softmax.loaded, softmax.job.plan, launcher, sandbox=False)
        assert [judge.mark(*task(snoop, ("predict",))).score for _ in range(2)] == [5, 5]
    finally:
        launcher.close()


def test_folders_of_any_depth_and_rights_are_cleared(softmax):
    litter = """
        import os
        def predict(s):
            os.mkdir("closed", 0)
            for _ in range(1100):
                os.mkdir("a")
                os.chdir("a")"""
    assert softmax.alone("predict", litter).score == 0
    tidy = "import os\ndef predict(s):\n    assert not os.listdir()\n    return right(s)"
    assert softmax.alone("predict", tidy).score == 5
