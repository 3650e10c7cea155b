"""Matches a student's results against those of the known mistakes."""

import math
from typing import Any

import numpy as np

from grader.cases.mistakes import is_general
from grader.judge.bulk import differing
from grader.judge.diagnosis.finding import Finding, with_sizes
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss
from grader.values.compare import agrees, leaves
from grader.values.outputs import OutputReader, Raised

_ARITHMETIC = ("OverflowError", "ZeroDivisionError", "FloatingPointError", "math domain error")


def known_mistake(sitting: Sitting, misses: list[Miss]) -> Finding | None:
    """Prefers a mistake that explains every result to one that explains the ordinary ones."""
    plan = sitting.key.plan
    wrong_when_ordinary = any(miss.case.ordinary for miss in misses)
    if len(sitting.results) < (plan.ordinary if wrong_when_ordinary else len(plan.calls)):
        return None
    shown = next((miss.case.calls[0] for miss in misses if miss.check.kind == "reference"), 0)
    runner_up = None
    for mistake, outputs in sitting.key.mistakes:
        if is_general(mistake) or _far_apart(sitting, outputs, shown):
            continue
        apart = differing(sitting.results, outputs)
        parting = next((p for p in apart if not _alike(sitting, outputs, p)), len(plan.calls))
        scope = min(parting, len(outputs), len(sitting.results))
        whole = scope == len(plan.calls)
        if not (whole or (wrong_when_ordinary and not runner_up and parting >= plan.ordinary)):
            continue
        if _accounts_for_an_error(sitting, outputs, scope if whole else min(scope, plan.ordinary)):
            runner_up = Finding(
                mistake.name, with_sizes(mistake.sentence, plan.sizes[shown]), mistake.minor
            )
            if whole:
                break
    return runner_up


def _far_apart(sitting: Sitting, mistake: OutputReader, place: int) -> bool:
    """Rules most mistakes out at a glance, on one ordinary case."""
    actual, known = (sum(map(abs, r.numbers(place).tolist())) for r in (sitting.results, mistake))
    slack = max(sitting.key.exercise.tolerance, 1e-8) * len(mistake.numbers(place))
    return math.isfinite(actual + known) and abs(actual - known) > slack * (known + 1)


def _alike(sitting: Sitting, mistake: OutputReader, place: int) -> bool:
    actual, known = sitting.results[place], mistake[place]
    if _broke_down(actual) and _broke_down(known):
        raised = isinstance(actual, Raised) or isinstance(known, Raised)
        if raised or place >= sitting.key.plan.ordinary:
            return True
        actual, known = (
            np.nan_to_num(each.numbers(place), posinf=0, neginf=0)
            for each in (sitting.results, mistake)
        )
    if isinstance(actual, Raised) or isinstance(known, Raised):
        return type(actual) is type(known) and actual.kind == known.kind
    if known is None or actual is None:
        return known is actual
    if agrees(actual, known, max(sitting.key.exercise.tolerance / 10, 1e-9)):
        return True
    # Near overflow, two ways of writing one mistake lose different digits.
    return (
        place >= sitting.key.plan.ordinary
        and (agrees(actual, known, 0.02) and _is_wrong(sitting, known, place))
        and _is_wrong(sitting, actual, place)
    )


def _accounts_for_an_error(sitting: Sitting, mistake: OutputReader, scope: int) -> bool:
    """Failing in the same places is not enough: a wrong value or an error's text must match."""
    for place in sorted(sitting.differing):
        if place >= scope:
            break
        actual, known = sitting.results[place], mistake[place]
        if isinstance(actual, Raised) and not _broke_down(actual):
            if isinstance(known, Raised) and actual.message.strip() == known.message.strip():
                return True
        elif _is_wrong(sitting, actual, place, 1e-12) and _is_wrong(sitting, known, place):
            return True
    return False


def _is_wrong(sitting: Sitting, result: Any, place: int, tolerance: float | None = None) -> bool:
    expected = sitting.key.expected[place]
    tolerance = tolerance or sitting.key.exercise.tolerance
    return isinstance(result, Raised) or not agrees(result, expected, tolerance)


def _broke_down(result: Any) -> bool:
    """Overflow shows as inf, nan or an exception, depending on how the code is written."""
    if isinstance(result, Raised):
        return any(sign in result.message for sign in _ARITHMETIC)
    return not all(np.isfinite(array).all() for _, array in leaves(result))
