"""Matches what was recorded for the first calls: general slips, and known mistakes rescaled."""

from collections.abc import Iterator

import numpy as np

from grader.cases.mistakes import CALLS_FOR_A_SLIP, SLIP, TERM, is_general
from grader.judge.diagnosis.finding import Finding, with_sizes
from grader.judge.diagnosis.pairs import ROUGHLY
from grader.judge.exercise_run import ExerciseRun
from grader.values.compare import FLOOR
from grader.values.outputs import Floats, OutputReader


def known_slip(run: ExerciseRun) -> Finding | None:
    for slip, outputs in run.key.mistakes:
        if slip.name.startswith(SLIP) and _matches(run, outputs):
            return Finding(slip.name, slip.sentence)
    return None


def terms(run: ExerciseRun) -> Iterator[tuple[str, OutputReader]]:
    """Each argument that scales one term, with the results that are left without that term."""
    for term, outputs in run.key.mistakes:
        if term.name.startswith(TERM):
            yield term.name.removeprefix(TERM), outputs


def scaled_mistake(run: ExerciseRun) -> Finding | None:
    """A known mistake in an answer that also has the wrong sign, or sums where a mean is due."""
    sizes, results = run.key.plan.sizes[:CALLS_FOR_A_SLIP], run.results
    counts = np.diff(results.offsets[: len(sizes) + 1])
    factors = {"has the opposite sign": -np.ones(counts.sum())}
    if (axis := next(iter(sizes[0]), "")).isidentifier():
        lengths = [each.get(axis, np.nan) for each in sizes]
        factors[f"is {axis} times too large, like a sum in place of a mean"] = np.repeat(
            lengths, counts
        )
    for mistake, outputs in run.key.mistakes:
        for fault, factor in () if is_general(mistake) else factors.items():
            if _matches(run, outputs, factor):
                sentence = with_sizes(mistake.sentence, sizes[0])
                opening = f"Your result {fault}, and a second mistake lies beneath that."
                return Finding(f"{mistake.name} and {fault}", f"{opening} {sentence}")
    return None


def _matches(run: ExerciseRun, known: OutputReader, factor: Floats | float = 1.0) -> bool:
    results, count = run.results, CALLS_FOR_A_SLIP
    if results.layouts[:count] != known.layouts[:count]:
        return False
    actual = results.data[: results.offsets[count]]
    predicted = known.data[: len(actual)] * factor
    return bool((np.abs(actual - predicted) <= ROUGHLY * (np.abs(actual) + FLOOR)).all())
