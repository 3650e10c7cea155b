"""Asks each source of diagnoses in turn, the most specific first."""

from collections.abc import Iterator

from grader.cases.mistakes import CALLS_FOR_A_SLIP
from grader.course.layout import digest
from grader.judge.diagnosis import conditions
from grader.judge.diagnosis.errors import typical_error
from grader.judge.diagnosis.finding import Finding
from grader.judge.diagnosis.known import known_mistake
from grader.judge.diagnosis.patterns import Patterns
from grader.judge.diagnosis.retries import DEFAULTS, circumstance
from grader.judge.diagnosis.samples import Sample, places_of, sample_at
from grader.judge.diagnosis.shapes import reordered, wrong_form
from grader.judge.diagnosis.slips import known_slip, scaled_mistake, terms
from grader.judge.exercise_run import ExerciseRun
from grader.judge.verdicts import FailedCase
from grader.values.compare import Failure, agrees

_SAMPLES = 10
_INEXACT_GRADIENT = Finding(
    "inexact",
    "Your gradient is close but not exact, as happens with a numerical estimate or a small "
    "added constant. Derive it by hand.",
)
_INEXACT = Finding(
    "inexact",
    "Your result is close but not exact. Look for a small added constant or a rounded one.",
)


def diagnose(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    about_values = [failure for failure in failures if failure.is_about_results]
    found = None
    if about_values:
        found = known_mistake(run, about_values) or circumstance(run, about_values)
        found = found or _named_by_a_check(about_values)
        found = found or (None if run.stop else _general(run, about_values))
    return found or _named_by_a_check(failures)


def behaviour(run: ExerciseRun) -> str:
    """Equal for answers whose first wrong results are the same."""
    results = run.results
    parts = [run.stop.message.encode()] if run.stop else []
    for place in sorted(run.differing):
        if place >= len(results) or len(parts) >= _SAMPLES:
            break
        if error := results.outputs.errors.get(place):
            parts.append(f"{place} {error.kind}".encode(errors="replace"))
        elif not agrees(results[place], run.key.expected[place]):
            parts.append(
                f"{place} {(results.numbers(place)[:20].round(6) + 0.0).tolist()}".encode()
            )
    return digest(parts)[:12]


def _named_by_a_check(failures: list[FailedCase]) -> Finding | None:
    for failure in failures:
        if isinstance(failure.error, Failure) and failure.error.cause:
            return Finding(f"{failure.check.name} {failure.error.cause}", failure.error.cause)
    return None


def _general(run: ExerciseRun, failures: list[FailedCase]) -> Finding | None:
    failed = {failure.check.name: failure for failure in failures if failure.case.ordinary}
    if not failed:
        return conditions.cut_to_whole_numbers(run) or conditions.fragile(run, failures)
    if "reference" not in failed:
        if "default_arguments" in failed:
            return DEFAULTS
        return _INEXACT_GRADIENT if "exact_gradient" in failed else None
    places = places_of(run, "reference")
    errors = run.results.outputs.errors
    if raised := next((errors[place] for place in places if place in errors), None):
        found = typical_error(raised)
        when = found and conditions.only_when(run, errors)
        opening = f"On ordinary inputs, your code runs only when {when}. " if when else ""
        return found and Finding(found.mistake, opening + found.sentence)
    # The case that the student is shown comes first. Slips are recorded for the early ones.
    chosen = failed["reference"].case.calls + places[1:CALLS_FOR_A_SLIP:2]
    chosen += places[CALLS_FOR_A_SLIP:-1:7]
    samples = [sample_at(run, place) for place in dict.fromkeys(chosen)]
    found = wrong_form(samples, run.key.exercise.tolerance)
    if run.key.exercise.validator:
        return found  # its values may differ by right
    if found:
        return known_slip(run) or found
    return next(filter(None, _about_values(run, samples)), None)


def _about_values(run: ExerciseRun, samples: list[Sample]) -> Iterator[Finding | None]:
    exercise = run.key.exercise
    patterns = Patterns(samples, exercise.tolerance)
    yield reordered(samples, exercise.tolerance)
    yield patterns.whole()
    yield conditions.cut_to_whole_numbers(run)
    if ignored := conditions.ignored_input(run):
        yield _both(patterns.wrong_parts(), ignored)
    found = filter(None, (patterns.term(*term) for term in terms(run)))
    yield min(found, key=lambda term: "should not" in term.mistake, default=None)  # the plainer
    yield known_slip(run)
    if patterns.nearly_right():
        yield _INEXACT_GRADIENT if exercise.gradients else _INEXACT
    yield scaled_mistake(run)
    where, explained = patterns.region()
    yield where if explained else patterns.each_part()
    when = conditions.right_only_when(run) or conditions.right_at_a_bound(run)
    yield _both(where or patterns.wrong_parts(), when)


def _both(one: Finding | None, two: Finding | None) -> Finding | None:
    if one and two:
        return Finding(f"{one.mistake} {two.mistake}", f"{one.sentence} {two.sentence}")
    return one or two
