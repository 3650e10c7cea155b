"""A student has only the kit, and follows its README."""

import json
import lzma
import re
import shutil
import subprocess
import zipfile
from base64 import b64decode

import nbformat
import pytest
import yaml
from nbclient import NotebookClient

from grader.authoring.audit.answers import replace_definition
from tests.support.grading import (
    GRADE,
    REFERENCE,
    copy_of_softmax,
    edit,
    grade,
    graded,
    write,
)

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("kit")]

AS_ON_COLAB = """
import sys, unittest.mock
colab = sys.modules["google.colab"] = sys.modules["google.colab._message"] = unittest.mock.Mock()
cells = [dict(cell_type="code", source=text) for text in (In[1], {answer!r})]
colab.blocking_request.return_value = dict(ipynb=dict(cells=cells))
pack()
"""


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    grade("release", "softmax", "--out", folder)
    return folder


@pytest.fixture
def kit(released, tmp_path):
    return shutil.copytree(released, tmp_path / "kit")


@pytest.fixture(scope="module")
def student_bin(released, tmp_path_factory, shell, new_environment):
    bin = new_environment(tmp_path_factory.mktemp("student") / "venv")
    install = re.search(r"python -m pip install .*", (released / "README.md").read_text())[0]
    shell(install, released, bin)
    return bin


def test_the_terminal_and_pytest_go_from_not_started_to_passed(kit, student_bin, shell):
    assert shell("grade check", kit, student_bin, status=1).count("not started") >= 11
    failing = shell("pytest -q", kit, student_bin, status=1)
    count = re.search(r"(\d+) failed in", failing)[1]
    assert int(count) > 70 and "not started" in failing and len(failing.splitlines()) <= 24
    assert "no bundled course" in shell("grade list 2>&1", kit, student_bin, status=2)
    (kit / "softmax.py").write_text(REFERENCE)
    assert "11 of 11 exercises passed" in shell("grade check", kit, student_bin)
    assert f"{count} passed in" in shell("pytest -q", kit, student_bin)
    assert graded("softmax", kit)["kit"]["score"] == 100


