"""Matches a student's results against those of the known mistakes."""

import math
import re
from typing import Any

import numpy as np

from grader.data.values.compare import TOLERANCE, agrees, leaves
from grader.data.values.outputs import OutputReader, Raised
from grader.exercises.cases.mistakes import is_general
from grader.exercises.cases.plan import KnownOutputs
from grader.exercises.checks.check_plan import FailedCase
from grader.exercises.runs.bulk import differing
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.finding import Finding, Phrase, phrase
from grader.feedback.diagnosis.inputs import inputs_of
from grader.feedback.diagnosis.samples import place_of

_ARITHMETIC = ("OverflowError", "ZeroDivisionError", "FloatingPointError", "math domain error")


@np.errstate(all="ignore")
def known_mistake(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    """Prefers a mistake that explains every result to one that explains the ordinary ones."""
    plan = run.key.plan
    wrong_when_ordinary = any(failure.case.ordinary for failure in failures)
    needed = plan.ordinary if wrong_when_ordinary else len(plan.calls)
    if not failures or len(run.results) < max(needed, 1):
        return None
    first = next(
        (failure.case.calls[0] for failure in failures if failure.check.kind == "reference"), 0
    )
    best = None
    for mistake, outputs in run.key.mistakes:
        if is_general(mistake) or _far_apart(run, outputs, first):
            continue
        apart = differing(run.results, outputs, _tolerance(run))
        alike_until = next((p for p in apart if not _alike(run, outputs, p)), len(plan.calls))
        scope = min(alike_until, len(outputs), len(run.results))
        whole = scope == len(plan.calls)
        if not (whole or (wrong_when_ordinary and not best and alike_until >= plan.ordinary)):
            continue
        if _accounts_for_an_error(run, outputs, scope if whole else min(scope, plan.ordinary)):
            best = mistake, outputs
            if whole:
                break
    return best and _finding(run, failures, *best)


def authors_words(mistake: KnownOutputs, sizes: dict[str, int]) -> Phrase:
    """Fills in sizes such as `{N}`. One that is unknown goes, with any brackets around it."""
    text = re.sub(r"\{(\w+)\}", lambda found: str(sizes.get(found[1], found[0])), mistake.sentence)
    text = re.sub(r" \([^()]*\{\w+\}[^()]*\)", "", text)
    return phrase("quoted", name=mistake.name, text=text)


def _finding(
    run: ExerciseRun, failures: list[FailedCase], mistake: KnownOutputs, outputs: OutputReader
) -> Finding:
    shown = failures[0].call
    phrases = [authors_words(mistake, inputs_of(run.key).call(shown).named_sizes if shown else {})]
    place = place_of(run, shown)
    if place is not None and place < len(outputs) and not _alike(run, outputs, place):
        # The shown input goes wrong in another way than the ordinary ones.
        phrases.append(phrase("elsewhere"))
    return Finding(tuple(phrases), mistake.name, mistake.minor)


def _far_apart(run: ExerciseRun, mistake: OutputReader, place: int) -> bool:
    """A quick test on one case, which rules out most mistakes."""
    if place >= len(mistake):
        return True  # a kit records only the first calls of some mistakes
    actual, known = (sum(map(abs, r.numbers(place).tolist())) for r in (run.results, mistake))
    slack = max(run.key.exercise.tolerance, 1e-8) * len(mistake.numbers(place))
    return math.isfinite(actual + known) and abs(actual - known) > slack * (known + 1)


def _tolerance(run: ExerciseRun) -> float:
    return max(run.key.exercise.tolerance / 10, 1e-9)


def _alike(run: ExerciseRun, mistake: OutputReader, place: int) -> bool:
    actual, known = run.results[place], mistake[place]
    if _broke_down(actual) and _broke_down(known):
        raised = isinstance(actual, Raised) or isinstance(known, Raised)
        if raised or place >= run.key.plan.ordinary:
            return True
        actual, known = (
            np.nan_to_num(each.numbers(place), posinf=0, neginf=0)
            for each in (run.results, mistake)
        )
    if isinstance(actual, Raised) or isinstance(known, Raised):
        return type(actual) is type(known) and actual.kind == known.kind
    if known is None or actual is None:
        return known is actual
    if agrees(actual, known, _tolerance(run)):
        return True
    # Near overflow, two ways of writing one mistake lose different digits.
    return (
        place >= run.key.plan.ordinary
        and (agrees(actual, known, 0.02) and _is_wrong(run, known, place))
        and _is_wrong(run, actual, place)
    )


def _accounts_for_an_error(run: ExerciseRun, mistake: OutputReader, scope: int) -> bool:
    """Failing in the same places is not enough: a wrong value or an error's text must match."""
    faint = 1e-5 if run.key.exercise.usual_tolerance > TOLERANCE else 1e-12
    wrong = differing(mistake, run.key.expected, run.key.exercise.tolerance)
    for place in filter(run.differing.__contains__, wrong):
        if place >= scope:
            break
        actual, known = run.results[place], mistake[place]
        if isinstance(actual, Raised) and not _broke_down(actual):
            if isinstance(known, Raised) and actual.message.strip() == known.message.strip():
                return True
        elif _is_wrong(run, actual, place, faint) and _is_wrong(run, known, place):
            return True
    return False


def _is_wrong(run: ExerciseRun, result: Any, place: int, tolerance: float | None = None) -> bool:
    expected = run.key.expected[place]
    tolerance = tolerance or run.key.exercise.tolerance
    return isinstance(result, Raised) or not agrees(result, expected, tolerance)


def _broke_down(result: Any) -> bool:
    """Overflow shows as inf, nan or an exception, depending on how the code is written."""
    if isinstance(result, Raised):
        return any(sign in result.message for sign in _ARITHMETIC)
    return not all(np.isfinite(array).all() for _, array in leaves(result))
