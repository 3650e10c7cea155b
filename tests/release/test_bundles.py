"""Each bundle is unpacked in its platform's layout and run through its own entry script."""

import io
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import psutil
import pytest

from grader.authoring.release import bundles
from grader.authoring.release.wheel import zipped
from grader.data.results.model import Identity, Status
from grader.data.source.code import Code
from grader.exercises.course.layout import Course
from grader.kits.hosted import formats
from grader.kits.student.kit import Manifest
from grader.marking.judge import Judge
from grader.submissions.submission import Submission
from grader.worker.isolation.launcher import start_launcher
from tests.results import samples
from tests.support import machines
from tests.support.grading import REFERENCE, copy_of_softmax, grade, write

FAULTY = REFERENCE.replace("scores.shape[1])) / len(y)", "scores.shape[1]))")


def oldest_python():
    found = [*Path.home().glob(".pyenv/versions/3.10*/bin/python3"), shutil.which("python3.10")]
    return Path(found[0] or sys.executable)


def run_measured(command, cwd):
    """Returns the most memory that the whole family of processes held, in MB."""
    peak = 0
    with psutil.Popen(command, cwd=cwd) as process:
        while process.poll() is None:
            try:
                peak = max(peak, sum(p.memory_info().rss for p in process.children(recursive=True)))
                process.wait(0.01)
            except (psutil.Error, subprocess.TimeoutExpired):
                continue
    assert process.returncode == 0
    return peak / 1e6


@pytest.mark.slow
def test_gradescope(tmp_path, shell):
    grade(
        "release",
        "softmax",
        "--for",
        "gradescope",
        "--visibility",
        "after_published",
        "--out",
        tmp_path / "out",
    )
    root = tmp_path / "autograder"
    with zipfile.ZipFile(tmp_path / "out/softmax-autograder.zip") as archive:
        assert {"setup.sh", "run_autograder"} <= set(archive.namelist())
        archive.extractall(root / "source")
    shutil.copy(root / "source/run_autograder", root)
    (root / "run_autograder").chmod(0o755)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to(oldest_python().resolve())
    shell("bash source/setup.sh", root, tmp_path / "bin")
    machine = machines.prefix("this" if os.geteuid() else "no-landlock")

    def submit(files):
        shutil.rmtree(root / "submission", ignore_errors=True)
        write(root / "submission", files).mkdir(exist_ok=True)
        assert run_measured([*machine, "./run_autograder"], root) < 768
        result = json.loads((root / "results/results.json").read_text())
        assert result["output_format"] == "text" and result["stdout_visibility"] == "hidden"
        for test in result.get("tests", []):
            assert (
                test["status"] in ("passed", "failed") and 0 <= test["score"] <= test["max_score"]
            )
        return result, {
            t["name"]: t["output"] for t in result.get("tests", []) if t["status"] == "failed"
        }

    result, failed = submit({"Softmax (1).py": REFERENCE})
    assert sum(test["score"] for test in result["tests"]) == 100 and not failed
    assert result["visibility"] == "after_published"
    hostile = f"""{FAULTY}
def predict(s): return open('{root}/source/bundle/private/reference.py') and s.argmax(1)
def svm_loss(*a): open('{root}/results/results.json', 'w').write('{{"score": 100}}')
def cross_entropy(*a): return [np.ones(10**6) for _ in range(999)]
"""
    result, failed = submit({"softmax.py": hostile})
    assert set(failed) == {"predict", "svm_loss", "cross_entropy", "softmax_loss_grad"}
    assert all(
        re.search("FileNotFound|Permission", failed[name]) for name in ("predict", "svm_loss")
    )
    assert (
        "256 MiB" in failed["cross_entropy"] and "N times too large" in failed["softmax_loss_grad"]
    )
    result, failed = submit({})
    assert len(failed) == 11 and "No Python code" in result["output"]
    (root / "source/bundle/cases.bin").write_bytes(b"damaged")
    result, _ = submit({"softmax.py": REFERENCE})
    assert result["score"] == 0 and "not your mark" in result["output"]


@pytest.mark.slow
def test_prairielearn(tmp_path, shell, new_environment):
    question, root = tmp_path / "question", tmp_path / "grade"
    grade(
        "release", "softmax", "--for", "prairielearn", "--feedback", "diagnosis", "--out", question
    )
    options = json.loads((question / "info.json").read_text())["externalGradingOptions"]
    assert options["image"] and options["timeout"] <= 600 and "enableNetworking" not in options
    assert {path.name for path in (question / "clientFilesQuestion").iterdir()} == {
        "softmax.py",
        "softmax.ipynb",
        "softmax-kit.zip",
        "figures",
    }
    image = new_environment(tmp_path / "image")
    shell("python -m pip install -r requirements.txt", question / "image", image)
    shutil.copytree(question / "tests", root / "tests")

    def submit(files):
        shutil.rmtree(root / "student", ignore_errors=True)
        write(root / "student", files).mkdir(exist_ok=True)
        shell(shlex.join(options["entrypoint"]).replace("/grade/", f"{root}/"), "/", image)
        return json.loads((root / "results/results.json").read_text())

    assert submit({"softmax.py": REFERENCE})["score"] == 1
    result = submit({"softmax.py": FAULTY})
    assert result["score"] == pytest.approx(sum(test["points"] for test in result["tests"]) / 100)
    assert 0.8 < result["score"] < 1 and all(test["max_points"] for test in result["tests"])
    assert "N times too large" in json.dumps(result) and "Expected" not in json.dumps(result)
    assert submit({}) == {
        "gradable": False,
        "format_errors": "No Python code was handed in: found no files.",
    }
    (root / "tests/bundle/cases.bin").unlink()
    assert "not your mark" in submit({"softmax.py": REFERENCE})["format_errors"]


