"""However a class is graded, the marks are the same, and nothing is lost on the way."""

import json
import os
import random
import resource
import sqlite3
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from grader.authoring.audit.simulate import write_class
from tests.support.grading import (
    GRADE,
    REFERENCE,
    copy_of_softmax,
    edit,
    grade,
    graded,
    wait_until,
    write,
)

SIZE = 28


@pytest.fixture(scope="module")
def students(softmax, tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    write_class(softmax.loaded, folder, SIZE)
    (folder / "simulated-05.py").write_text(REFERENCE)  # in place of the endless loop
    return folder


@pytest.fixture(scope="module")
def expected(students):
    results = graded("softmax", students, "--jobs", 1)
    assert len({result["score"] for result in results.values()}) > 5
    return results


def start(stack, *command, **options):
    process = stack.enter_context(subprocess.Popen([*map(str, command)], **options))
    stack.callback(process.kill)
    return process


def stored(out):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{out}/results.db?mode=ro", uri=True)) as db,
    ):
        return db.execute("SELECT count(*) FROM results").fetchone()[0]
    return 0


@pytest.mark.slow
def test_more_lanes_than_cores_on_a_busy_machine(students, expected):
    with ExitStack() as stack:
        for _ in range(2):
            start(stack, sys.executable, "-c", "while True: pass")
        assert graded("softmax", students, "--jobs", 4) == expected


