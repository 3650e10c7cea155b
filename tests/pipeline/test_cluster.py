"""A cluster that fails ends the run with a message."""

import json
import subprocess
import sys
from contextlib import ExitStack

import pytest

from grader.data.results.model import Identity
from grader.data.source.code import Code
from grader.errors import GraderFault
from grader.marking.pipeline import cluster
from grader.marking.pipeline.marking import Task
from grader.submissions.submission import Submission
from tests.support.grading import REFERENCE, wait_until

LOCAL = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.mark.parametrize(("victim", "words"), [("worker", "no worker"), ("scheduler", "failed")])
@pytest.mark.slow
def test_a_dead_cluster_is_a_fault_and_no_wait(softmax, tmp_path, monkeypatch, victim, words):
    pytest.importorskip("distributed")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    file, processes = tmp_path / "scheduler.json", {}
    with ExitStack() as stack:

        def start(role, *options):
            command = [sys.executable, "-m", "dask", role, *options, *LOCAL]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)
            processes[role] = stack.enter_context(process)
            stack.callback(process.kill)

        start("scheduler", "--port", "0", "--scheduler-file", file)
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        start("worker", address, "--no-nanny", "--nthreads", "1")
        submission = Submission(Code.of_script("softmax.py", REFERENCE))
        tasks = (Task(Identity(str(n)), submission) for n in range(500))
        results = cluster.mark_on_cluster(softmax.job, 0, tasks, address)
        assert next(results).score == 100
        monkeypatch.setattr(cluster, "_WAIT", 2)
        processes[victim].kill()
        with pytest.raises(GraderFault, match=words):
            list(results)
