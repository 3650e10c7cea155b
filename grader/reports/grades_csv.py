"""grades.csv: a row for each student and a column for each exercise."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from grader.data.results.mark import Mark
from grader.reports.spreadsheet import Cell, write_csv


def write_grades_csv(path: Path, marks: Iterable[Mark], exercises: Sequence[str]) -> None:
    header = ["student", "name", "email", "score", "max_score", "raw_score", *exercises]
    header += ["status", "submitted_at", "adjustments", "attention"]
    write_csv(path, [header, *(_row(mark, exercises) for mark in marks)])


def _row(mark: Mark, exercises: Sequence[str]) -> list[Cell]:
    who = mark.identity
    return [
        who.student,
        who.name,
        who.email,
        mark.score,
        mark.max_score,
        mark.raw_score,
        *(mark.exercises.get(name) for name in exercises),
        mark.status,
        who.submitted_at,
        " ".join(mark.adjustments),
        " ".join(mark.attention),
    ]