@pytest.mark.slow
def test_a_fresh_cache_draws_the_same_cases(students, expected, tmp_path):
    assert graded("softmax", students, env={"XDG_CACHE_HOME": str(tmp_path)}) == expected
    (cached,) = tmp_path.glob("lossgrade/cases/*")
    assert cached.stat().st_mode & 0o077 == 0
    data = bytearray(cached.read_bytes())
    data[len(data) // 50 :: 997] = bytes(len(data[len(data) // 50 :: 997]))
    cached.write_bytes(data)
    assert graded("softmax", students, env={"XDG_CACHE_HOME": str(tmp_path)}) == expected


@pytest.mark.slow
def test_the_cases_are_the_same_on_any_number_of_cores(students, tmp_path):
    for jobs in "13":
        cache = {"XDG_CACHE_HOME": str(tmp_path / jobs)}
        grade("run", "softmax", students / "simulated-05.py", "--jobs", jobs, env=cache)
    one, three = (path.read_bytes() for path in tmp_path.glob("*/lossgrade/cases/*"))
    assert one == three


@pytest.mark.slow
def test_a_run_killed_at_random_moments_continues(students, expected, tmp_path):
    chance, command = random.Random(0), [*GRADE, "run", "softmax", students, "--out", tmp_path]
    for goal in (0, 3, 9, 16):
        with ExitStack() as stack:
            start(stack, *command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            wait_until(
                lambda goal=goal: (tmp_path / "results.db").exists() and stored(tmp_path) >= goal
            )
            time.sleep(chance.random() / 20)
        time.sleep(0.1)
    done = grade(*command[len(GRADE) :], "--json")
    assert {s["student"]: s for s in json.loads(done.stdout)["submissions"]} == expected
    assert "unchanged submissions" in done.stderr
    pages = list(tmp_path.glob("reports/*.html"))
    assert len(pages) == SIZE and all(
        page.read_text().rstrip().endswith("</html>") for page in pages
    )


@pytest.mark.slow
def test_two_runs_on_one_folder(students, expected, tmp_path):
    with ExitStack() as stack:
        command = [*GRADE, "run", "softmax", students, "--out", tmp_path]
        runs = [
            start(stack, *command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            for _ in range(2)
        ]
        outcomes = [(run.communicate()[1], run.returncode) for run in runs]
    assert sorted(status for _, status in outcomes) in ([0, 0], [0, 2])
    assert graded("softmax", students, "--out", tmp_path) == expected


@pytest.mark.slow
def test_a_disk_that_fills_loses_nothing(students, expected, tmp_path):
    some = sorted(students.iterdir())[:4]
    grade("run", "softmax", *some, "--out", tmp_path)
    sheet = (tmp_path / "grades.csv").read_bytes()

    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    failed = grade("run", "softmax", students, "--out", tmp_path, status=3, preexec_fn=little_room)
    assert failed.stderr.splitlines()[-1].startswith("Error: ")
    assert stored(tmp_path) >= 4 and (tmp_path / "grades.csv").read_bytes() == sheet
    assert graded("softmax", students, "--out", tmp_path) == expected


@pytest.mark.slow
def test_a_dask_cluster_that_loses_a_worker(students, expected, tmp_path):
    pytest.importorskip("distributed")
    dask, quiet = [sys.executable, "-m", "dask"], {"stderr": subprocess.DEVNULL, "cwd": tmp_path}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    file = tmp_path / "scheduler.json"
    with ExitStack() as stack:
        start(stack, *dask, "scheduler", *local, "--port", 0, "--scheduler-file", file, **quiet)
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        env = {**os.environ, "TMPDIR": str(tmp_path)}
        workers = [
            start(
                stack,
                *dask,
                "worker",
                address,
                *local,
                "--no-nanny",
                "--nthreads",
                1,
                env=env,
                **quiet,
            )
            for _ in range(2)
        ]
        out = tmp_path / "out"
        run = start(
            stack,
            *GRADE,
            "run",
            "softmax",
            students,
            "--out",
            out,
            "--json",
            "--scheduler",
            address,
            stdout=subprocess.PIPE,
        )
        wait_until(lambda: stored(out) >= 3)
        next(worker for worker in workers if psutil.Process(worker.pid).children()).kill()
        assert stored(out) < SIZE
        document = json.loads(run.communicate(timeout=120)[0])
    assert {s["student"]: s for s in document["submissions"]} == expected


@pytest.mark.slow
def test_a_regrade_notices_each_change_and_keeps_overrides(tmp_path):
    course = copy_of_softmax(tmp_path / "course")
    folder = write(
        tmp_path / "class", {"a.py": REFERENCE, "b.py": "def predict(s): return s.argmax(1)"}
    )
    out = tmp_path / "out"

    def regrade(*options):
        return grade("run", "softmax", folder, "--course", course, "--out", out, *options).stderr

    assert "unchanged" not in regrade()
    assert "2 unchanged" in regrade()
    (out / "overrides.csv").write_text(
        "student,exercise,score,comment\nb,softmax,7,seen in person\n"
    )
    assert "2 unchanged" in regrade() and "seen in person" in (out / "reports/b.html").read_text()
    assert "unchanged" not in regrade("--seed", 1)
    assert "2 unchanged" in regrade()
    assert graded("softmax", folder, "--course", course, "--out", out)["b"]["final_score"] == 12
    (folder / "b.py").write_text("def predict(s): return s.argmax(0)")
    said = regrade()
    assert "1 unchanged" in said and "Changed: b from 5 to 0 (predict)" in said
    assert "Held: b." in said  # The override was given for the earlier work.
    edit(course / "solutions/softmax/hidden.py", "never negative", "not negative")
    assert "unchanged" not in regrade()
    assert graded("softmax", folder, "--course", course, "--out", out)["b"]["final_score"] is None
    assert "Pass --course again" in grade("run", "softmax", folder, "--out", out, status=2).stderr


@pytest.mark.parametrize("server_too", [False, True])
def test_a_killed_zygote_costs_no_student_a_mark(softmax, server_too):
    softmax.mark(REFERENCE)
    server = psutil.Process(softmax._judge._launcher._server._process.pid)
    for process in server.children() + [server] * server_too:
        process.kill()
    assert softmax.mark(REFERENCE).score == 100


def test_a_zygote_that_does_not_answer_is_replaced(softmax):
    softmax.mark(REFERENCE)
    launcher = softmax._judge._launcher
    launcher._control.settimeout(launcher._control.gettimeout() / 600)
    for zygote in psutil.Process(launcher._server._process.pid).children():
        zygote.suspend()
    assert softmax.mark(REFERENCE).score == 100
