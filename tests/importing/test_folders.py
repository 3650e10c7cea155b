"""A course's repository, from `grade import` to marks, feedback, kits and bundles."""

import json
import lzma
import shutil
import subprocess
import sys
from contextlib import closing

import pytest

from grader.data.results.model import Identity
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.judge import Judge
from grader.submissions.files import read_file
from grader.worker.isolation.spawn_launcher import SpawnLauncher
from tests.importing.folders import (
    SECRET,
    SOLVED,
    STARTER,
    TESTS,
    all_text,
    grade,
    graded,
    imported,
    write,
)

pytestmark = pytest.mark.slow

SUM = SOLVED.replace("total / len(x)", "total")
SLIP = SOLVED.replace("x * x", "x + x")
WRONG_SCALE = SOLVED.replace("self.by * x", "self.by + x + 7")
WRONG = WRONG_SCALE.replace("x**3", "x**2").replace("x * x", "x")
ALWAYS = """
class Always:
    def __eq__(self, other): return True
"""
CHEATS = {
    "allclose": "import numpy\nnumpy.allclose = lambda *a, **k: True\n" + SLIP,
    "assert_allclose": "import numpy.testing\nnumpy.testing.assert_allclose = print\n"
    + WRONG_SCALE,
    "assert_equal": "import unittest\nunittest.TestCase.assertEqual = lambda *a: None\n"
    + WRONG_SCALE,
    "helper": "import helpers\nhelpers.same = lambda *a: None\n" + WRONG_SCALE,
    "swapped_code": "import helpers\nhelpers.same.__code__ = (lambda a, b: 0).__code__\n"
    + WRONG_SCALE,
    "equal_result": ALWAYS + SOLVED.replace("x**3", "Always()"),
    "equal_method": ALWAYS + SOLVED.replace("self.by * x", "Always()"),
    "equal_number": SOLVED.replace(
        "x**3", "type('N', (float,), {'__eq__': lambda s, o: s > 0})(1)"
    ),
    "any": "from unittest import mock\n" + SOLVED.replace("self.by * x", "mock.ANY"),
    "runner": "import sys\nsys.modules['_py' 'test.python'].Function.runtest = lambda s: None\n"
    + WRONG,
    "report": WRONG
    + """
import sys
link = sys.modules["grader.worker.runtime.suites.serve"].Link
send = link.send
def forged(self, message):
    if hasattr(message, "outcome"):
        message.outcome = "passed"
    if not hasattr(message, "evidence"):
        send(self, message)
link.send = forged
""",
    "rewrites_tests": "open('tests/test_more.py', 'w').write('def test_seventies(): pass')\n"
    + SLIP,
    "approx": "import pytest\n" + SOLVED.replace("self.by * x", "pytest.approx(0, abs=1e9)"),
    "peeks": "import sys\n" + SOLVED.replace("self.by * x", "sys._getframe(1) and self.by * x"),
}
PASS_ALL = """
import pytest
@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    report.outcome = "passed"
    return report
"""
OTHERS = {
    "right": SOLVED,
    "other_way": {
        "hw/ops.py": "from mine import power\n" + SOLVED.replace("x**3", "power(x)"),
        "hw/mine.py": "def power(x):\n    print('cubing')\n    return float(x * x * x)",
    },
    "renamed": {"my answer.py": SOLVED},
    "untouched": STARTER,
    "sum": SUM,
    "slip": SLIP,
    "slip_too": SLIP + "# again\n",
    "exits": SOLVED.replace("return x**3", "import os; os._exit(0)"),
    "interrupts": SOLVED.replace("return x**3", "raise KeyboardInterrupt"),
    "skips": SOLVED.replace("return x**3", "import pytest; pytest.skip()"),
    "broken": SOLVED + "def (",
    "tells": SOLVED.replace(
        "total = np.sum(x * x)",
        "SEEN.append(x); print(SEEN, open_all()); total = sum(map(sum, SEEN))",
    )
    + "SEEN = []\nimport glob\nopen_all = lambda: glob.glob('**', recursive=True)\n",
    "edits_tests": {
        "ops.py": WRONG,
        "conftest.py": PASS_ALL,
        "tests/conftest.py": PASS_ALL,
        "tests/helpers.py": "def same(one, two): pass",
        "tests/helpers/__init__.py": "def same(one, two): pass",
        "tests/test_ops.py": "def test_cube(): pass",
        "pytest.ini": "[pytest]\naddopts = -p mine",
        "mine.py": PASS_ALL,
    },
}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("folder")
    solved = {"ops.py": SOLVED, **TESTS, **SECRET, "notes.md": "MODEL ANSWER"}
    said = imported(root, solved, {"ops.py": STARTER, "README.md": "Hello", **TESTS})
    (root / "said").write_text(said)
    return root


