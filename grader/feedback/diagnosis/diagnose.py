"""Proposes claims, the most specific first, and keeps those that the results bear out.

A report shows the first failure's input beside the diagnosis. A diagnosis that rests on the
input of another failure says so. None is about an input that no failure has.
"""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from grader.data.values.compare import Failure, Mismatch, agrees
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.checks.conduct import ResultForm
from grader.exercises.course.layout import digest
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis import behaviour as does
from grader.feedback.diagnosis import shapes
from grader.feedback.diagnosis.claims import Claim, checked
from grader.feedback.diagnosis.errors import typical_error
from grader.feedback.diagnosis.finding import Finding, Phrase, phrase
from grader.feedback.diagnosis.known import known_mistake
from grader.feedback.diagnosis.patterns import Patterns
from grader.feedback.diagnosis.samples import Evidence, Outcome, place_of, samples_of
from grader.feedback.diagnosis.slips import known_slips

_SAMPLES = 10

Phrases = list[Phrase | None]  # each None is left out


@np.errstate(all="ignore")
def diagnose(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    about_values = [failure for failure in failures if failure.is_about_results]
    found = None
    if about_values:
        found = known_mistake(run, about_values) or Finding.of(run.cure and phrase(run.cure))
        found = found or _named_by_a_check(about_values, failures[0])
        found = found or (None if run.stop else Finding.of(*_general(run, about_values)))
        # Advice on the form of wrong values, such as to make them integers, would mislead.
        failures = [each for each in failures if not isinstance(each.check, ResultForm)]
    return found or (_named_by_a_check(failures, failures[0]) if failures else None)


@np.errstate(all="ignore")
def behaviour(run: ExerciseRun) -> str:
    """Equal for answers whose first wrong results are the same."""
    results = run.results
    parts = [run.stop.message.encode()] if run.stop else []
    for place in sorted(run.differing):
        if place >= len(results) or len(parts) >= _SAMPLES:
            break
        if error := results.outputs.errors.get(place):
            parts.append(f"{place} {error.kind}".encode(errors="replace"))
        elif not agrees(results[place], run.key.expected[place], run.key.exercise.usual_tolerance):
            parts.append(
                f"{place} {(results.numbers(place)[:20].round(6) + 0.0).tolist()}".encode()
            )
    return digest(parts)[:12]


def _named_by_a_check(failures: list[FailedCase], shown: FailedCase) -> Finding | None:
    for failure in failures:
        if isinstance(failure.error, Failure) and (cause := failure.error.cause):
            phrases = (phrase("quoted", text=cause), _source(failure, shown))
            return Finding(tuple(filter(None, phrases)), f"{failure.check.name} {cause}")
    return None


def _source(failure: FailedCase, shown: FailedCase) -> Phrase | None:
    return None if failure.call in (None, shown.call) else phrase("elsewhere")


def _general(run: ExerciseRun, failures: list[FailedCase]) -> Phrases:
    shown, samples = failures[0], samples_of(run)
    ordinary = {failure.check.name: failure for failure in failures if failure.case.ordinary}
    for name in () if "reference" in ordinary else ("default_arguments", "exact_gradient"):
        if name in ordinary:
            return [phrase(name), _source(ordinary[name], shown)]
    # A worked example can go wrong in a way of its own.
    for failure in [shown, *filter(None, [ordinary.get("reference")])] if ordinary else failures:
        place = place_of(run, failure.call)
        if place is None or not (failure.is_one_call or samples[place].is_wrong):
            continue  # the check made several calls, and this one need not be the faulty one
        sample = samples[place]
        sample.is_wrong = True  # the check's own verdict counts, whatever its tolerance
        if isinstance(failure.error, Mismatch) and not failure.error.from_close:
            sample.wrong_paths = [*dict.fromkeys([failure.error.fault.path, *sample.wrong_paths])]
        if any(phrases := _about(Evidence(samples, sample))):
            return [*phrases, _source(failure, shown)]
    error = shown.error
    return [typical_error(error.message, error.location)] if isinstance(error, NoResult) else []


def _first(evidence: Evidence, *claims: Iterable[Claim | None]) -> Phrase | None:
    """The first of these claims that holds."""
    said = (checked(claim, evidence) for claim in chain(*claims) if claim)
    return next(filter(None, said), None)


def _about(evidence: Evidence) -> Phrases:
    outcome = evidence.shown.outcome
    if outcome is Outcome.RAISED:
        return [_first(evidence, does.raises(evidence))]
    if unchanged := _first(evidence, does.not_changed(evidence)):
        return [unchanged]
    if evidence.shown.expected is None:
        return [checked(does.none_expected(), evidence)]
    if outcome is Outcome.NONE:
        return [_first(evidence, does.returns_none())]
    if outcome is Outcome.NOT_FINITE:
        return [_first(evidence, does.not_finite(evidence))]
    if outcome is Outcome.WRONG_FORM:
        causes = shapes.reordered(evidence), does.returns_input(evidence), known_slips(evidence)
        if cause := _first(evidence, *causes):
            return [cause]
        form = checked(shapes.wrong_form(evidence), evidence)
        return [form, _first(evidence, shapes.causes(evidence))]
    if not evidence.run.key.exercise.is_unique:  # right values may differ from the reference's
        return [checked(does.is_wrong(), evidence)]
    return _about_values(evidence)


def _about_values(evidence: Evidence) -> Phrases:
    if order := _first(evidence, shapes.reordered(evidence)):
        return [order]
    how = _first(evidence, _relations(evidence))
    when = checked(does.is_wrong(), evidence)
    parts = _first(evidence, [does.wrong_parts(evidence)])
    bound = None if how or when else _first(evidence, does.right_at_a_bound(evidence))
    return [when, parts, how, bound]


def _relations(evidence: Evidence) -> Iterator[Claim | None]:
    """How the wrong values come about."""
    shown = evidence.shown
    if not (shown.wrong_paths and shown.parts.keys() >= {*shown.wrong_paths}):
        return  # a string or a set is wrong
    if sum(each.is_ordinary and each.place in shown.run.differing for each in evidence.alike) < 2:
        return
    patterns = Patterns(evidence)
    yield patterns.whole()
    yield from does.returns_input(evidence)
    yield from does.ignores_input(evidence)
    yield patterns.term()
    yield from known_slips(evidence)
    yield patterns.nearly_right()
    yield patterns.region()
    yield from does.left_at_zero(evidence)
    yield from patterns.each_part()
    yield patterns.by_line()
