"""Right programs keep their marks, and a kit keeps its secrets, with no care by the author."""

import io
import json
import tarfile

import pytest

from grader.authoring.release.full_marks import require_full_marks
from grader.authoring.release.packing import student_kit
from grader.errors import AuthorError
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from tests.judge.forms import course, failing, share
from tests.support.grading import Grader, grade, write

HEAD = "from grader.author import Assignment\nassignment = Assignment('T', allow=%r)\n"
TWICE = 'assignment.exercise("twice", lambda d: d.floats(3))\n'
SOLVED = (
    "def double(x):\n    ### BEGIN SOLUTION\n    return x + x + 0 * x**3\n    ### END SOLUTION\n"
)
PACKAGE = {
    "course.toml": "seed = 1",
    "assignments/hw/checks.py": HEAD % [] + TWICE,
    "solutions/hw/reference/ops.py": SOLVED,
    "solutions/hw/reference/adapters.py": "import ops\ndef twice(x):\n    return ops.double(x)",
}


def scores(root, files):
    write(root / "class", files)
    output = grade("run", "hw", root / "class", "--class", "--course", root, "--json", "--no-lines")
    return {
        s["student"]: s["score"] / s["max_score"] for s in json.loads(output.stdout)["submissions"]
    }


def test_programs_that_are_right_at_home_and_a_check_that_prints(tmp_path):
    check = "@assignment.exercises['twice'].sanity\ndef loud(f):\n    print(f.value(f.keep(1)))\n"
    course(tmp_path, "def twice(x):\n    return 2 * x", TWICE + check)
    use = "\ndef twice(x):\n    return C.two * x"
    marks = scores(
        tmp_path,
        {
            "guard/hw.py": "import torch\nclass C:\n    two = 3 if torch.cuda.is_available() else 2" + use,
            "default/hw.py": "import pylab\nclass C:\n    two = 2\n    def show(self, c=pylab.cm.jet): pass" + use,
            "user/hw.py": "import getpass\nclass C:\n    name, two = getpass.getuser(), 2" + use,
            "own/hw.py": "import statistics as C\nassert C.mean([1]) == 1" + use,
            "own/statistics.py": "two = 2",
            "base/hw.py": "import torch\nclass C(torch.nn.Module):\n    two = 2" + use,
        },
    )  # fmt: skip
    assert marks == {"guard": 1, "default": 1, "user": 1, "own": 1, "base": 0}


def test_given_adapters_need_not_be_handed_in(tmp_path):
    files = {
        "a/ops.py": "def double(x):\n    return 2 * x",
        "b/ops.py": "def double(x):\n    return 0",
    }
    assert scores(write(tmp_path, PACKAGE), files) == {"a": 1, "b": 0}


def test_backups_of_a_package_stay_out_of_its_kit(tmp_path):
    root, packed = write(tmp_path, PACKAGE), io.BytesIO()
    folder = write(root / "solutions/hw/reference", {"ops.py~": SOLVED, "ops.py.bak": SOLVED})
    assert [name for name in student_kit(Course(root), "hw") if "ops" in name] == ["ops.py"]
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        tar.add(folder / "ops.py", "ops.py")
    unmarked = "\n".join(line for line in SOLVED.split("\n") if "###" not in line)
    for name, data in (("old.tar.gz", packed.getvalue()), ("ops_old.py", unmarked.encode())):
        (folder / name).write_bytes(data)
        with pytest.raises(AuthorError, match=f"Nothing was released: {name}"):
            student_kit(Course(root), "hw")
        (folder / name).unlink()


def test_a_leftover_index_costs_an_edge(tmp_path):
    pytest.importorskip("pandas")
    reference = "def low(s):\n    return s[s < 0.5].reset_index(drop=True)"
    inputs = "import pandas\nassignment.exercise('low', lambda d: pandas.Series(d.floats(6)))"
    files = {
        "solutions/hw/reference.py": reference,
        "assignments/hw/checks.py": HEAD % ["pandas"] + inputs,
    }
    with Grader("hw", write(tmp_path, files)) as grader:
        (kept,) = grader.mark("def low(s):\n    return s[s < 0.5]").exercises
        (wrong,) = grader.mark("def low(s):\n    return s[s < 0.4]").exercises
    assert failing(kept) == ["result_form"] and "reset_index(drop=True)" in kept.diagnosis
    assert share(wrong) <= 0.5 < share(kept) < 1


def test_an_answer_for_matrices_alone_is_told_so(grader_for):
    code = "def dropout(*a):\n    rows, columns = a[0].shape\n    return right(*a)"
    assert "axes" in grader_for("regularizers").alone("dropout", code).diagnosis


@pytest.mark.slow
def test_labels_that_an_allowed_package_holds_stop_a_build(tmp_path):
    pytest.importorskip("sklearn")
    checks = HEAD % ["sklearn.datasets"] + (
        "from sklearn.datasets import load_digits\n"
        "X, y = load_digits(return_X_y=True)\n"
        "def data(d):\n    rows = d.rng().permutation(len(y))[:50]\n    return X[rows], y[rows]\n"
        "assignment.metric('guess', data, lambda a, b: (a == b).mean(), {-1: 0, 0: 1})"
    )
    files = {"solutions/hw/reference.py": "def guess(X):\n    return X[:, 0]"}
    root = write(tmp_path, {**files, "assignments/hw/checks.py": checks})
    with pytest.raises(AuthorError, match="load_digits"):
        require_full_marks(LoadedAssignment(Course.find(root).folders("hw")), 1)


@pytest.mark.slow
def test_scripted_functions_and_autograd_switched_off(tmp_path):
    pytest.importorskip("torch")
    reference = "import torch\ndef slope(x):\n    x = x.clone().requires_grad_()\n    (x * x).sum().backward()\n    return x.grad\n"
    inputs = "import torch\nassignment.exercise('slope', lambda d: torch.tensor(d.floats(3)))"
    files = {
        "solutions/hw/reference.py": reference,
        "assignments/hw/checks.py": HEAD % ["torch"] + inputs,
    }
    with Grader("hw", write(tmp_path, files)) as grader:
        for code in (
            reference + "kept = [slope]\ntorch.set_grad_enabled(False)\nslope = kept.pop()",
            "import torch\n@torch.jit.script\ndef slope(x):\n    return 2 * x",
        ):
            assert share(grader.mark(code).exercises[0]) == 1