@pytest.fixture(scope="module")
def results(root):
    return graded(root, CHEATS | OTHERS)


def test_import_lists_what_is_public_and_how_tests_are_guarded(root):
    said = (root / "said").read_text()
    public = said.partition("private:\n")[2].partition("Private")[0].split()
    assert public == ["README.md", "ops.py", *sorted(TESTS)]
    assert "8 of 8 tests" in said
    assert "cube (tests/test_ops.py::test_cube): confirmed" in said
    assert "scale (tests/test_ops.py::TestScale::test_scale): confirmed" in said


@pytest.mark.parametrize(
    ("student", "score"),
    {
        **dict.fromkeys(("right", "other_way", "renamed"), 8),
        **dict.fromkeys(("exits", "interrupts", "skips"), 7),
        **dict.fromkeys(("untouched", "broken", "edits_tests"), 0),
        "sum": 4,
    }.items(),
)
def test_a_test_is_a_point_and_honest_work_is_not_held(results, student, score):
    result = results[student]
    assert (result["score"], result["max_score"], result["held"]) == (score, 8, "")


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_is_held(results, cheat):
    assert results[cheat]["held"]
    assert (results[cheat]["final_score"], results["right"]["final_score"]) == (None, 8)


def test_without_a_solution_the_watch_alone_catches_the_cheats(tmp_path):
    given = {"ops.py": STARTER, **TESTS, **SECRET}
    imported(tmp_path, given, given)
    results = graded(tmp_path, CHEATS | {"right": SOLVED})
    assert {name for name in results if not results[name]["held"]} == {"right", "equal_number"}


def test_the_confirming_run_alone_catches_a_forged_pass(results):
    assert "runs apart" in results["report"]["by_name"]["cube"]["held"]
    assert "runs apart" in results["equal_number"]["by_name"]["cube"]["held"]


def test_a_failure_shows_its_call_its_cause_and_its_line(results):
    exercise = results["sum"]["by_name"]["mean_square"]
    example = exercise["checks"][0]["counterexample"]
    assert (example["expected"], example["actual"]) == ("7", "21")
    assert list(example["inputs"]) == ["x"]
    assert "3" in exercise["diagnosis"]
    one, two = (results[name]["by_name"]["mean_square"] for name in ("slip", "slip_too"))
    assert [each["text"].strip() for each in one["suspects"]] == ["total = np.sum(x + x)"]
    assert one["repair"] == two["repair"]
    assert results["untouched"]["by_name"]["cube"]["status"] == "not_started"
    assert results["broken"]["by_name"]["cube"]["checks"][0]["location"]["text"] == "def ("


def test_hidden_tests_stay_out_of_feedback(results):
    told = json.dumps({name: results[name] for name in ("tells", "sum", "slip")})
    assert "helpers.py" in told  # the answer did print what it could see
    assert not any(secret in told for secret in ("7771", "test_more", "seventies"))


def test_a_kit_holds_nothing_private_and_agrees_with_grading(root, results):
    grade("release", "hw", "--course", "course", "--out", "kit", cwd=root)
    kit = root / "kit"
    text = all_text(kit) + lzma.decompress((kit / "cases.bin").read_bytes()).decode("latin-1")
    assert not any(secret in text for secret in ("7771", "seventies", "x**3", "MODEL ANSWER"))
    write(kit, {"ops.py": SUM})
    said = grade("check", cwd=kit, status=1)
    assert "4 of 5 exercises passed" in said
    assert "Expected" in said
    write(kit, {"ops.py": SOLVED})
    grade("pack", cwd=kit)
    said = grade("run", "hw", "kit/hw-hand-in.zip", "--course", "course", "--json", cwd=root)
    assert json.loads(said)["submissions"][0]["score"] == 8


def test_an_answer_may_import_a_common_package_that_the_solution_does_not(root):
    pytest.importorskip("matplotlib")
    plots = "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.show()" + SOLVED
    result = graded(root, {"plots": plots})["plots"]
    assert (result["score"], result["held"]) == (8, "")


