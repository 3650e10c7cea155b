"""Annotations and a job summary for GitHub Actions. Student text can never act as a command."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from grader.data.results.mark import Mark
from grader.data.results.model import ExerciseResult, Status, SubmissionResult
from grader.reports import markdown
from grader.reports.plain import advice, explain, headline, out_of, total
from grader.text import one_line

_ANNOTATIONS = 10  # GitHub shows no more
_MESSAGE_LENGTH = 4000
_SUMMARY_BYTES = 900_000  # above 1 MiB, GitHub drops the whole summary


def in_actions() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


@contextmanager
def commands_paused(stream: TextIO) -> Iterator[None]:
    """Under Actions, the runner obeys nothing that is printed inside."""
    token = secrets.token_hex(16) if in_actions() else None
    if token:
        print(f"::stop-commands::{token}", file=stream, flush=True)
    try:
        yield
    finally:
        if token:
            print(f"::{token}::", file=stream, flush=True)


def report(
    stream: TextIO,
    title: str,
    rows: Iterable[tuple[SubmissionResult, Mark | None]],
    paths: Sequence[Path],
    single: bool,
) -> None:
    """Each row is a result and its mark, if it has one. `paths` are where the submissions lie."""
    heading = (
        "| Exercise | Score | What to fix |" if single else "| Student | Score | First to fix |"
    )
    lines, room = [f"## {markdown.text(title)}", "", heading, "|---|---:|---|"], _ANNOTATIONS
    for result, mark in rows:
        lost = [e for e in result.exercises if e.status not in (Status.PASSED, Status.NOT_STARTED)]
        for exercise in lost[:room]:
            print(_annotation(result, exercise, paths, single), file=stream, flush=True)
            room -= 1
        score = total(mark) if mark else out_of(result.score, result.max_score)
        if single:
            lines += (
                _row(e.name, out_of(e.score, e.max_score), headline(e)) for e in result.exercises
            )
            lines.append(_row("Total", score, result.problem or ""))
        else:
            lines.append(_row(result.student, score, advice(result, result.first_to_fix)))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        text = "\n".join(lines).encode()
        if len(text) > _SUMMARY_BYTES:
            text = text[:_SUMMARY_BYTES].rpartition(b"\n")[0] + b"\n\nThe rest is in grades.csv."
        with Path(path).open("ab") as summary:
            summary.write(text + b"\n")


def _annotation(
    result: SubmissionResult, exercise: ExerciseResult, paths: Sequence[Path], single: bool
) -> str:
    failure = exercise.first_failure
    place = (
        exercise.location
        or next((suspect.location for suspect in exercise.suspects), None)
        or (failure and failure.location)
        or (exercise.code and exercise.code.start)
    )
    properties = {"title": exercise.name if single else f"{result.student}: {exercise.name}"}
    if place:
        roots = [root for path in paths for root in (path / result.student, path, path.parent)]
        # Unlike Path.is_file, this is False for a name that is too long.
        file = next(filter(os.path.isfile, (root / place.file for root in roots)), None)
        workspace = os.environ.get("GITHUB_WORKSPACE", ".")
        properties["file"] = (
            Path(os.path.relpath(file, workspace)).as_posix() if file else place.file
        )
        if place.cell is None:
            properties["line"] = str(place.line)
    listed = ",".join(
        f"{key}={_escape(one_line(value)).replace(':', '%3A').replace(',', '%2C')}"
        for key, value in properties.items()
    )
    return f"::error {listed}::{_escape(explain(exercise)[:_MESSAGE_LENGTH])}"


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _row(name: str, score: str, words: str) -> str:
    return f"| {markdown.text(name)} | {score} | {markdown.text(words[:300])} |"
