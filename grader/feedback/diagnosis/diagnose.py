"""Asks each source of diagnoses in turn, the most specific first.

A report shows the first failure's input beside the diagnosis, so each claim must be true of that
input. A claim that rests on another failure names that failure's check.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from grader.data.values.compare import Failure, agrees, conform, exact_parts
from grader.data.values.outputs import Raised
from grader.exercises.cases.mistakes import CALLS_FOR_A_SLIP
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.checks.conduct import ResultForm
from grader.exercises.course.layout import digest
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.diagnosis import conditions
from grader.feedback.diagnosis.edges import edge_case
from grader.feedback.diagnosis.errors import typical_error
from grader.feedback.diagnosis.finding import Finding, Phrase, phrase
from grader.feedback.diagnosis.known import known_mistake
from grader.feedback.diagnosis.patterns import Patterns
from grader.feedback.diagnosis.samples import ENOUGH, Evidence, Outcome, Sample, place_of
from grader.feedback.diagnosis.shapes import reordered, wrong_form
from grader.feedback.diagnosis.slips import known_slip, scaled_mistake, terms

_SAMPLES = 10

Phrases = Sequence[Phrase | None]  # each None is left out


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
    """Names the check behind a claim, if its input is not the shown one."""
    return (
        None if failure.call in (None, shown.call) else phrase("see_check", here=failure.check.name)
    )


def _general(run: ExerciseRun, failures: list[FailedCase]) -> Phrases:
    shown = failures[0]
    failed = {failure.check.name: failure for failure in failures if failure.case.ordinary}
    if "reference" in failed:
        subject = shown if shown.is_one_call else failed["reference"]
        place = place_of(run, subject.call)
        phrases = () if place is None else _on_ordinary_inputs(Evidence(run, place))
        if not any(phrases) and subject is not failed["reference"]:
            subject = failed["reference"]  # a worked example can go wrong in a way of its own
            phrases = _on_ordinary_inputs(Evidence(run, subject.case.calls[0]))
        return [*phrases, _source(subject, shown)] if any(phrases) else ()
    if "default_arguments" in failed:
        return phrase("at_defaults"), _source(failed["default_arguments"], shown)
    if "exact_gradient" in failed:
        inexact = phrase("inexact_gradient", subject=phrase("result"))
        return inexact, _source(failed["exact_gradient"], shown)
    for failure in () if failed else failures:
        if phrases := edge_case(run, failure, failures):
            return [*phrases, _source(failure, shown)]
    return [typical_error(shown.error.message)] if isinstance(shown.error, NoResult) else ()


def _on_ordinary_inputs(evidence: Evidence) -> Phrases:
    outcome = evidence.shown.outcome
    if outcome is not Outcome.RAISED and (unchanged := conditions.not_changed(evidence)):
        return [unchanged]
    if outcome is Outcome.RAISED:
        return _about_an_error(evidence, evidence.shown.actual)
    if evidence.shown.expected is None:
        return [phrase("none_expected")]
    if outcome is Outcome.NONE:
        if trait := conditions.failing_trait(evidence, lambda sample: sample.outcome is outcome):
            return [phrase("none_when", trait=trait)]
        always = len(evidence.alike) == len(evidence.ordinary)
        return [phrase("none" if always else "none_sometimes")]
    if outcome is Outcome.WRONG_FORM:
        if evidence.run.key.exercise.validator:
            return wrong_form(evidence)
        if any(found := known_slip(evidence) or [conditions.returned_input(evidence)]):
            return found
        return [conditions.wrong_when(evidence), *wrong_form(evidence)]
    if not (evidence.run.key.exercise.validator or _same_exact_parts(evidence.shown)):
        # The patterns below would call the result right wherever its numbers are.
        return [conditions.ignored_input(evidence.run) or conditions.wrong_when(evidence)]
    # With a validator, right values may differ from the reference's.
    options = () if evidence.run.key.exercise.validator else _about_values(evidence)
    return *next(filter(any, options), ()), *_on_other_inputs(evidence)


def _same_exact_parts(sample: Sample) -> bool:
    """Whether its strings and sets are right."""
    actual = conform(sample.actual, sample.expected)
    return list(exact_parts(actual)) == list(exact_parts(sample.expected))


def _on_other_inputs(evidence: Evidence) -> Phrases:
    """The shown input is small, so a wrong shape or an error may appear only on others."""
    for outcome in (Outcome.RAISED, Outcome.WRONG_FORM, Outcome.NONE):
        others = [sample for sample in evidence.ordinary if sample.outcome is outcome]
        if len(others) >= ENOUGH:
            found = filter(None, _on_ordinary_inputs(Evidence(evidence.run, others[0].place)))
            if first := next(found, None):
                first = phrase("none") if first.kind == "none_sometimes" else first
                return phrase("on_other_inputs", claim=first), *found
    return ()


def _about_an_error(evidence: Evidence, error: Raised) -> Phrases:
    def fails_alike(sample: Sample) -> bool:
        return isinstance(sample.actual, Raised) and sample.actual.kind == error.kind

    trait = conditions.failing_trait(evidence, fails_alike)
    return trait and phrase("raises_when", trait=trait), typical_error(error.message)


def _about_values(evidence: Evidence) -> Iterator[Phrases]:
    run, samples = evidence.run, evidence.alike
    if not evidence.whole_numbers:
        # A spread of cases is enough. Terms are recorded only for the first calls.
        samples = samples[:CALLS_FOR_A_SLIP:2] + samples[CALLS_FOR_A_SLIP:-1:7]
    patterns = Patterns(evidence, samples)
    yield [reordered(samples, run.key.exercise.tolerance)]
    yield patterns.whole()
    yield [conditions.cut_to_whole_numbers(run, evidence.shown.place)]
    if ignored := conditions.ignored_input(run):
        yield patterns.wrong_parts(), ignored
    found = [claim for term in terms(evidence) if (claim := patterns.term(*term))]
    # "This term is wrong" is plainer than "all other terms are wrong".
    yield [min(found, key=lambda each: each.kind not in ("term", "term_missing"), default=None)]
    when = conditions.wrong_when(evidence)
    if slip := known_slip(evidence):
        yield when, *slip
    yield [conditions.returned_input(evidence)]
    yield [patterns.nearly_right()]
    where, how = patterns.region()
    if how:
        yield where, how
    yield scaled_mistake(evidence)
    yield patterns.each_part()
    located: Phrases = (where,) if where else patterns.by_line() or (patterns.wrong_parts(),)
    if when:
        yield *located, when, phrase("try_by_hand")
    yield *located, conditions.right_at_a_bound(evidence)
