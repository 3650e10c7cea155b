"""A term from set-up to letters, against totals that are worked out here from the rules alone."""

import csv
import math
import random
from datetime import datetime, timedelta

import pytest

from tests.support.grading import edit, grade, write

NAMES = [f"lab{number}" for number in range(1, 6)]
DUE = {name: datetime(2026, 2, 2, 23, 59) + timedelta(weeks=i) for i, name in enumerate(NAMES)}
WEIGHTS = dict(zip(NAMES, (1, 1, 1, 1, 2)))
CHECKS = """
    from grader.author import Assignment
    assignment = Assignment("Lab")
    for name in "abcd":
        assignment.value(name)
"""
SETTINGS = """
    course = "../course"
    time_zone = "UTC"
    late_days = 4
    late_days_at_most = 2
    percent_per_day = 10
    [categories.labs]
    weight = 70
    drop_lowest = 1
    [categories.exams]
    weight = 30
    [columns.exam]
    file = "exam.csv"
    out_of = 80
    category = "exams"
    [letters]
    A = 80
    B = 65
    F = 0
"""


def download(folder, attempts):
    """As Blackboard names its files. An attempt has the number of right answers, and a time."""
    files = {
        f"Lab_{student}_attempt_{time:%Y-%m-%d-%H-%M-%S}_answer.py": "\n".join(
            f"{name} = {7 if index < right else 8}" for index, name in enumerate("abcd")
        )
        for student, (right, time) in attempts.items()
    }
    return write(folder, files)


def by_the_rules(attempts, exam, extra_days=0, budget=4):
    marks = {}
    for name in NAMES:
        right, time = attempts.get(name, (0, DUE[name]))
        days = max(0, math.ceil((time - DUE[name]) / timedelta(days=1)) - extra_days)
        free = min(days, budget, 2)
        budget -= free
        marks[name] = max(0, 25 * right - 10 * (days - free))
    labs = max(
        sum(WEIGHTS[n] * marks[n] for n in NAMES if n != dropped) / (6 - WEIGHTS[dropped])
        for dropped in NAMES[:4]
    )
    percent = 0.7 * labs + 0.3 * exam / 0.8
    return percent, "A" if percent >= 79.995 else "B" if percent >= 64.995 else "F", budget


@pytest.mark.parametrize("size", [10, pytest.param(300, marks=pytest.mark.slow)])
def test_from_set_up_to_letters(tmp_path, monkeypatch, size):
    monkeypatch.chdir(tmp_path)
    chance, students = random.Random(size), [f"s{number:03}" for number in range(size)]
    dropped, renamed, given_time, resubmits = students[:4]
    for name in NAMES:
        answers = {f"solutions/{name}/reference.py": "a = b = c = d = 7"}
        write(tmp_path / "course", {f"assignments/{name}/checks.py": CHECKS, **answers})
    write(tmp_path, {"course/course.toml": "seed = 3", "list.csv": "\n".join(["id", *students])})
    grade("term", "init", "term", "--course", "course", "--roster", "list.csv")
    assignments = "".join(
        f'[assignments.{n}]\ndue = "{DUE[n]}"\ncategory = "labs"\nweight = {WEIGHTS[n]}\n'
        for n in reversed(NAMES)
    )
    exams = {student: chance.randint(20, 80) for student in students[1:]}
    files = {
        "term.toml": SETTINGS,
        "students.csv": "student,dropped,other_ids,extra_days\n"
        f"{dropped},2026-02-12,,\n{renamed},,before,\n{given_time},,,2",
        "exam.csv": "\n".join(["Student ID,Score", *(f"{s},{n}" for s, n in exams.items())]),
    }
    write(tmp_path / "term", files)
    edit(tmp_path / "term/term.toml", "[letters]", f"{assignments}[letters]")
    edit(tmp_path / "term/term.toml", "weight = 2\n", "weight = 2\nnever_drop = true\n")

    work = {student: {} for student in students}
    for name in NAMES:
        for student in students:
            hours = chance.choice([-30, -1, -1, 0, 5, 30, 60, 100])
            if student in students[:4] or chance.random() < 0.9:
                work[student][name] = chance.randint(1, 4), DUE[name] + timedelta(hours=hours)
        attempts = {s: work[s][name] for s in students if name in work[s]}
        if name in NAMES[:2]:
            attempts["before"] = attempts.pop(renamed)
        else:
            del attempts[dropped]
        grade("run", name, download(tmp_path / name, attempts), "--out", f"term/{name}")
    # Later work on the first assignment takes late days from all the others.
    work[resubmits]["lab1"] = 4, DUE["lab1"] + timedelta(hours=101)
    again = download(tmp_path / "again", {resubmits: work[resubmits]["lab1"]})
    grade("run", "lab1", again, "--out", "term/lab1")

    assert f"Final grades: {size - 1} of {size - 1}." in grade("term", "report", "term").stdout
    with (tmp_path / "term/term-grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    assert list(rows) == students[1:]
    for student, row in rows.items():
        percent, *rest = by_the_rules(work[student], exams[student], 2 * (student == given_time))
        assert float(row["percent"]) == pytest.approx(percent, abs=0.0051), student
        assert [row["letter"], int(row["late_days_left"])] == rest, student
    assert len({row["letter"] for row in rows.values()}) > 1
