import json

from tests.support.grading import REFERENCE, grade, write


def test_learning_alone(tmp_path):
    assert "Wrote softmax" in grade("start", cwd=tmp_path).stdout
    work = tmp_path / "softmax"
    refused = grade("solution", "predict", cwd=work, status=1).stdout
    assert "once predict passes" in refused and "argmax" not in refused
    write(work, {"softmax.py": "def predict(s): return (-s).argmin(axis=1)"})
    assert "argmax(axis=1)" in grade("solution", "predict", cwd=work).stdout
    write(work, {"softmax.py": REFERENCE})
    assert "Score 100 / 100" in grade("check", "--hidden", cwd=work).stdout


def test_teaching_without_a_sandbox(tmp_path):
    def run(*args):
        return grade(*args, cwd=tmp_path, env={"LOSSGRADE_COURSE": "강의"}).stdout

    run("init", "강의", "--empty")
    run("new", "first")
    run("build")
    assert "first" in run("list")
    run("release", "first", "--out", "kit")
    run("release", "first", "--for", "gradescope", "--out", "bundle")
    right = (tmp_path / "강의/solutions/first/reference.py").read_bytes()
    stub = (tmp_path / "kit/first.ipynb").read_bytes()
    write(tmp_path / "class", {"zoë/first.py": right, "max/first.ipynb": stub})
    for _ in range(2):  # the second run replaces the files of the first
        said = run("run", "first", "class", "--no-sandbox", "--out", "results", "--json")
    assert {s["student"]: s["score"] for s in json.loads(said)["submissions"]} == {
        "zoë": 100,
        "max": 0,
    }
    run("export", "canvas", "results", "--out", "canvas.csv")
    assert "zoë" in (tmp_path / "canvas.csv").read_text("utf-8")
    assert (tmp_path / "results/index.html").exists()
