"""The peers, in an environment of their own, each set up with the same checks.

Each function prepares its files untimed, and returns its timing and who got full marks.
"""

import csv
import json
import subprocess
import sys
from importlib.metadata import version

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

from grader.marking.pipeline.process_pool import cores
from tests.benchmarks.timing import timed
from tests.benchmarks.workload import with_branches

PACKAGES = ["gradescope-utils", "pytest", "nbgrader", "otter-grader", "ipykernel"]
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}

RUN_CHECK = """
import copy, functools, os, pickle
import numpy as np

@functools.cache
def checks():
    with open({path!r}, "rb") as file:
        return pickle.load(file)

def run_check(function, key):
    has_branches = key[0] in os.environ.get("BRANCHES", "").split()
    for args, expected, quick in checks()[key]:
        if not (quick or has_branches):
            continue
        given = [copy.copy(arg) for arg in args]
        with np.errstate(all="ignore"):
            actual = function(*given)
        for got, due in zip(actual, expected) if type(expected) is tuple else [(actual, expected)]:
            assert np.shape(got) == np.shape(due)
            np.testing.assert_allclose(got, due, rtol=1e-8, atol=1e-10)
        assert all(map(np.array_equal, given, args))
"""
GRADESCOPE = """
import runpy, sys, unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
from shared import checks, run_check

answer = runpy.run_path(sys.argv[1])
tests = {
    f"test_{n}": weight(1)(lambda self, key=key: run_check(answer[key[0]], key))
    for n, key in enumerate(checks())
}
suite = unittest.defaultTestLoader.loadTestsFromTestCase(type("T", (unittest.TestCase,), tests))
with open(sys.argv[2], "w") as results:
    JSONTestRunner(stream=results).run(suite)
"""
PYTEST = """
import os, runpy, pytest
from shared import checks, run_check

answer = runpy.run_path(os.environ["ANSWER"])

@pytest.mark.parametrize("key", list(checks()))
def test_check(key):
    run_check(answer[key[0]], key)
"""


def installed(environment):
    """Installs the peers there, unless that has been done."""
    if not (environment / "bin").exists():
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--python", sys.executable, environment], check=True)
        install = ["pip", "install", "--compile-bytecode", "--python", environment / "bin/python"]
        subprocess.run([*uv, *install, *PACKAGES, f"numpy=={version('numpy')}"], check=True)
    return environment.absolute()


class Peers:
    def __init__(self, work, workload, environment):
        self._names = list(workload.plan.exercises)
        self.bin, self.work = installed(environment) / "bin", work
        self.keys = workload.write_checks(work / "checks.pickle")
        self.shared = RUN_CHECK.format(path=str(work / "checks.pickle"))
        for name, text in {"shared": self.shared, "run": GRADESCOPE, "test_all": PYTEST}.items():
            (work / f"{name}.py").write_text(text)
        self.env = ["env", f"PATH={self.bin}:/usr/bin:/bin", "OPENBLAS_NUM_THREADS=1"]

    def versions(self):
        code = (
            f"from importlib.metadata import version as v\nfor n in {PACKAGES[:4]}: print(n, v(n))"
        )
        return ", ".join(
            subprocess.check_output([self.bin / "python", "-c", code], text=True).splitlines()
        )

    def _for(self, file):
        return [*self.env, f"BRANCHES={' '.join(with_branches(file, self._names))}"]

    def gradescope_utils(self, files):
        results = {file.stem: self.work / f"{file.stem}.json" for file in files}
        commands = [
            [*self._for(file), "python", "run.py", file, results[file.stem]] for file in files
        ]
        timing = timed(*commands, cwd=self.work)
        scores = {name: json.loads(path.read_text())["score"] for name, path in results.items()}
        return timing, {name for name, score in scores.items() if score == len(self.keys)}

    def pytest(self, files):
        pytest = ["pytest", "-q", "-p", "no:cacheprovider", "test_all.py"]
        bare = "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1"
        commands = [[*self._for(file), bare, f"ANSWER={file}", *pytest] for file in files]
        timing = timed(*commands, cwd=self.work)
        return timing, {file.stem for file, status in zip(files, timing.statuses) if status == 0}

    def nbgrader(self, files):
        """One course for each core, each grading its share in one command."""
        courses = [self.work / f"nbgrader{n}" for n in range(cores())]
        tests = [_graded_cell("shared", self.shared, 0)]
        tests += [
            _graded_cell(f"t{n}", f"run_check({k[0]}, {k})", 1) for n, k in enumerate(self.keys)
        ]
        for course in courses:
            _save(course / "source/hw/hw.ipynb", tests)
            assert timed(
                [*self.env, "nbgrader", "generate_assignment", "hw"], cwd=course
            ).statuses == [0]
        for number, file in enumerate(files):
            course = courses[number % len(courses)]
            released = nbformat.read(course / "release/hw/hw.ipynb", 4).cells
            answers = [new_code_cell(cell.source) for cell in nbformat.read(file, 4).cells]
            _save(course / f"submitted/{file.stem}/hw/hw.ipynb", answers + released)
        timing = timed(
            *(([*self.env, "nbgrader", "autograde", "hw"], course) for course in courses)
        )
        timed(*(([*self.env, "nbgrader", "export"], course) for course in courses))
        rows = [
            row
            for c in courses
            for row in csv.DictReader((c / "grades.csv").read_text().splitlines())
        ]
        return timing, {row["student_id"] for row in rows if float(row["score"]) == len(self.keys)}

    def otter(self, files):
        home = self.work / "otter"
        (home / "tests").mkdir(parents=True)
        for name in dict.fromkeys(key[0] for key in self.keys):
            cases = [
                f"@test_case(points=1)\ndef test_{key[1]}({name}):\n    run_check({name}, {key})\n"
                for key in self.keys
                if key[0] == name
            ]
            head = f"from otter.test_files import test_case\nOK_FORMAT = False\nname = {name!r}"
            shared = (
                f"import sys\nsys.path.append({str(self.work)!r})\nfrom shared import run_check"
            )
            (home / f"tests/{name}.py").write_text("\n".join([head, shared, *cases]))
        assert timed([*self.env, "otter", "generate", "-o", "ag.zip"], cwd=home).statuses == [0]
        for file in files:
            _save(home / file.stem / "hw.ipynb", nbformat.read(file, 4).cells)
        run = [*self.env, "otter", "run", "-a", home / "ag.zip", "hw.ipynb"]
        timing = timed(*((run, home / file.stem) for file in files))
        results = {f.stem: json.loads((home / f.stem / "results.json").read_text()) for f in files}
        scores = {name: sum(t.get("score", 0) for t in r["tests"]) for name, r in results.items()}
        return timing, {name for name, score in scores.items() if score == len(self.keys)}


def _graded_cell(name, source, points):
    marks = {"grade": bool(points), "grade_id": name, "locked": True, "solution": False}
    marks |= {"points": points} if points else {}
    return new_code_cell(source, metadata={"nbgrader": {**marks, "schema_version": 3}})


def _save(path, cells):
    path.parent.mkdir(parents=True)
    nbformat.write(
        new_notebook(
            cells=[new_code_cell(c.source, metadata=c.metadata) for c in cells], metadata=KERNEL
        ),
        path,
    )