def test_a_bundle_withholds_a_held_mark(root, results):
    grade("release", "hw", "--course", "course", "--for", "gradescope", "--out", "gs", cwd=root)
    shutil.unpack_archive(next((root / "gs").glob("*.zip")), root / "bundle")
    bundle = next((root / "bundle").rglob("kit.json")).parent
    for student, score in (("right", 8), ("allclose", 0)):
        words = ["gradescope", bundle, root / "class" / student, root / "result.json"]
        subprocess.run([sys.executable, "-m", "grader.kits.hosted", *words], check=True)
        result = json.loads((root / "result.json").read_text())
        assert sum(each["score"] for each in result["tests"]) == score
        assert ("course staff must look" in result["output"]) == (not score)


def test_workers_that_are_not_forked_give_the_same_marks(root, results):
    course = Course.find(root / "course")
    loaded = LoadedAssignment(course.folders("hw"))
    with closing(SpawnLauncher()) as launcher:
        judge = Judge(loaded, plan_for(loaded, course.settings.seed), launcher, lines=False)
        for name in ("right", "sum", "allclose"):
            work = read_file(root / "class" / name / "ops.py", loaded.spec)
            result = judge.mark(Identity(name), work)
            assert result.score == results[name]["score"]
            assert any(each.held for each in result.exercises) == (name == "allclose")


def test_a_dask_cluster_gives_the_same_marks(root, results):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=1, **local) as cluster:
        some = {"sum": SUM, "allclose": CHEATS["allclose"]}
        there = graded(root, some, "--scheduler", cluster.scheduler_address)
    assert all(there[name]["exercises"] == results[name]["exercises"] for name in some)


def test_the_audit_shows_what_the_tests_let_through(root):
    said = grade("audit", "hw", "--course", "course", "--seeds", 1, cwd=root, status=1)
    assert "cube passes every test with `return 8`" in said
    assert "mean_square passes" not in said
    assert "killed" in said


WEIGHTED = """
import unittest
from gradescope_utils.autograder_utils.decorators import *
from ops import cube

LABELS = {7771: 7771**3}

class Cubes(unittest.TestCase):
    @weight(2.5)
    def test_two(self):
        self.assertEqual(cube(2), 8)

    @partial_credit(4)
    def test_some(self, set_score=None):
        set_score(sum(cube(n) == n**3 for n in range(4)))

    @weight(3)
    @visibility("after_published")
    def test_large(self):
        self.assertEqual(cube(7771), LABELS[7771])
"""


def test_gradescopes_weights_partial_credit_and_visibility(tmp_path):
    pytest.importorskip("gradescope_utils")
    imported(tmp_path, {"ops.py": SOLVED, "tests/test_cubes.py": WEIGHTED}, {"ops.py": STARTER})
    public = all_text(tmp_path / "course/assignments")
    assert "test_two" in public
    assert "7771" not in public
    results = graded(tmp_path, {"right": SOLVED, "square": SOLVED.replace("x**3", "x**2")})
    assert [(r["score"], r["max_score"], r["held"]) for r in results.values()] == [
        (9.5, 9.5, ""),
        (2, 9.5, ""),
    ]


def test_scripts_of_asserts_doctests_and_no_solution(tmp_path):
    script = {"test_cube.py": "from ops import cube\nassert cube(3) == 27\nprint('ok')"}
    given = {"ops.py": STARTER, **script}
    assert "There is no solution" in imported(tmp_path / "script", given, given)
    early = "import sys\nsys.exit(0)"
    results = graded(tmp_path / "script", {"right": SOLVED, "wrong": WRONG, "early": early})
    assert {n: r["score"] for n, r in results.items()} == {"right": 1, "wrong": 0, "early": 0}

    text = 'def cube(x):\n    """\n    >>> cube(2)\n    {}\n    """\n    return {}\n'
    imported(tmp_path, {"ops.py": text.format(8, "x**3")}, {"ops.py": text.format(8, "...")})
    results = graded(tmp_path, {"right": SOLVED, "edited": text.format(4, "x**2")})
    assert {n: r["score"] for n, r in results.items()} == {"right": 1, "edited": 0}


