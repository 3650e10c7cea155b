"""An imported notebook in a kit, in a bundle, on a cluster and without `fork`."""

import json
import subprocess
import sys
import zipfile
from contextlib import ExitStack, closing

import nbformat
import pytest
from nbformat import v4

from grader.data.results.model import Identity
from grader.data.uploads.tree import Disk
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.judge import Judge
from grader.submissions.answer import read_submission
from grader.worker.isolation.spawn_launcher import SpawnLauncher
from tests.importing.sources import answer, checked, code, import_cells
from tests.pipeline.test_cluster import LOCAL
from tests.support.grading import grade, graded, wait_until, write

pytestmark = pytest.mark.slow
STUB = "# YOUR CODE HERE\n    raise NotImplementedError()"
HIDDEN = """### BEGIN HIDDEN TESTS
assert scaled(-1) == -int(open("secret.txt").read())
### END HIDDEN TESTS"""
CELLS = [
    code("factor = int(open('factor.txt').read())"),
    answer("def scaled(x):\n    ### BEGIN SOLUTION\n    return factor * x\n    ### END SOLUTION"),
    checked("small", "assert scaled(2) == 6"),
    checked("negative", f"assert scaled(0) == 0\n{HIDDEN}", points=2),
]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    """With a course, and a student who passes all but the hidden test."""
    root = tmp_path_factory.mktemp("elsewhere")
    import_cells(root, CELLS, {"factor.txt": "3", "secret.txt": "3"})
    cells = [CELLS[0], code("def scaled(x):\n    return factor * abs(x)")]
    return write(root, {"class/ann/hw.ipynb": nbformat.writes(v4.new_notebook(cells=cells))})


def test_the_kits_notebook_checks_itself(root):
    client = pytest.importorskip("nbclient").NotebookClient
    grade("release", "hw", "--course", "course", "--out", "kit", cwd=root)
    book = nbformat.read(root / "kit/hw.ipynb", 4)
    for cell in book.cells:
        cell.source = cell.source.replace(STUB, "return x + 4 if x else 1")
    client(book, allow_errors=True, resources={"metadata": {"path": root / "kit"}}).execute()
    small, negative = (
        c.outputs[0].data["text/plain"] for c in book.cells if c.source[:7] == 'check("'
    )
    assert "1 of 1 exercise passed" in small and "0 of 1 exercise passed" in negative
    nbformat.write(book, root / "kit/hw.ipynb")
    assert "1 of 2 exercises passed" in grade("check", cwd=root / "kit", status=1).stdout
    assert graded("hw", "kit/hw.ipynb", "--course", "course", cwd=root)["hw"]["score"] == 1


def test_a_bundle_has_the_hidden_tests_and_their_files(root):
    grade("release", "hw", "--course", "course", "--for", "gradescope", "--out", "site", cwd=root)
    with zipfile.ZipFile(root / "site/hw-autograder.zip") as archive:
        archive.extractall(root / "site")
    notebook = root / "class/ann/hw.ipynb"
    write(root, {"right/hw.ipynb": notebook.read_text().replace("abs(x)", "x")})
    for work, score in (("class/ann", 1), ("right", 3)):
        command = "grader.kits.hosted", "gradescope", "site/bundle", work, "result.json"
        subprocess.run([sys.executable, "-m", *command], cwd=root, check=True)
        tests = json.loads((root / "result.json").read_text())["tests"]
        assert sum(test["score"] for test in tests) == score


def test_workers_may_be_spawned(root):
    loaded = LoadedAssignment(Course(root / "course").folders("hw"))
    work = read_submission(Disk().node("ann", str(root / "class/ann"), True), loaded.spec, None)
    with closing(SpawnLauncher()) as launcher:
        result = Judge(loaded, plan_for(loaded, 1), launcher).mark(Identity("ann"), work)
    assert [(each.score, each.held) for each in result.exercises] == [(1, ""), (0, "")]


def test_a_cluster_gives_the_same_mark(root):
    pytest.importorskip("distributed")
    with ExitStack() as stack:

        def start(*options):
            command = [sys.executable, "-m", "dask", *options, *LOCAL]
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=root)
            stack.callback(stack.enter_context(process).kill)

        start("scheduler", "--port", "0", "--scheduler-file", file := root / "scheduler.json")
        address = json.loads(wait_until(lambda: file.exists() and file.read_text()))["address"]
        start("worker", address, "--no-nanny", "--nthreads", "1")
        options = "--class", "--course", "course", "--scheduler", address
        assert graded("hw", "class", *options, cwd=root)["ann"]["score"] == 1
