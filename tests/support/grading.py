"""Ways to grade, in this process and through the command."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil

REPO = Path(__file__).parents[2]
REFERENCE = (REPO / "solutions/softmax/reference.py").read_text()
GRADE = [sys.executable, "-I", "-m", "grader"]


class Grader:
    def __init__(self, name, root=None, seed=0, lines=False):
        from grader.exercises.cases.cache import plan_for
        from grader.exercises.course.layout import Course
        from grader.exercises.course.loaded_assignment import LoadedAssignment
        from grader.marking.pipeline.marking import GradingJob, RetryingJudge

        self.loaded = LoadedAssignment(Course.find(root).folders(name))
        self.job = GradingJob(self.loaded, plan_for(self.loaded, seed), lines=lines)
        self.reference = self.loaded.source("reference")
        self._judge = RetryingJudge(self.job)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self._judge.close()

    def mark(self, source, only=()):
        from grader.data.results.model import Identity
        from grader.data.source.code import Code
        from grader.marking.pipeline.marking import Task
        from grader.submissions.submission import Submission

        code = Code.of_script("answer.py", textwrap.dedent(source))
        return self._judge.mark(Task(Identity("s"), Submission(code), only))

    def amended(self, source):
        """The reference, with these definitions added at its end, where they win."""
        return self.mark(f"{self.reference}\n{textwrap.dedent(source)}")

    def alone(self, name, source):
        """`source` may call the reference as `right`."""
        from grader.authoring.audit.answers import Answers

        right = Answers(self.loaded).standalone("reference", name, "right")
        return self.mark(
            f"import numpy as np\n{right}\n{textwrap.dedent(source)}", (name,)
        ).exercises[0]


def lost(result):
    return {e.name: e for e in result.exercises if e.score < e.max_score}


def grade(*args, status=0, prefix=(), **options):
    options["env"] = {**os.environ, "COLUMNS": "100", **options.get("env", {})}
    command = [*prefix, *GRADE, *map(str, args)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done


def graded(*args, **options):
    """`grade run --json`, by student."""
    document = json.loads(grade("run", *args, "--json", **options).stdout)
    return {submission["student"]: submission for submission in document["submissions"]}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(
            text if isinstance(text, bytes) else textwrap.dedent(text).encode()
        )
    return folder


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def copy_of_softmax(root, settings=""):
    for side in ("assignments", "solutions"):
        shutil.copytree(REPO / side / "softmax", root / side / "softmax")
    edit(root / "assignments/softmax/checks.py", "number=1", f"number=1, {settings}")
    return root


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
