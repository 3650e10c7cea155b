import csv
import json
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from tests.support.grading import REFERENCE, copy_of_softmax, edit, grade, graded, write

SUMMED = REFERENCE.replace("scores.shape[1])) / len(y)", "scores.shape[1]))")
SHOUTING = REFERENCE + (
    "\ndef predict(s):\n    print('\\n::set-env name=X::1 ##[error]x \\x1b[2J <script>', s)\n"
    "    (x for x in s).throw(ValueError('\\n::add-mask::y ##[group]z \\x00 | [a](b) <b> %0A'))\n"
)


@pytest.fixture
def small_class(tmp_path):
    return write(tmp_path / "class", {"007.py": REFERENCE, "b.py": SUMMED, "c.ipynb": "{broken"})


def test_json_follows_the_contract(small_class):
    document = json.loads(grade("run", "softmax", small_class, "--json", "--seed", 7).stdout)
    assert [document[key] for key in ("format", "assignment", "seed")] == [1, "softmax", 7]
    right, summed, broken = document["submissions"]
    assert (right["student"], right["score"], right["max_score"]) == ("007", 100, 100)
    assert all(exercise["diagnosis"] is None for exercise in right["exercises"])
    wrong = next(e for e in summed["exercises"] if e["score"] < e["max_score"])
    assert re.match(r"Your gradient is N times too large \(N = \d here\)", wrong["diagnosis"])
    assert {"name", "kind", "status", "message"} <= set(wrong["checks"][0])
    assert broken["score"] == 0 and "c.ipynb" in broken["problem"]


def test_the_output_folder_has_a_row_and_a_report_for_everyone(small_class, tmp_path):
    before = {path: path.read_bytes() for path in small_class.iterdir()}
    shown = grade("run", "softmax", small_class, "--out", tmp_path / "out")
    assert "a class with 3 students" in shown.stderr and "N times too large" in shown.stdout
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert list(rows) == ["007", "b", "c"] and rows["007"]["softmax_loss"] == "12"
    assert "N times too large" in (tmp_path / "out/reports/b.html").read_text()
    assert before == {path: path.read_bytes() for path in small_class.iterdir()}


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["softmx", "class"], "Did you mean softmax?"),
        (["softmax", "nowhere"], "nowhere"),
        (["softmax", "empty"], "empty"),
        (["softmax", "class", "--course", "empty"], "grade init"),
        (["softmax", "class", "--out", "class/b.py"], "b.py"),
    ],
)
def test_bad_usage_gets_one_line(small_class, tmp_path, arguments, advice):
    (tmp_path / "empty").mkdir()
    (line,) = grade("run", *arguments, status=2, cwd=tmp_path).stderr.splitlines()
    assert line.startswith("Error: ") and advice in line


def test_fail_under(small_class):
    grade("run", "softmax", small_class / "007.py", "--fail-under", 100)
    grade("run", "softmax", small_class / "b.py", "--fail-under", 95, status=1)


def test_a_students_module_in_the_current_folder_never_runs_in_the_grader(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')"
    write(tmp_path, {"softmax.py": REFERENCE, "random.py": trap, "numpy.py": trap})
    assert graded("softmax", "softmax.py", cwd=tmp_path)["softmax"]["score"] == 100
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("level", "diagnosis", "values"), [("all", 1, 1), ("diagnosis", 1, 0), ("score", 0, 0)]
)
def test_feedback_levels_hold_and_are_remembered(small_class, tmp_path, level, diagnosis, values):
    out = tmp_path / "out"
    grade("run", "softmax", small_class, "--out", out, "--feedback", level)
    (out / "reports/b.html").unlink()
    grade("run", "softmax", small_class, "--out", out, "--junit", out / "r.xml")
    for text in ((out / "reports/b.html").read_text(), (out / "r.xml").read_text()):
        assert ("too large" in text, "Expected" in text) == (diagnosis, values)


