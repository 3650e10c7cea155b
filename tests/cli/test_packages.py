"""Starter code, and references that are notebooks or packages."""

import io
import json
import subprocess
import sys
import zipfile

import nbformat
import pytest

from grader.api import UsageError, grade
from grader.authoring.release import packing
from grader.authoring.release.handout import generated_files
from grader.authoring.release.leaks import refuse_leaks
from grader.authoring.release.scaffold import add_assignment, rebuild
from grader.data.source.code import Code
from grader.data.source.progress import progress
from grader.errors import AuthorError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.markers import regions_in
from grader.kits.hosted.__main__ import main as hosted
from grader.kits.student.kit import Manifest
from grader.submissions.files import read_file
from tests.support import grading
from tests.support.grading import edit, write

CHECKS = """
from grader.author import Assignment
assignment = Assignment("T")
assignment.exercise("f", lambda d: (d.floats(d.size("N")), d.choice([True, False])))
"""
BRANCHES = """\
import numpy as np

def f(x, training):
    "Given for testing, and to be written for training."
    if not training:
        return x + 1
    ### BEGIN SOLUTION
    return np.tanh(x) * 3 + x
    ### END SOLUTION
"""


def course_of(root, reference, name="reference.py", checks=CHECKS):
    files = {f"solutions/hw/{name}": reference, "assignments/hw/checks.py": checks}
    return Course(write(root, {**files, "course.toml": "seed = 1"}))


def built(course):
    return generated_files(LoadedAssignment(course.folders("hw")))


def marks(course, path, **options):
    found = grade("hw", path, course=course.root, jobs=1, lines=False, **options)["submissions"]
    return {each["student"]: each for each in found}


@pytest.mark.parametrize(
    "lines, fault",
    [
        (["### BEGIN SOLUTON", "### END SOLUTON"], "line 1: .* looks like a marker"),
        (["# begin soluton", "# end soluton"], "looks like a marker"),
        (["### START SOLUTION", "### STOP SOLUTION"], "looks like a marker"),
        (["### SOLUTION BEGIN"], "looks like a marker"),
        (["###BEGINSOLUTION"], "looks like a marker"),
        (["x = 1  ### BEGIN SOLUTION", "### END SOLUTION"], "on a line of its own"),
        (["x = 1  # SOLUTION"], "looks like a marker"),
        (["", "### BEGIN SOLUTION"], "line 2: BEGIN SOLUTION has no END"),
        (["### BEGIN SOLUTION", "### BEGIN SOLUTION", "### END SOLUTION"], "line 1: .* no END"),
        (["### BEGIN SOLUTION", "### END HIDDEN TESTS"], "has no END SOLUTION"),
        (["x = 1", "### END SOLUTION"], "line 2: END SOLUTION has no BEGIN"),
    ],
)
def test_a_doubtful_marker_is_an_error(lines, fault):
    with pytest.raises(AuthorError, match=fault):
        regions_in("\n".join(lines), "reference.py")


def test_ordinary_comments_are_no_markers():
    comments = ["# find solution", "# the solution", "# Solution", "# end of the convolution"]
    assert regions_in("\n".join([*comments, " # begin solution", "#END SOLUTION ##"]), "") == [
        (5, 6, True)
    ]


@pytest.mark.parametrize(
    "reference, fault",
    [
        (BRANCHES.replace("def f", "def g") + "def f(x, t):\n    return -x", "given the answer"),
        ("def f(x, t):\n    return sum([\n#BEGIN SOLUTION\n x\n#END SOLUTION\n])", "whole state"),
    ],
)
def test_a_stub_that_holds_the_answer_or_is_broken_is_refused(reference, fault, tmp_path):
    with pytest.raises(AuthorError, match=fault):
        built(course_of(tmp_path, reference))


def test_untouched_starter_code_earns_nothing_though_some_of_it_is_right(tmp_path):
    course = course_of(tmp_path / "course", BRANCHES)
    stub = built(course)["hw.py"]
    assert "return x + 1" in stub and "tanh" not in stub
    files = {
        "same.py": stub,
        "tidied.py": stub.replace("Given for", "For").replace("x + 1", "(x+1)  # given"),
        "before.py": stub.replace("# YOUR CODE HERE", "return 3 * np.tanh(x) + x"),
        "two/hw.py": stub,
        "two/mine.py": BRANCHES,
    }
    found = marks(course, write(tmp_path / "class", files))
    assert {name: (r["score"], r["exercises"][0]["status"]) for name, r in found.items()} == {
        "same": (0, "not_started"),
        "tidied": (0, "not_started"),
        "before": (100, "passed"),
        "two": (100, "passed"),
    }


