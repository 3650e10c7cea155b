"""The raw scores that regrades have replaced."""

from collections.abc import Iterable
from pathlib import Path

from grader.data.results.model import SubmissionResult
from grader.data.results.summary import summarise
from grader.reports.spreadsheet import Cell, write_csv


def write_history_csv(path: Path, replaced: Iterable[tuple[str, SubmissionResult]]) -> None:
    earlier = [(at, summarise(result)) for at, result in replaced]
    exercises = list(dict.fromkeys(name for _, summary in earlier for name in summary.exercises))
    rows: list[list[Cell]] = [["student", "replaced_at", "raw_score", *exercises]]
    rows += [
        [old.identity.student, at, old.score, *map(old.exercises.get, exercises)]
        for at, old in earlier
    ]
    write_csv(path, rows)