def test_the_notebook_alone_goes_from_not_started_to_passed(
    kit, tmp_path, monkeypatch, shell, new_environment
):
    bin = new_environment(tmp_path / "venv")
    shell("python -m pip install ipykernel", tmp_path, bin)
    argv = [str(bin / "python"), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    write(
        tmp_path,
        {
            "kernels/student/kernel.json": json.dumps(
                {"argv": argv, "display_name": "s", "language": "python"}
            )
        },
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    book = nbformat.read(kit / "softmax.ipynb", 4)
    checks = [cell for cell in book.cells if cell.source.startswith('check("')]
    again = [nbformat.v4.new_code_cell(cell.source) for cell in checks]
    wrong = "def predict(scores):\n    print('here')\n    return scores.argmin(axis=1)"
    tries = ['hint("predict")', wrong, 'hint("predict")', 'debug("predict")', REFERENCE]
    early, _, hinted, debugged, _ = tries = list(map(nbformat.v4.new_code_cell, tries))
    packing = nbformat.v4.new_code_cell(AS_ON_COLAB.format(answer=REFERENCE))
    book.cells[-3:] = [*tries, *again, packing]  # in place of the experiment and the hand-in
    (empty := tmp_path / "content").mkdir()
    shutil.rmtree(kit)
    NotebookClient(book, kernel_name="student", resources={"metadata": {"path": empty}}).execute()
    assert "after your first try" in early.outputs[0].text and "Hint 1/" in hinted.outputs[0].text
    assert "".join(output.text for output in debugged.outputs).count("here\n") == 1
    assert len(checks) == 11
    for before, after in zip(checks, again):
        assert "not started" in before.outputs[0].data["text/html"]
        assert "1 of 1 exercise passed" in after.outputs[0].data["text/plain"]
    write(tmp_path / "class", {"downloaded.ipynb": nbformat.writes(book).encode()})
    shutil.copy(empty / "softmax-hand-in.zip", tmp_path / "class/packed.zip")
    marks = graded("softmax", tmp_path / "class")
    assert marks["downloaded"]["score"] == marks["packed"]["score"] == 100


def test_the_kits_workflows_run(kit, student_bin, shell):
    github = yaml.safe_load((kit / ".github/workflows/checks.yml").read_text())
    gitlab = yaml.safe_load((kit / ".gitlab-ci.yml").read_text())
    steps = [step["run"] for step in github["jobs"]["check"]["steps"] if "run" in step]
    (kit / "softmax.py").write_text(REFERENCE.replace("argmax(axis=1)", "argmin(axis=1)"))
    said = shell("\n".join(steps), kit, student_bin, status=1, GITHUB_ACTIONS="true")
    assert re.search(r"(?m)^::error title=predict,file=softmax.py,line=\d+::", said)
    (kit / "softmax.py").write_text(REFERENCE)
    shell("\n".join(gitlab["public-checks"]["script"]), kit, student_bin)
    assert (kit / "report.xml").exists()


def test_it_works_without_fork(kit, student_bin, shell, tmp_path):
    write(tmp_path, {"site/sitecustomize.py": "import os\ndel os.fork"})
    source = replace_definition(REFERENCE, "predict", "def predict(s):\n    while True: pass")
    (kit / "softmax.py").write_text(
        replace_definition(source, "svm_loss", "def svm_loss(*a):\n    __import__('os')._exit(3)")
    )
    said = shell(f"PYTHONPATH={tmp_path / 'site'} grade check --all", kit, student_bin, status=1)
    assert re.search(r"predict +timed out", said) and re.search(r"svm_loss +crashed", said)
    assert "8 of 11 exercises passed" in said and "It calls `svm_loss`" in said


def test_one_exercise_its_hint_and_a_shrunk_counterexample(kit):
    assert "Did you mean predict?" in grade("check", "-e", "predikt", cwd=kit, status=2).stderr
    write(kit, {"softmax.py": "import numpy as np\ndef softmax(s): return np.exp(s)"})
    said = grade("check", "-e", "softmax", cwd=kit, status=1).stdout
    assert "0 of 1 exercise passed" in said and "Hint" not in said
    assert "Hint 1/" in grade("check", "--hint", "softmax", cwd=kit).stdout
    tested = subprocess.run(
        [GRADE[0], "-m", "pytest", "-k", "rows_sum_to_one"], cwd=kit, capture_output=True, text=True
    )
    assert "scores = [[0, 0]]" in tested.stdout
    write(kit, {"softmax.py": "def softmax(s): s + 1"})
    tested = subprocess.run(tested.args, cwd=kit, capture_output=True, text=True)
    assert "`return`" in tested.stdout and "grader fault" not in tested.stdout


def test_the_kit_holds_nothing_private(kit, softmax):
    (wheel,) = kit.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        contents = [archive.read(name) for name in archive.namelist()]
    contents += [path.read_bytes() for path in kit.rglob("*") if path.is_file()]
    payload = re.search(r'KIT = \\"([^\\]+)', (kit / "softmax.ipynb").read_text())[1]
    contents += [
        lzma.decompress(b64decode(payload)),
        lzma.decompress((kit / "cases.bin").read_bytes()),
    ]
    hidden_case = softmax.job.plan.exercises["softmax"].calls[10]
    for secret in (b"_shortfalls", b"keeps_falling", b"def naive", hidden_case):
        assert not any(secret in content for content in contents)


@pytest.mark.parametrize(
    ("file", "addition", "complaint"),
    [
        (
            "handout.md",
            "```python\nreturn np.eye( num_classes )[y]\n```",
            "handout.md holds the code of one_hot",
        ),
        ("data/old.py", REFERENCE, "data/old.py holds the code of"),
        ("checks.py", "from . import reference", "need a private file"),
    ],
)
def test_release_refuses_to_leak(tmp_path, file, addition, complaint):
    (copy_of_softmax(tmp_path) / "assignments/softmax/data").mkdir()
    with (tmp_path / "assignments/softmax" / file).open("a") as public:
        public.write(f"\n{addition}\n")
    assert (
        complaint
        in grade(
            "release", "softmax", "--course", tmp_path, "--out", tmp_path / "kit", status=2
        ).stderr
    )
    assert not (tmp_path / "kit").exists()


def test_release_never_overwrites_work(kit):
    edit(kit / "softmax.py", "raise NotImplementedError", "return 'mine'")
    assert "not empty" in grade("release", "softmax", "--out", kit, status=2).stderr
    assert "mine" in (kit / "softmax.py").read_text()


def test_a_kits_unpacked_cases_are_cached_and_a_damaged_copy_is_replaced(kit, tmp_path):
    options = {"cwd": kit, "status": 1, "env": {"XDG_CACHE_HOME": str(tmp_path)}}
    said = grade("check", **options).stdout
    (copy,) = tmp_path.glob("lossgrade/cases/kit-*")
    whole = copy.read_bytes()
    copy.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert grade("check", **options).stdout == said
    assert copy.read_bytes() == whole