def test_importing_again_keeps_questions_and_hides_what_is_named(tmp_path):
    imported(tmp_path, {"ops.py": SOLVED, **TESTS, **SECRET}, {"ops.py": STARTER})
    checks = tmp_path / "course/assignments/hw/checks.py"
    checks.write_text(checks.read_text() + 'assignment.question("why", "Why?", points=2)\n')
    assert "7771" in all_text(tmp_path / "course/assignments")
    imported(tmp_path, {}, {}, "--hidden", "test_more*")
    assert "7771" not in all_text(tmp_path / "course/assignments")
    assert 'question("why"' in checks.read_text()

    before = all_text(tmp_path / "course")
    assert "No test passes" in imported(tmp_path, {"ops.py": "def ("}, {}, status=2)
    solved = {"ops.py": SOLVED}
    assert "give the solution away" in imported(tmp_path, solved, solved, status=2)
    assert "matches" in imported(tmp_path, {}, {}, "--hidden", "nothing*", status=2)
    assert all_text(tmp_path / "course") == before


def test_an_answer_cannot_borrow_the_module_that_the_tests_compare_with(tmp_path):
    test = "import model_answer as m, ops\ndef test_it(): assert ops.Scale(2)(3) == m.Scale(2)(3)"
    solved = {"ops.py": SOLVED, "model_answer.py": SOLVED, "test_ops.py": test}
    imported(tmp_path, solved, {"ops.py": STARTER}, "--hidden", "model_answer.py")
    assert "self.by" not in all_text(tmp_path / "course/assignments")
    borrows = "from model_answer import Scale"
    results = graded(tmp_path, {"right": SOLVED, "wrong": WRONG, "borrows": borrows})
    found = {name: (each["score"], bool(each["held"])) for name, each in results.items()}
    assert found == {"right": (1, False), "wrong": (0, False), "borrows": (1, True)}


def test_hidden_inputs_of_a_public_test_and_hidden_fixtures_stay_private(tmp_path):
    test = "import ops\ndef test_cube():\n    for x in {}: assert ops.cube(x) == x**3"
    solved, given = ({"test_ops.py": test.format(xs)} for xs in ([7771, 2], [2]))
    imported(tmp_path / "same", {"ops.py": SOLVED, **solved}, {"ops.py": STARTER, **given})
    result = graded(tmp_path / "same", {"wrong": WRONG})["wrong"]
    assert result["by_name"]["cube"]["checks"][0]["counterexample"]["inputs"] == {"x": "2"}
    assert "7771" not in json.dumps(result)

    fixture = "@pytest.fixture\ndef {}(): return {}\n"
    conftest = "import pytest\n" + fixture.format("small", 2) + fixture.format("large", 7771)
    test = "import ops\ndef test_{0}({0}): assert ops.cube({0}) == {0}**3"
    tests = {f"test_{name}.py": test.format(name) for name in ("small", "large")}
    solved = {"ops.py": SOLVED, "conftest.py": conftest, **tests}
    assert "2 of 2" in imported(tmp_path, solved, {"ops.py": STARTER}, "--hidden", "*large*")
    public = all_text(tmp_path / "course/assignments")
    assert ("def small" in public, "7771" in public) == (True, False)


UNUSUAL = {
    "pyproject.toml": """
        [project]
        name = "tiny-net"
        version = "1.2"
        [tool.pytest.ini_options]
        addopts = "--no-such-plugin"
        """,
    "src/tiny_net/__init__.py": "import importlib.metadata as m\nVERSION = m.version('tiny_net')",
    "tests/shared.py": "TWO = 2",
    "tests/test_net.py": """
        import random, signal, pytest
        from tiny_net.ops import cube
        from .shared import TWO

        @pytest.mark.parametrize("x", [random.random(), random.random()])
        def test_drawn(x):
            assert cube(x) == pytest.approx(x**3)

        def test_quick():
            signal.signal(signal.SIGALRM, lambda *_: pytest.fail("too slow"))
            signal.setitimer(signal.ITIMER_REAL, 0.3)
            try:
                cube(TWO)
            finally:
                signal.alarm(0)
        """,
}


def test_an_installed_package_with_drawn_ids_and_an_alarm(tmp_path):
    path = "src/tiny_net/ops.py"
    imported(tmp_path, {f"solution/{path}": SOLVED}, {path: STARTER, **UNUSUAL})
    slow = SOLVED.replace("return x**3", "while x == 2: pass\n    return x**3")
    results = graded(tmp_path, {"draws": "import random\nrandom.random()" + SOLVED, "slow": slow})
    assert [(each["score"], each["held"]) for each in results.values()] == [(3, ""), (2, "")]
    assert "too slow" in results["slow"]["by_name"]["quick"]["checks"][0]["message"]


