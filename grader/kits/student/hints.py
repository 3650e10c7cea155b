"""Hints, one step for each request, once the exercise has been tried."""

from contextlib import suppress
from pathlib import Path

import msgspec

from grader.data.results.model import ExerciseResult, Status
from grader.data.source.statements import is_blank
from grader.exercises.course.exercise import Exercise
from grader.files import write_atomically
from grader.kits.student.kit import STATE
from grader.kits.student.syntax import parse
from grader.reports.plain import Fact


def was_tried(result: ExerciseResult) -> bool:
    """Unfinished work counts, and an untouched stub does not."""
    if result.status is not Status.NOT_STARTED or result.code is None:
        return result.status is not Status.NOT_STARTED
    try:
        return not all(map(is_blank, parse(result.code.text).body))
    except SyntaxError:
        return True


def next_hints(exercise: Exercise, result: ExerciseResult, folder: Path) -> list[Fact]:
    """The steps that were shown before, and one more. `folder` keeps the count."""
    name, steps = exercise.name, exercise.hints
    if not steps:
        return [Fact("Hint", f"{name} has no hints.")]
    if not was_tried(result):
        advice = "Its docstring says what it must do, and a wrong answer costs nothing here."
        return [Fact("Hint", f"Hints come after your first try at {name}. {advice}")]
    path, counts = folder / STATE / "hints.json", {}
    with suppress(OSError, msgspec.DecodeError):
        counts = msgspec.json.decode(path.read_bytes(), type=dict[str, int])
    counts[name] = count = min(max(counts.get(name, 0), 0) + 1, len(steps))
    try:
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, msgspec.json.encode(counts))
    except OSError:
        count = len(steps)  # or the later steps could never be reached
    return [Fact(f"Hint {n}/{len(steps)}", step) for n, step in enumerate(steps[:count], 1)]