@pytest.mark.parametrize("encoding, newline", [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_scripts_notebook_has_each_helper_before_its_first_use(encoding, newline, tmp_path):
    solution = "\t### BEGIN SOLUTION\n\treturn {}\n\t### END SOLUTION\n"
    parts = [
        '"""Title.\n\nRules."""\n%matplotlib inline\nimport math\n',
        "def g(x):\n" + solution.format("x + 1"),
        "def f(x, t):\n" + solution.format("twice(x)"),
        "# Given, café.\ndef twice(x):\n\treturn 2 * x\n",
        "if __name__ == '__main__':\n\tx = 1\n\tprint(g(x))\n",
    ]
    text = "".join(parts).replace("\n", newline).encode(encoding)
    checks = CHECKS + "assignment.exercise('g', lambda d: (d.floats(3),))"
    book = nbformat.reads(built(course_of(tmp_path, text, checks=checks))["hw.ipynb"], 4)
    blank = "\t# YOUR CODE HERE\n\traise NotImplementedError\n"
    assert [cell.source for cell in book.cells if cell.cell_type == "code"][1:] == [
        "%matplotlib inline\nimport math",
        f"def f(x, t):\n{blank}{parts[3]}".strip(),
        'check("f")',
        f"def g(x):\n{blank}{parts[4]}".strip(),
        'check("g")',
        "pack()",
    ]


def test_an_empty_class_or_value_is_no_work():
    stub = "class A:\n    def f(self): raise NotImplementedError\nb = ...\n"
    assert progress(Code.of_script("a.py", stub), "Ab") == {"A": False, "b": False}
    done = stub + "A.f = lambda self: 1\nb = 2"
    assert progress(Code.of_script("a.py", done), "Ab") == {"A": True, "b": True}


def test_a_notebook_is_handed_out_without_its_answers(tmp_path):
    new = nbformat.v4
    shown = new.new_output("stream", text="SECRET")
    cells = [
        new.new_markdown_cell("Why?\n=== BEGIN SOLUTION ===\nSECRET\n=== END SOLUTION ==="),
        new.new_code_cell("%matplotlib inline\nimport seaborn\nopen('made', 'w')", outputs=[shown]),
        new.new_code_cell("### BEGIN SOLUTION\ndef f(x, t=1):\n    return 2 * x\n### END SOLUTION"),
        new.new_code_cell("### BEGIN HIDDEN TESTS\nSECRET = 1\n### END HIDDEN TESTS"),
        new.new_markdown_cell("Last:\n<!-- question: why -->"),
    ]
    checks = CHECKS + "assignment.question('why', 'Say why.')"
    text = nbformat.writes(new.new_notebook(cells=cells))
    course = course_of(tmp_path, text, "reference.ipynb", checks)
    (path,) = rebuild(course, "hw")
    book = nbformat.read(path, 4)
    nbformat.validate(book)
    texts = [cell.source for cell in book.cells]
    assert "SECRET" not in path.read_text() and not list(tmp_path.rglob("made"))
    assert texts[0] == "Why?\nYOUR ANSWER HERE"
    place = texts.index("# YOUR CODE HERE\ndef f(x, t=1):\n    raise NotImplementedError")
    assert texts[place + 1] == 'check("f")' and "Say why." in texts[texts.index("Last:") + 1]


def test_a_notebooks_variable_is_an_answer_that_the_kit_does_not_show(tmp_path):
    texts = [
        "import numpy as np\nx = np.loadtxt('data/x.txt')\ntotal = 0",
        "for step in range(5000):\n    total += x.sum()",
        "### BEGIN SOLUTION\nmean = total / 10_000\n### END SOLUTION",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, texts)))
    checks = "from grader.author import Assignment\na = Assignment('T')\na.value('mean')"
    course = course_of(tmp_path / "course", nbformat.writes(book), "reference.ipynb", checks)
    write(course.root, {"assignments/hw/data/x.txt": "1\n4"})
    (stub,) = rebuild(course, "hw")
    assert "mean = ..." in stub.read_text() and "10_000" not in stub.read_text()
    files = {"a.ipynb": stub.read_text(), "b.py": "mean = 2.5", "c.py": "mean = 0.25"}
    found = marks(course, write(tmp_path / "class", files)).values()
    assert [each["exercises"][0]["status"] for each in found] == ["not_started", "passed", "failed"]


def test_a_reference_that_the_sandbox_stops_is_refused_with_the_cause(tmp_path):
    outside = write(tmp_path, {"scale.txt": "2"}) / "scale.txt"
    text = f"def f(x, t):\n    'Scales.'\n    return x * float(open({str(outside)!r}).read())\n"
    with pytest.raises(AuthorError, match=r"loses marks in f .* sandbox.*line 3.*scale\.txt"):
        rebuild(course_of(tmp_path / "course", text), "hw")


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    course = Course(write(tmp_path_factory.mktemp("package"), {"course.toml": "seed = 3"}))
    add_assignment(course, "hw", "package")
    edit(course.root / "assignments/hw/checks.py", "total=None", "total=100")
    return course