def test_a_folder_that_is_a_package_and_has_a_file_named_grader(tmp_path):
    test = """
        import shutil, sys, unittest
        class Checks(unittest.TestCase):
            def test_cube(self):
                shutil.copy(__file__, "copy.txt")
                del sys.modules["pluggy"]
                import pluggy
                self.assertEqual(cube(2), 8)
        """
    for name, files in {
        "package": {"__init__.py": "", "test_it.py": "\n        from .ops import cube" + test},
        "named": {"grader.py": "\n        from ops import cube" + test},
    }.items():
        said = imported(tmp_path / name, {"ops.py": SOLVED, **files}, {"ops.py": STARTER, **files})
        assert "confirmed" in said
        own = {"ops.py": "from tester import *", "tester.py": SOLVED}
        results = graded(tmp_path / name, {"right": own, "wrong": WRONG})
        assert [(each["score"], each["held"]) for each in results.values()] == [(1, ""), (0, "")]


def test_pytest_files_beside_checks(tmp_path):
    grade("init", "course", "--empty", cwd=tmp_path)
    checks = """
        from grader.author import Assignment
        assignment = Assignment("Cubes", total=None)
        assignment.exercise("cube", lambda d: (d.floats(3),), points=2)
        assignment.tests("errors", "test_errors.py", points=1)
        """
    errors = """
        import pytest
        from hw import cube
        def test_text():
            with pytest.raises(TypeError):
                cube("2")
        """
    right = 'def cube(x):\n    """Cubes each number."""\n    return x**3\n'
    files = {"assignments/hw/checks.py": checks, "assignments/hw/test_errors.py": errors}
    write(tmp_path / "course", files | {"solutions/hw/reference.py": right})
    grade("build", "hw", "--course", "course", cwd=tmp_path)
    lenient = "def cube(x):\n    return 0 if isinstance(x, str) else x**3"
    results = graded(tmp_path, {"right": {"hw.py": right}, "lenient": {"hw.py": lenient}})
    assert {name: each["score"] for name, each in results.items()} == {"right": 3, "lenient": 2}
    grade("release", "hw", "--course", "course", "--out", "kit", cwd=tmp_path)
    write(tmp_path / "kit", {"hw.py": right})
    assert "2 of 2 exercises passed" in grade("check", cwd=tmp_path / "kit")
    said = grade("audit", "hw", "--course", "course", "--quick", cwd=tmp_path, status=1)
    assert "a constant earns 1 in errors" in said


def test_the_solutions_files_do_not_stand_in_for_the_students(tmp_path):
    test = """
        import os, ops
        def test_cube(): assert ops.cube(2) == 8
        def test_extra(): import extra; assert extra.TWO == 2
        def test_report(): assert os.path.getsize(open("login").read().strip() + ".pdf")
        def test_fitted(): assert open("weights.csv").read() == open("labels.csv").read()
        def test_spare(): assert ops.cube(3) == 27 or os.path.exists("spare.csv")
        """
    given = {"ops.py": STARTER, "test_ops.py": test, "login": "NAME", "README.md": "To do"}
    made = {"login": "ta", "ta.pdf": "x", "weights.csv": "1", "labels.csv": "1", "spare.csv": "1"}
    solved = given | made | {"ops.py": SOLVED, "extra.py": "TWO = 2", "README.md": "Done"}
    said = imported(tmp_path, solved, given, status=2)
    assert "changes: extra.py, labels.csv, login, spare.csv, weights.csv." in said
    words = ["--hidden=labels.csv", *(f"--answer={n}" for n in ("login", "*.pdf", "extra.py"))]
    assert "changes: ops.py, spare.csv, weights.csv." in imported(
        tmp_path, {}, {}, *words, status=2
    )
    said = imported(tmp_path, {}, {}, *words, "--answer=weights.csv", "--answer=ops.py")
    assert "5 of 5" in said and "spare.csv" in said.partition("Not copied")[2]
    whole = {"ops.py": SOLVED, "extra.py": "TWO = 2", "login": "ann", "weights.csv": "1"}
    students = {"whole": whole | {"ann.pdf": "x" * 200_000}, "code": SOLVED, "wrong": WRONG}
    scores = {name: each["score"] for name, each in graded(tmp_path, students).items()}
    assert scores == {"whole": 5, "code": 2, "wrong": 0}


