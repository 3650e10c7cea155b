"""A later run, or a slip on the command line, spoils no result and no file of the user's."""

import csv
from datetime import timedelta

import pytest

from tests.intake.downloads import WHEN, download, entries
from tests.support.grading import REFERENCE, copy_of_softmax, edit, grade, write

pytestmark = pytest.mark.slow

RIGHT, FIVE = {"softmax.py": REFERENCE}, {"softmax.py": "def predict(s): return s.argmax(1)"}


@pytest.fixture
def run(tmp_path):
    """Grades into one folder. Returns the scores there by student, and what was said."""

    def run(*arguments, status=0):
        said = grade(
            "run", "softmax", *arguments, "--out", "out", cwd=tmp_path, status=status
        ).stderr
        sheet = tmp_path / "out/grades.csv"
        rows = csv.DictReader(sheet.read_text("utf-8-sig").splitlines() if sheet.exists() else [])
        return {row["student"]: row.get("score") for row in rows}, said

    return run


def attempt(folder, platform, day, files):
    times = {"501": WHEN + timedelta(days=day)}
    return download(platform, {"501": files}, folder / f"day{day}.zip", times=times)


@pytest.mark.parametrize("platform", ["blackboard", "brightspace"])
@pytest.mark.parametrize("together", [False, True])
def test_the_latest_attempt_with_code_counts_in_any_order(run, tmp_path, platform, together):
    days = {1: FIVE, 2: RIGHT, 0: FIVE, 3: {"report.pdf": "%PDF"}}
    paths = [attempt(tmp_path, platform, day, files) for day, files in days.items()]
    scores, said = run(*paths) if together else [run(path) for path in paths][-1]
    assert scores == {"501": "100"}
    assert together or "keep their stored attempt" in said


def test_an_earlier_attempt_counts_where_somebody_chose_it(run, tmp_path):
    run(attempt(tmp_path, "gradescope", 2, FIVE))
    assert run(attempt(tmp_path, "gradescope", 1, RIGHT))[0] == {"501": "100"}
    run(attempt(tmp_path, "blackboard", 2, FIVE))
    write(tmp_path / "first", entries("blackboard", {"501": RIGHT}))
    assert run(*tmp_path.glob("first/*"))[0] == {"501": "100"}


def test_two_attempts_without_times_are_not_guessed_between(run, tmp_path):
    paths = [attempt(tmp_path, "moodle", day, RIGHT) for day in (0, 1)]
    assert "501 is in both" in run(*paths, status=2)[1]


def test_a_late_file_alone_goes_to_its_student(run, tmp_path):
    run(download("canvas", {"501": FIVE, "502": FIVE}, tmp_path / "class.zip"))
    write(tmp_path, {"kim_LATE_502_9009_softmax.py": REFERENCE, "kim/softmax.py": REFERENCE})
    assert "named after its student" in run("kim/softmax.py", status=2)[1]
    assert run("kim_LATE_502_9009_softmax.py")[0] == {"501": "5", "502": "100"}


def test_a_name_that_only_looks_like_canvas_takes_no_row(run, tmp_path):
    ids = [f"cs_231_{number}_softmax" for number in (9001, 9002)]
    write(tmp_path, {f"{each}.py": REFERENCE for each in ids})
    assert list([run(f"{each}.py") for each in ids][-1][0]) == ids


def test_an_export_warns_of_a_row_whose_id_is_now_shared(run, tmp_path):
    write(tmp_path, {"a/kim.py": REFERENCE, "b/kim.py": REFERENCE})
    run("a")
    assert "The row kim is from an earlier run" in run("a", "b")[1]
    assert "The row kim" in grade("export", "csv", "out", cwd=tmp_path).stderr


def test_an_export_warns_of_another_assignments_download(run, tmp_path):
    run(write(tmp_path / "one", {f"{who}.py": REFERENCE for who in "abc"}))
    run(write(tmp_path / "two", {f"{who}.py": "def relu(x): return x" for who in "ab"}))
    assert "last run scored 0" in grade("export", "csv", "out", cwd=tmp_path).stderr


def test_reweighting_points_to_the_overrides_that_it_changes(run, tmp_path):
    course = copy_of_softmax(tmp_path / "course")
    arguments = write(tmp_path / "class", {"a.py": "x", "b.py": "x"}), "--course", course
    run(*arguments)
    write(tmp_path, {"out/overrides.csv": "student,exercise,score\na,softmax,10\nb,softmax,100%"})
    edit(course / "assignments/softmax/checks.py", "scores,\n    points=10", "scores, points=90")
    _, said = run(*arguments)
    assert "line 2: softmax was worth 10 and is now worth 50" in said and "line 3" not in said


@pytest.mark.parametrize("name", ["grades.csv", "index.html", "reports/a.html"])
def test_files_that_no_run_wrote_are_not_overwritten(tmp_path, name):
    write(tmp_path, {"a.py": REFERENCE, f"out/{name}": "mine"})
    refused = grade("run", "softmax", "a.py", "--out", "out", cwd=tmp_path, status=2)
    assert name in refused.stderr and (tmp_path / "out" / name).read_text() == "mine"


@pytest.mark.parametrize("command", [["check"], ["run", "softmax", "softmax.py"]])
def test_junit_overwrites_only_xml(tmp_path, command):
    write(tmp_path, RIGHT)
    assert "overwrite" in grade(*command, "--junit", "softmax.py", cwd=tmp_path, status=2).stderr
    assert (tmp_path / "softmax.py").read_text() == REFERENCE


def test_the_right_download_comes_back_after_another_assignments(run, tmp_path):
    right = download("moodle", dict.fromkeys(("501", "502"), RIGHT), tmp_path / "right.zip")
    other = dict.fromkeys(("501", "502"), {"backprop.py": "def backward(x): return x"})
    run(right)
    assert run(download("moodle", other, tmp_path / "other.zip"))[0] == {"501": "0", "502": "0"}
    assert run(right)[0] == {"501": "100", "502": "100"}
