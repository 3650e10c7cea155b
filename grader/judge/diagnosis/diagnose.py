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
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss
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


def diagnose(sitting: Sitting, misses: list[Miss]) -> Finding | None:
    about_values = [miss for miss in misses if miss.check.method not in ("unchanged", "lines")]
    found = None
    if about_values:
        found = known_mistake(sitting, about_values) or circumstance(sitting, about_values)
        found = found or _named_by_a_check(about_values)
        found = found or (None if sitting.stop else _general(sitting, about_values))
    return found or _named_by_a_check(misses)


def behaviour(sitting: Sitting) -> str:
    """Equal for answers whose first wrong results are the same."""
    results = sitting.results
    parts = [sitting.stop.message.encode()] if sitting.stop else []
    for place in sorted(sitting.differing):
        if place >= len(results) or len(parts) >= _SAMPLES:
            break
        if error := results.outputs.errors.get(place):
            parts.append(f"{place} {error.kind}".encode(errors="replace"))
        elif not agrees(results[place], sitting.key.expected[place]):
            parts.append(
                f"{place} {(results.numbers(place)[:20].round(6) + 0.0).tolist()}".encode()
            )
    return digest(parts)[:12]


def _named_by_a_check(misses: list[Miss]) -> Finding | None:
    for miss in misses:
        if isinstance(miss.error, Failure) and miss.error.cause:
            return Finding(f"{miss.check.name} {miss.error.cause}", miss.error.cause)
    return None


def _general(sitting: Sitting, misses: list[Miss]) -> Finding | None:
    failed = {miss.check.name: miss for miss in misses if miss.case.ordinary}
    if not failed:
        return conditions.cut_to_whole_numbers(sitting) or conditions.fragile(sitting, misses)
    if "reference" not in failed:
        if "default_arguments" in failed:
            return DEFAULTS
        return _INEXACT_GRADIENT if "exact_gradient" in failed else None
    places = places_of(sitting, "reference")
    errors = sitting.results.outputs.errors
    if raised := next((errors[place] for place in places if place in errors), None):
        found = typical_error(raised)
        when = found and conditions.only_when(sitting, errors)
        opening = f"On ordinary inputs, your code runs only when {when}. " if when else ""
        return found and Finding(found.mistake, opening + found.sentence)
    # The case that the student is shown comes first. Slips are recorded for the early ones.
    chosen = failed["reference"].case.calls + places[1:CALLS_FOR_A_SLIP:2]
    chosen += places[CALLS_FOR_A_SLIP:-1:7]
    samples = [sample_at(sitting, place) for place in dict.fromkeys(chosen)]
    found = wrong_form(samples, sitting.key.exercise.tolerance)
    if sitting.key.exercise.validator:
        return found  # its values may differ by right
    if found:
        return known_slip(sitting) or found
    return next(filter(None, _about_values(sitting, samples)), None)


def _about_values(sitting: Sitting, samples: list[Sample]) -> Iterator[Finding | None]:
    exercise = sitting.key.exercise
    patterns = Patterns(samples, exercise.tolerance)
    yield reordered(samples, exercise.tolerance)
    yield patterns.whole()
    yield conditions.cut_to_whole_numbers(sitting)
    if ignored := conditions.ignored_input(sitting):
        yield _both(patterns.wrong_parts(), ignored)
    found = filter(None, (patterns.term(*term) for term in terms(sitting)))
    yield min(found, key=lambda term: "should not" in term.mistake, default=None)  # the plainer
    yield known_slip(sitting)
    if patterns.nearly_right():
        yield _INEXACT_GRADIENT if exercise.gradients else _INEXACT
    yield scaled_mistake(sitting)
    where, explained = patterns.region()
    yield where if explained else patterns.each_part()
    when = conditions.right_only_when(sitting) or conditions.right_at_a_bound(sitting)
    yield _both(where or patterns.wrong_parts(), when)


def _both(one: Finding | None, two: Finding | None) -> Finding | None:
    if one and two:
        return Finding(f"{one.mistake} {two.mistake}", f"{one.sentence} {two.sentence}")
    return one or two
