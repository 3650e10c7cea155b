"""Writes a simulated term, for `grade demo --term`."""

import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import tomlkit

from grader.authoring.release.packing import require_empty, write_files
from grader.exercises.course.layout import Course


def write_simulated_term(
    root: Path, course: Course | None, names: Sequence[str], size: int
) -> None:
    """All but the submissions. Student 2 drops the course, and student 3 has extra days."""
    require_empty(root)
    chance = random.Random(7)
    ids = [f"simulated-{number:0{len(str(size))}}" for number in range(1, size + 1)]
    dues = {n: date.today() - timedelta(weeks=len(names) - i + 1) for i, n in enumerate(names)}
    settings = {
        "title": "A simulated term",
        "simulated": True,
        "course": str(course.root) if course else "",
        "time_zone": "UTC",
        "late_days": 3,
        "percent_per_day": 10,
        "categories": {"homework": {"weight": 60, "drop_lowest": 1}, "exams": {"weight": 40}},
        "assignments": {n: {"due": f"{due}", "category": "homework"} for n, due in dues.items()},
        "columns": {"exam": {"file": "exam.csv", "out_of": 80, "category": "exams"}},
        "letters": {"A": 90, "B": 80, "C": 70, "D": 60, "F": 0},
    }
    times = (
        f"{id},{name},,{due + timedelta(days=chance.choice([0] * 6 + [1, 2, 4]))} 18:00"
        for name, due in dues.items()
        for id in ids
    )
    notes = (f"{id},{note}" for id, note in zip(ids[1:], ("yes,", ",2")))
    tables = {
        "roster.csv": ["student", *ids],
        "students.csv": ["student,dropped,extra_days", *notes],
        "extensions.csv": ["student,assignment,due,submitted", *times],
        "exam.csv": ["student,score", *(f"{id},{chance.randint(30, 80)}" for id in ids)],
    }
    files = {name: "\n".join([*lines, ""]).encode() for name, lines in tables.items()}
    write_files(files | {"term.toml": tomlkit.dumps(settings).encode()}, root)
