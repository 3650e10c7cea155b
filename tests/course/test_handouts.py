"""The handouts' pictures, questions and printed numbers."""

import ast
import base64
import json
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose

from figures import drawers
from grader.authoring.release.handout import generated_files, handout, notebook
from grader.authoring.release.selection import strays
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from solutions.backprop import reference as backprop
from solutions.softmax import reference as softmax
from tests.support.grading import REPO, write


def load(name, root=None):
    return LoadedAssignment(Course.find(root).folders(name))


def cells(loaded):
    return ["".join(cell["source"]) for cell in json.loads(notebook(loaded))["cells"]]


def embedded(loaded):
    found = re.findall(r"\]\(data:image/png;base64,(.*?)\)", "\n".join(cells(loaded)))
    return list(map(base64.b64decode, found))


@pytest.mark.parametrize("name", Course.find().names)
def test_each_figure_is_drawn_by_code_handed_out_and_inside_the_notebook(name):
    loaded = load(name)
    paths = [
        loaded.folders.public / link for link in re.findall(r"!\[.+\]\((.+)\)", handout(loaded))
    ]
    assert paths and {path.stem for path in paths} == drawers(name).keys()
    assert embedded(loaded) == [path.read_bytes() for path in paths]
    assert all(path.stat().st_size < 25_000 for path in paths)
    assert strays(loaded) == []


def small_course(root, text, declarations=""):
    checks = "from grader.author import Assignment\nassignment = Assignment('A')\n"
    checks += f"assignment.exercise('f', lambda d: (d.floats(2),))\n{declarations}"
    files = {
        "assignments/a/checks.py": checks,
        "assignments/a/handout.md": text,
        "assignments/a/my plot.png": b"public",
        "solutions/a/reference.py": "def f(x):\n    'Doubles.'\n    return 2 * x\n",
        "solutions/a/answer.png": b"private",
    }
    return load("a", write(root, files))


def test_only_the_assignments_public_pictures_are_embedded(tmp_path):
    private = "../../solutions/a/answer.png", tmp_path / "solutions/a/answer.png"
    links = ["./my%20plot.png", *private, "checks.py", "missing.png"]
    loaded = small_course(tmp_path, "\n".join(f"![x]({link})" for link in links))
    assert embedded(loaded) == [b"public"]
    assert cells(loaded)[0].count("data:") == 1


def test_a_question_stands_at_its_marker_or_else_at_the_end(tmp_path):
    questions = "assignment.question('last', 'And?')\nassignment.question('why', 'Why?', points=2)"
    loaded = small_course(tmp_path, "Start\n<!-- question: why -->\nMiddle", questions)
    texts, declared = cells(loaded), loaded.assignment.questions
    middle = texts.index("Middle")
    assert texts[middle - 3 : middle] == [text for _, text in declared["why"].cells(50)]
    assert texts[-5:-2] == [text for _, text in declared["last"].cells(25)]
    assert texts[-1] == "pack()"
    assert "(50 points)\n\nWhy?\n\nMiddle" in handout(loaded)
    assert "# Why?\n#\n# Write your answer here.\n" in generated_files(loaded)["a.py"]


def text_of(name):
    return (REPO / "assignments" / name / "handout.md").read_text("utf-8")


def test_the_primer_gives_the_values_in_its_comments():
    first, *rest = re.findall(r"^((?:a|np)\b.*)  # (.*)$", text_of("softmax"), re.MULTILINE)
    namespace = {"np": np}
    exec(first[0], namespace)
    assert len(rest) == 6
    for code, value in rest:
        assert eval(code, namespace).tolist() == ast.literal_eval(value)


def test_the_table_of_small_changes():
    rows = re.findall(r"^\| \$(\[.*\])\$ \| (.*) \| (.*) \|$", text_of("softmax"), re.MULTILINE)
    assert len(rows) == 3
    for scores, *losses in rows:
        args = np.array([ast.literal_eval(scores)], dtype=float), np.array([0])
        expected = softmax.svm_loss(*args), softmax.softmax_loss(*args)
        assert_allclose(list(map(float, losses)), expected, atol=5e-4)


def test_the_steps_to_two_layer_loss_follow_its_example():
    params, X, y, _ = load("backprop").assignment.exercises["two_layer_loss"].examples[0].args
    X, y, W1, b1, W2, b2 = map(np.array, (X, y, *params.values()))
    Z = backprop.affine(X, W1, b1)
    A = backprop.relu(Z)
    S = backprop.affine(A, W2, b2)
    dS = softmax.softmax_loss_grad(S, y)
    dA, dW2, db2 = backprop.affine_grad(dS, A, W2)
    dZ = backprop.relu_grad(dA, Z)
    _, dW1, db1 = backprop.affine_grad(dZ, X, W1)
    expected = Z, A, S, softmax.softmax_loss(S, y), dS, dA, dW2, db2, dZ, dW1, db1
    printed = re.findall(r"^\w+ = (.*)$", text_of("backprop"), re.MULTILINE)
    for text, value in zip(printed, expected, strict=True):
        assert_allclose(ast.literal_eval(text), value, atol=5e-5)