def test_junit_is_valid_whatever_students_print(tmp_path):
    write(tmp_path, {"class/a.py": SHOUTING, "class/b.py": REFERENCE})
    grade("run", "softmax", tmp_path / "class", "--junit", tmp_path / "r.xml")
    cases = ElementTree.parse(tmp_path / "r.xml").findall("*/testcase")
    assert len({(case.get("classname"), case.get("name")) for case in cases}) == 22
    (failure,) = [case[0] for case in cases if len(case)]
    assert "ValueError" in failure.text and "<script>" in failure.text


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_student_text_is_never_a_workflow_command(tmp_path, options):
    write(tmp_path, {"work/a,##[x]b.py": SHOUTING})
    env = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary"),
        "GITHUB_WORKSPACE": str(tmp_path),
    }
    done = grade("run", "softmax", tmp_path / "work/a,##[x]b.py", *options, env=env)
    obeyed = re.sub(r"(?s)::stop-commands::(\w{32})\n.*?::\1::\n", "", done.stdout) + done.stderr
    (command,) = [line for line in obeyed.splitlines() if line.lstrip().startswith("::")]
    line = SHOUTING.count("\n")
    assert re.match(rf"::error title=predict,file=work/a%2C\S+b.py,line={line}::", command)
    assert "##[" not in obeyed and "\x1b" not in obeyed
    (row,) = [row for row in (tmp_path / "summary").read_text().splitlines() if "ValueError" in row]
    assert row.count("|") == 4 and "<b>" not in row and "[a]" not in row


def test_an_authors_error_is_reported_before_any_grading(small_class, tmp_path):
    course = copy_of_softmax(tmp_path / "course")
    edit(course / "solutions/softmax/hidden.py", ">= -1e-12", ">= 50")
    refused = grade(
        "run", "softmax", small_class, "--course", course, "--out", tmp_path / "out", status=2
    )
    assert re.search(r"hidden\.py, line \d+: the reference fails", refused.stderr)
    assert not (tmp_path / "out/grades.csv").exists()


def test_the_demo_is_labelled_and_really_graded(tmp_path, hasty_course):
    shown = grade("demo", "--course", hasty_course, cwd=tmp_path).stdout
    assert "simulated class" in shown and "more than 0.4 s" in shown
    assert "simulated" in (tmp_path / "demo/index.html").read_text().lower()
    assert len(list((tmp_path / "demo/reports").iterdir())) == 12
    write(tmp_path, {"demo/submissions/real.py": REFERENCE})
    assert "not the demo's" in grade("demo", cwd=tmp_path, status=2).stderr
    assert len(list((tmp_path / "demo/submissions").iterdir())) == 13


def test_list():
    assert re.match(r"softmax +11 exercises", grade("list").stdout)
    assert re.search(r"softmax_loss +12 points", grade("list", "softmax").stdout)


def test_output_folders_never_become_students(small_class):
    grade("run", "softmax", small_class, "--out", small_class / "first")
    assert list(graded("softmax", small_class, "--out", small_class / "second")) == [
        "007",
        "b",
        "c",
    ]
    for arguments in ([small_class, "--out", small_class], [small_class, small_class / "first"]):
        assert "output folder" in grade("run", "softmax", *arguments, status=2).stderr


def test_one_late_softmax_py_never_replaces_another(tmp_path):
    write(tmp_path, {"a/softmax.py": REFERENCE, "b/softmax.py": SUMMED})
    for _ in range(2):
        assert (
            "are public"
            in grade("run", "softmax", "a/softmax.py", "--out", "out", cwd=tmp_path).stderr
        )
    refused = grade("run", "softmax", "b/softmax.py", "--out", "out", cwd=tmp_path, status=2)
    assert "named after its student" in refused.stderr


def test_an_export_warns_of_results_from_other_cases(small_class, tmp_path):
    grade("run", "softmax", small_class, "--out", "out", cwd=tmp_path)
    assert "earlier" not in grade("export", "csv", "out", cwd=tmp_path).stderr
    grade("run", "softmax", small_class / "b.py", "--out", "out", "--seed", 1, cwd=tmp_path)
    assert "earlier course, seed" in grade("export", "csv", "out", cwd=tmp_path).stderr


def test_the_command_starts_without_numpy():
    code = "import sys, grader.cli.main; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
