"""The limits of a spawned worker, with no sandbox. Wine gives no CPU times, so none is tested."""

from contextlib import closing
from dataclasses import replace

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from grader.data.results.model import Identity, Status
from grader.data.source.code import Code
from grader.marking.pipeline.marking import RetryingJudge, Task
from grader.submissions.submission import Submission
from grader.worker.isolation.spawn_launcher import SpawnLauncher
from tests.support.grading import Grader, edit


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    course = tmp_path_factory.mktemp("limits") / "course"
    for line in (["init", course, "--empty"], ["new", "first", "--course", course]):
        assert CliRunner().invoke(main, list(map(str, line))).exit_code == 0
    edit(course / "assignments/first/checks.py", '("first"', '("first", wall=0.5, memory=60')
    return replace(Grader("first", course).job, sandbox=False, lines=False)


@pytest.mark.parametrize(
    ("before", "status", "words"),
    [
        ("pass", Status.TIMED_OUT, "0.5 s of sleeping"),
        ("kept = b'x' * (120 << 20)", Status.CRASHED, "60 MiB of memory"),
    ],
    ids=["sleep", "memory"],
)
def test_a_limit_stops_the_code(first, monkeypatch, before, status, words):
    monkeypatch.setattr("grader.worker.isolation.spawn_launcher._LONGEST_TURN", 0.1)
    code = f"import threading as t\ndef log_cosh_loss(p, y): {before}; t.Event().wait(600)"
    task = Task(Identity("s"), Submission(Code.of_script("first.py", code)), ("log_cosh_loss",))
    with closing(RetryingJudge(first, SpawnLauncher())) as judge:
        result = judge.mark(task).exercises[0]
    assert result.status is status and words in repr(result)