def files_of(folder):
    return {path.name: path.read_text() for path in (folder / "tinynet").glob("*.py")}


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def test_a_package_is_found_however_it_is_handed_in(package, tmp_path):
    right = files_of(package.root / "solutions/hw/reference")
    stub = files_of(package.root / "assignments/hw")
    layers, models = right["layers.py"], right["models.py"]
    helped = "from .mine import dense as affine\n"
    files = {
        **under("whole/tinynet", right),
        **under("flat", {"layers-1.py": layers, "Models.py.txt": models}),
        **under("renamed/tinynet (2)", right),
        "deep.zip": zipped(under("a/old/tinynet", stub) | under("b/my work.v2/tinynet", right)),
        **under("loose/tinynet", stub),
        **under("loose", {"layers.py": layers, "models.py": models}),
        **under("absolute", {"layers.py": layers}),
        "absolute/models.py": models.replace("from .", "from tinynet."),
        **under("helper", {"layers.py": helped, "models.py": models}),
        "helper/mine.py": layers.replace("affine", "dense"),
        **under("slip", right | {"layers.py": layers.replace(" + b", "")}),
        **under("part", {"models.py": models}),
        **under("untouched/tinynet", stub),
        **under("beside/tinynet", stub),
        "beside/mine.py": layers + models.replace("from .layers", "#").replace(" .", " tinynet."),
    }
    found = marks(package, write(tmp_path, files))
    lost = {name: result["score"] for name, result in found.items() if result["score"] < 100}
    assert len(found) == 11 and lost == {"slip": 50, "part": 50, "untouched": 0}
    first, second = found["slip"]["exercises"]
    assert (first["name"], first["diagnosis"]) == ("affine", "The bias is missing.")
    assert first["code"]["start"]["file"] == "layers.py"  # as the student knows it
    assert second["followed_through"] == ["affine"]
    assert found["part"]["notes"] == ["tinynet/layers.py was not handed in."]
    assert {each["status"] for each in found["untouched"]["exercises"]} == {"not_started"}

    for path in ("whole", "whole/tinynet", "flat"):
        assert [each["score"] for each in marks(package, tmp_path / path).values()] == [100]
    spec = LoadedAssignment(package.folders("hw")).spec
    named = read_file(tmp_path / "loose/tinynet/models.py", spec).code
    assert named.main.cells[0].text == stub["layers.py"]  # its own copy, and not the one above
    with pytest.raises(UsageError, match="looks like another submission"):
        marks(package, write(tmp_path, under("tinynet", stub)))


def test_a_packages_solution_may_not_be_in_a_public_file(package):
    loaded = LoadedAssignment(package.folders("hw"), public=True)
    given = b"def positive(x):\n    return np.maximum(x, 0)"
    refuse_leaks(loaded, {"checks.py": given})
    leak = b"hidden = relu(affine(X, W1, b1))\nreturn affine(hidden,W2,b2)"
    with pytest.raises(AuthorError, match=r"handout.md holds .*tinynet/models.py, line 5"):
        refuse_leaks(loaded, {"handout.md": leak})


def test_a_packages_bundle_grades_loose_files(package, tmp_path):
    loaded = LoadedAssignment(package.folders("hw"))
    packing.write_release(packing.packed(package, loaded, Manifest("hw")), tmp_path / "bundle")
    right = files_of(package.root / "solutions/hw/reference")
    write(tmp_path / "work", {"models.py": right["models.py"]})
    hosted("gradescope", *(str(tmp_path / name) for name in ("bundle", "work", "result.json")))
    tests = json.loads((tmp_path / "result.json").read_text())["tests"]
    assert [(each["name"], each["score"]) for each in tests] == [
        ("affine", 0),
        ("two_layer_scores", 50),
    ]


def test_a_packages_kit_checks_debugs_and_packs(package, tmp_path):
    packing.write_release(packing.student_kit(package, "hw"), kit := tmp_path / "kit")
    assert not any(b"X @ W" in path.read_bytes() for path in kit.rglob("*") if path.is_file())
    write(kit, under("tinynet", files_of(package.root / "solutions/hw/reference")))
    assert "It returns" in grading.grade("debug", "two_layer_scores", cwd=kit).stdout
    grading.grade("pack", cwd=kit)
    assert marks(package, kit / "hw-hand-in.zip")["hw-hand-in"]["score"] == 100


def test_the_api_loads_no_more_than_it_needs_and_checks_its_arguments():
    code = "import sys, grader.api; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
    with pytest.raises(UsageError, match="at least one"):
        grade("softmax")
