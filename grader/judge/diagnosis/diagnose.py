"""Asks each source of diagnoses in turn, the most specific first."""

from grader.course.layout import digest
from grader.judge.diagnosis import conditions
from grader.judge.diagnosis.finding import Finding
from grader.judge.diagnosis.known import known_mistake
from grader.judge.diagnosis.patterns import pattern, wrong_form
from grader.judge.sitting import Sitting
from grader.judge.verdicts import Miss
from grader.values.compare import Failure, agrees

_SAMPLES = 10


def diagnose(sitting: Sitting, misses: list[Miss]) -> Finding | None:
    about_values = [miss for miss in misses if miss.check.method not in ("unchanged", "lines")]
    found = None
    if about_values:
        found = known_mistake(sitting, about_values) or _named_by_a_check(about_values)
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
    key = sitting.key
    failed = {miss.check.name: miss for miss in misses if miss.case.ordinary}
    if not failed:
        return conditions.fragile(misses)
    if "reference" not in failed:
        if "default_arguments" in failed:
            sentence = "Right when every argument is given. Keep the defaults that the stub has."
            return Finding("defaults", sentence)
        return _inexact() if "exact_gradient" in failed else None
    cases = failed["reference"].check.cases
    places = [
        case.calls[0] for case in (failed["reference"].case, *cases[: -1 : len(cases) // _SAMPLES])
    ]
    samples = conditions.samples_of(sitting, places)
    if samples is None:
        return None
    if key.exercise.validator:
        return wrong_form(samples, key.exercise.tolerance)  # its values may differ by right
    found = pattern(samples, key.exercise.tolerance)
    if found and not found.mistake.startswith("only "):
        return found
    if key.exercise.gradients and all(agrees(s.actual, s.expected, 1e-6, 1.0) for s in samples):
        return _inexact()
    why = conditions.ignored_input(sitting) or conditions.right_at_zero(sitting)
    if found and why:
        opening = found.sentence.partition(". ")[0]
        return Finding(f"{found.mistake} {why.mistake}", f"{opening}. {why.sentence}")
    return found or why


def _inexact() -> Finding:
    return Finding(
        "inexact",
        "Your gradient is close but not exact, as happens with a numerical estimate or a small "
        "added constant. Derive it by hand.",
    )