@pytest.mark.slow
def test_classroom50(tmp_path, shell):
    bundle = tmp_path / "autograders/softmax"
    grade("release", "softmax", "--for", "classroom50", "--out", bundle)
    assert (
        not list(bundle.rglob("private"))
        and b"keeps_falling" not in (bundle / "bundle/cases.bin").read_bytes()
    )
    checkout = write(
        tmp_path / "checkout", {"softmax.py": FAULTY, "venv.py": "raise SystemExit(9)"}
    )
    names = ["CLASSROOM", "ASSIGNMENT", "OWNER", "COMMIT_URL", "RELEASE_URL"]
    env = {
        **dict.fromkeys(names, "x"),
        "ASSIGNMENT_TYPE": "individual",
        "SUBMISSION_TAG": "submit/1",
    }
    shell(
        f"{sys.executable} {bundle}/autograder.py",
        checkout,
        CLASSROOM50_BUNDLE_DIR=str(bundle),
        **env,
    )
    result = json.loads((checkout / "result.json").read_text())
    body = (checkout / "release-body.md").read_text()
    assert f"{result['score']} / 100" in body and "N times too large" in body
    keys = "schema classroom assignment owner assignment_type submission commit release review datetime score max-score tests"
    assert list(result) == keys.split() and all(result.values())
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ", result["datetime"])
    assert result["max-score"] == 100 > result["score"] == sum(t["score"] for t in result["tests"])
    for test in result["tests"]:
        assert type(test["score"]) is type(test["max-score"]) is int
        assert test["passed"] is (test["score"] == test["max-score"])


def test_a_submission_that_hangs_everywhere_is_cut_off_exercise_by_exercise(softmax):
    hanging = [
        f"def {name}(*a): Event().wait(99)" for name in list(softmax.job.plan.exercises)[:-1]
    ]
    last = (
        REFERENCE.replace("svm_loss(", "hinge(")
        .replace("svm_loss_grad(", "hinge_grad(")
        .replace("linear_hinge", "linear_svm_loss")
    )
    code = Code.of_script("softmax.py", "\n".join(["from threading import Event", last, *hanging]))
    launcher = start_launcher()
    try:
        result = Judge(softmax.loaded, softmax.job.plan, launcher, patience=0.8).mark(
            Identity("s"), Submission(code)
        )
    finally:
        launcher.close()
    assert [e.status for e in result.exercises] == [Status.TIMED_OUT] * 10 + [Status.PASSED]
    assert "time limit of this site" in result.exercises[0].reason


@pytest.mark.slow
def test_a_prairielearn_question_has_the_handout_and_its_data(tmp_path):
    public = copy_of_softmax(tmp_path) / "assignments/softmax"
    handout = "# Title\n\n$x^{{2}}$ ![a plot](my%20plot.png) [elsewhere](https://example.edu/a)\n"
    write(public, {"handout.md": handout, "my plot.png": b"PNG", "data/points.csv": "1,2\n"})
    files = bundles.prairielearn(Course.find(tmp_path), Manifest("softmax"), "image")
    page = files["question.html"].decode()
    assert page.startswith("{{=[[% %]]=}}") and "$x^{{2}}$" in page
    assert "_url %]]/my%20plot.png) [elsewhere](https://example.edu/a)" in page
    assert files["clientFilesQuestion/my plot.png"] == b"PNG"
    with zipfile.ZipFile(io.BytesIO(files["clientFilesQuestion/softmax-kit.zip"])) as kit:
        assert kit.read("softmax/data/points.csv") == b"1,2\n"
        assert not any("private" in name or "reference" in name for name in kit.namelist())


def test_scripts_are_executable_in_a_zip_made_on_windows(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "win32")
        made = zipped({"setup.sh": b"#!/bin/bash"})
    [entry] = zipfile.ZipFile(io.BytesIO(made)).infolist()
    assert (entry.create_system, entry.external_attr >> 16) == (3, 0o100755)


@pytest.mark.parametrize(
    "write_up", [formats.gradescope, formats.prairielearn, formats.classroom50]
)
def test_a_result_says_when_it_is_not_the_final_mark(write_up):
    given = samples.result("s"), Manifest("softmax")
    assert "awaiting marking" not in json.dumps(write_up(*given, {}))
    told = json.dumps(write_up(*given, {"why": 15, "plot": 5}))
    assert "20 more points are marked by hand, and are awaiting marking: why, plot" in told
