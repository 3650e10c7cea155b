"""In this process, since starting Python is slow under Wine."""

import json
import re
import subprocess
import zipfile
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest
from click.testing import CliRunner

from grader.cli.main import main
from tests.support.grading import GRADE, REFERENCE, write


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(line, status=0):
        done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done.stdout

    monkeypatch.chdir(tmp_path)
    return run


def test_learning_alone(run, tmp_path, monkeypatch):
    assert "Wrote softmax" in run("start")
    monkeypatch.chdir(work := tmp_path / "softmax")
    refused = run("solution predict", status=1)
    assert "once predict passes" in refused and "argmax" not in refused
    write(work, {"softmax.py": "def predict(s): return (-s).argmin(axis=1)"})
    assert "argmax(axis=1)" in run("solution predict")
    write(work, {"softmax.py": REFERENCE})
    assert "Score 100 / 100" in run("check --hidden")


def test_teaching_without_a_sandbox(run, tmp_path, monkeypatch):
    run("init 강의 --empty")
    monkeypatch.setenv("LOSSGRADE_COURSE", "강의")
    run("new first")
    run("build")
    assert "first" in run("list")
    run("release first --out kit")
    right = (tmp_path / "강의/solutions/first/reference.py").read_bytes()
    stub = (tmp_path / "kit/first.ipynb").read_bytes()
    write(tmp_path / "class", {"zoë/first.py": right, "max/first.ipynb": stub})
    for _ in range(2):  # the second run replaces the files of the first
        said = run("run first class --no-sandbox --out results --json")
    scores = {each["student"]: each["score"] for each in json.loads(said)["submissions"]}
    assert scores == {"zoë": 2, "max": 0}
    assert json.loads(run("similar results --json"))["pairs"] == []
    run("return results --out feedback.zip")
    assert len(zipfile.ZipFile("feedback.zip").namelist()) >= 2
    run("remove results max")
    run("export canvas results --out canvas.csv")
    exported = (tmp_path / "canvas.csv").read_text("utf-8")
    assert "zoë" in exported and "max" not in exported

    command = [*GRADE, "review", "results", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as server:
        try:
            found = (re.search(rb"http://127\.0\.0\.1:\S+", line) for line in server.stdout)
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            with browser.open(next(filter(None, found))[0].decode(), timeout=60) as page:
                assert b"<html" in page.read()
        finally:
            server.kill()
