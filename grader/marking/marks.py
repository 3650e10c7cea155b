"""From checks passed to points."""

import math

import numpy as np

from grader.data.values.arguments import decode, parts_of
from grader.exercises.checks.check_plan import FailedCase
from grader.exercises.runs.blindness import is_blind, tells_apart
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis.known import known_mistake

WRONG_AT_MOST = 0.5
FRAGILE_AT_LEAST, FRAGILE_AT_MOST = 0.6, 0.95


def score_of(run: ExerciseRun) -> float:
    """For a run that did not pass."""
    if run.unloadable:
        return 0.0
    checks, failures = run.key.plan.checks, run.failures
    if (points := run.key.plan.points) is not None:
        lost = math.fsum(points.get(each.check.name, 0) * (1 - each.share) for each in failures)
        total = math.fsum(points.values())
        share = 1 - lost / total if total else 0
    elif not _fails_ordinary_case(run, failures) or _is_minor(run, failures):
        passed = 1 - len(failures) / len(checks)
        share = FRAGILE_AT_LEAST + (FRAGILE_AT_MOST - FRAGILE_AT_LEAST) * passed
    else:
        earning = sum(check.earns_credit for check in checks)
        missed = sum(failure.check.earns_credit for failure in failures)
        share = WRONG_AT_MOST * (1 - missed / earning)
        if share and (is_blind(run) or _is_noise(run)):
            share = 0
    return math.floor(100 * run.key.points * share + 1e-6) / 100


def _fails_ordinary_case(run: ExerciseRun, failures: list[FailedCase]) -> bool:
    """If the answer works for the usual number of axes alone, other numbers count as edge cases."""
    ordinary = [each for each in failures if each.case.ordinary]
    if any(each.check.name == "other_axes" for each in failures):
        usual = _axes_in(run.key.calls[0])
        return any(not each.call or _axes_in(each.call) <= usual for each in ordinary)
    return bool(ordinary)


def _axes_in(call: bytes) -> set[int]:
    return {len(part.shape) for part in parts_of(decode(call)) if getattr(part, "shape", ())}


def _is_minor(run: ExerciseRun, failures: list[FailedCase]) -> bool:
    """A mistake that its author calls minor costs what an edge case does."""
    if not any(known.minor for known in run.key.plan.mistakes):
        return False
    finding = known_mistake(run, [failure for failure in failures if failure.is_about_results])
    return bool(finding and finding.minor) or _is_slight(run, failures)


def _is_slight(run: ExerciseRun, failures: list[FailedCase]) -> bool:
    """Is every ordinary error within twice that of the worst minor mistake?"""
    if any(failure.check.kind == "gradient" for failure in failures):
        return False  # a numerical estimate is as near as that
    key, leeway = run.key, run.key.leeway
    ordinary = slice(key.plan.ordinary)
    if leeway is None or run.results.layouts[ordinary] != key.expected.layouts[ordinary]:
        return False
    errors = np.abs(run.results.data[: len(leeway)] - key.expected.data[: len(leeway)])
    return bool(np.all(errors <= leeway))


def _is_noise(run: ExerciseRun) -> bool:
    """Random results differ between inputs too, without the answer looking at them."""
    probes = len(run.key.plan.probes.calls)
    return bool(probes) and run.key.exercise.is_unique and tells_apart(run.probed, (0, probes))