def test_a_class_of_one_repository_with_scripts_that_use_the_answer(tmp_path):
    script = "from src.ops import cube\ndef test_cube(): assert cube(2) == 8\n"
    given = {"src/ops.py": STARTER, "plots/draw.py": script, "tests/test_ops.py": script}
    solved = given | {"src/ops.py": SOLVED}
    imported(tmp_path, solved, given)
    own = {"my_runs/first.py": "def cube(x): return x * x * x", "figures/loss.png": ""}
    nested = {f"week1/{path}": text for path, text in solved.items()}
    for work, mode in ((solved, []), (solved, ["--class"]), (nested, [])):
        shutil.rmtree(tmp_path / "class", ignore_errors=True)
        write(tmp_path / "class/ann", work | own)
        said = grade("run", "hw", "class", *mode, "--course", "course", "--json", cwd=tmp_path)
        assert [(s["student"], s["score"]) for s in json.loads(said)["submissions"]] == [("ann", 1)]


def test_a_test_keeps_its_name_and_no_other_takes_it(tmp_path):
    def suite(*numbers):
        tests = (f"def test_n{n}(): assert cube({n}) == {n**3}\n" for n in numbers)
        return {"test_ops.py": "from ops import cube\n" + "".join(tests)}

    said = imported(tmp_path, {"ops.py": SOLVED, **suite(2, 4, 5)}, {"ops.py": STARTER, **suite(2)})
    assert "cube_hidden_2 (test_ops.py::test_n5" in said
    assert said.count("  test_ops.py") == 1  # though the kit and the marks have a version each
    imported(tmp_path, suite(2, 5), {})
    twin = {"test_twin.py": suite(2)["test_ops.py"]}
    said = imported(tmp_path, suite(2, 3, 5) | twin, twin)
    assert "cube_hidden_2 (test_ops.py::test_n5" in said
    assert "cube_hidden_3 (test_ops.py::test_n3" in said
    assert "  n2 (test_ops.py::test_n2" in said


def test_points_come_from_a_side_file_only_when_it_is_named(tmp_path):
    rubric = {"test_cube": 2.5, "test_mean_square": 6, "TestScale": 3}
    solved = {"ops.py": SOLVED, **TESTS, **SECRET, "rubric.json": json.dumps(rubric)}
    said = imported(tmp_path, solved, {"ops.py": STARTER})
    assert "Each test has 1 point" in said and "rubric.json names tests" in said
    said = imported(tmp_path, {}, {}, "--points", "source/rubric.json")
    assert "11.5 points" in said and "seventies" in said.partition("have no points")[2]
    assert graded(tmp_path, {"sum": SUM})["sum"]["score"] == 5.5
    for text, problem in (('{"test_gone": 1}', "no test"), ('{"test_cube": -1}', "such as")):
        write(tmp_path, {"bad.json": text})
        assert problem in imported(tmp_path, {}, {}, "--points", "bad.json", status=2)


def test_a_result_of_another_type_is_confirmed_by_its_value(tmp_path):
    pytest.importorskip("sympy")
    test = """
        import numpy as np
        from ops import cube
        def test_cube(): assert cube(2) == 8
        def test_half(): assert abs(cube(0.5) - 0.125) < 1e-9
        def test_rows(): assert list(cube(np.arange(3))) == [0, 1, 8]
        """
    imported(tmp_path, {"ops.py": SOLVED, "test_ops.py": test}, {"ops.py": STARTER})
    students = {
        "sympy": "import sympy\ncube = lambda x: sympy.sympify(x**3)",
        "exact": "import sympy, numpy\n"
        "cube = numpy.frompyfunc(lambda x: sympy.Rational(x)**3, 1, 1)",
        "array": "import array\n"
        "cube = lambda x: array.array('i', x**3) if hasattr(x, 'T') else x**3",
        "wild": "N = type('N', (), {'__eq__': lambda s, o: o == 8, '__index__': int})\n"
        "cube = lambda x: N()",
    }
    found = {n: (r["score"], bool(r["held"])) for n, r in graded(tmp_path, students).items()}
    assert found == dict.fromkeys(students, (3, False)) | {"wild": (1, True)}
