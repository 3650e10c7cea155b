import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from grader.data.results import database
from grader.data.results.store import Store
from grader.data.results.summary import ScoreChange, summarise
from grader.errors import GraderFault, UsageError
from tests.results.samples import FAULT, POINTS, result


def stored(folder, *results):
    with Store.open(folder, "softmax") as store:
        return [store.put(r, f"print of {r.student}") for r in results]


def test_results_and_notes_outlive_the_run_and_later_runs(tmp_path):
    folder = tmp_path / "결과 #1?" / "out"
    stored(folder, result("b", name="김민수"), result("007", loss=0.0))
    with Store.open(folder, "softmax") as store:
        store.put(result("a"), "late")
        store.put_note("seed", b"\0\xff")
    with Store.read(folder) as store:
        assert store.assignment == "softmax"
        expected = [result("007", loss=0.0), result("a"), result("b", name="김민수")]
        assert list(store.results()) == expected
        assert list(store.summaries()) == [summarise(r) for r in expected]
        assert store.fingerprints() == {"007": "print of 007", "a": "late", "b": "print of b"}
        assert (store.get("7"), store.get("a")) == (None, result("a"))
        assert (store.get_note("seed"), store.get_note("other")) == (b"\0\xff", None)
        assert store.outline().points == POINTS


def test_a_changed_score_is_reported_and_stays_recoverable(tmp_path):
    first, swapped = result("a", 10.0, 20.0), result("a", 20.0, 10.0)
    changes = stored(tmp_path, first, first, swapped)
    both = {"softmax": (10, 20), "loss": (20, 10)}
    assert changes == [None, None, ScoreChange("a", 30, 30, both)]
    with Store.read(tmp_path) as store:
        assert [old for _, old in store.replaced()] == [first]


def test_a_fault_never_replaces_a_good_score_and_is_graded_again(tmp_path):
    faulted = result("a", loss=FAULT)
    assert stored(tmp_path, result("a"), faulted, faulted, result("b", FAULT)) == [None] * 4
    with Store.read(tmp_path) as store:
        assert store.get("a") == result("a")
        assert [(s.kept, s.faulted) for s in store.summaries()] == [(True, False), (False, True)]
        assert store.fingerprints() == {}
    assert stored(tmp_path, result("a"), result("b")) == [None, None]
    with Store.read(tmp_path) as store:
        assert [(s.kept, s.faulted) for s in store.summaries()] == [(False, False)] * 2


def test_a_writer_waits_for_a_brief_one(tmp_path):
    is_open = threading.Event()

    def write_briefly():
        with Store.open(tmp_path, "softmax") as store:
            is_open.set()
            time.sleep(0.3)
            store.put(result("a"), "")

    with ThreadPoolExecutor() as pool:
        pool.submit(write_briefly)
        assert is_open.wait(60)
        with Store.open(tmp_path, "softmax") as store:
            assert store.get("a") == result("a")


def test_a_second_writer_is_refused_and_a_reader_is_not(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_MS", 0)
    with Store.open(tmp_path, "softmax") as store:
        store.put(result("a"), "")
        with pytest.raises(UsageError, match="Another run"):
            stored(tmp_path, result("c"))
        with Store.read(tmp_path) as reader:
            store.put(result("b"), "")
            assert [r.student for r in reader.results()] == ["a"]
    assert stored(tmp_path, result("c")) == [None]


def test_putting_while_streaming_visits_each_student_once(tmp_path):
    stored(tmp_path, *map(result, "abc"))
    with Store.open(tmp_path, "softmax") as store:
        changes = [store.put(result(r.student, 1.0), "") for r in store.results()]
    assert [change.student for change in changes] == ["a", "b", "c"]


def _execute(statement):
    def alter(path):
        with closing(sqlite3.connect(path)) as db, db:
            db.execute(statement)

    return alter


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (_execute("PRAGMA user_version = 2"), "has format 2"),
        (_execute("PRAGMA application_id = 0"), "another program"),
        (_execute("UPDATE about SET assignment = 'knn'"), "results of knn"),
        (_execute("UPDATE summaries SET summary = '{'"), "is damaged"),
        (_execute("DELETE FROM about"), "is damaged"),
        (lambda path: path.write_bytes(b"student,score\n" * 99), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:9000]), "is damaged"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_refused_and_left_alone(tmp_path, alter, message):
    stored(tmp_path, result("a"))
    alter(tmp_path / "results.db")
    before = (tmp_path / "results.db").read_bytes()
    with pytest.raises(UsageError, match=message):
        stored(tmp_path, result("a", 1.0))
    assert (tmp_path / "results.db").read_bytes() == before


def test_folders_without_results(tmp_path):
    (tmp_path / "results.db").touch()  # as a run killed at its very start leaves it
    for folder in tmp_path, tmp_path / "absent":
        with pytest.raises(UsageError, match="holds no results"), Store.read(folder):
            pass
    with pytest.raises(UsageError, match="Choose another --out"):
        stored(tmp_path / "results.db")
    assert stored(tmp_path, result("a")) == [None]


def test_a_full_disk_keeps_what_was_stored(tmp_path):
    resource = pytest.importorskip("resource")
    limits, done = resource.getrlimit(resource.RLIMIT_FSIZE), []
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        with pytest.raises(GraderFault, match="free space"), Store.open(tmp_path, "x") as store:
            for n in range(1000):
                store.put(result(f"{n:03}", output="x" * 6000), "")
                done.append(f"{n:03}")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    with Store.open(tmp_path, "x") as store:
        assert done and [r.student for r in store.results()] == done


WRITER = """
import itertools, pathlib, sys
from grader.data.results.store import Store
from tests.results.samples import result
with Store.open(pathlib.Path(sys.argv[1]), "softmax") as store:
    for n in itertools.count():
        store.put(result(str(n % 50), n / 1000, output="x" * 6000), str(n))
        print(n, flush=True)
"""


def test_a_killed_run_keeps_every_result_that_it_had_stored(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "LOCK_WAIT_MS", 0)
    for last in (0, 77, 431):
        command, root = [sys.executable, "-c", WRITER, tmp_path], Path(__file__).parents[2]
        with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as writer:
            while int(writer.stdout.readline()) < last:
                pass
            with pytest.raises(UsageError, match="Another run"):
                stored(tmp_path)
            writer.kill()
        with Store.open(tmp_path, "softmax") as store:
            prints = store.fingerprints()
            assert int(prints[str(last % 50)]) >= last
            assert list(store.summaries()) == [summarise(r) for r in store.results()]
            assert all(
                r.exercises[0].score == int(prints[r.student]) / 1000 for r in store.results()
            )
