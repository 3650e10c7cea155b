"""Draws an assignment's whole plan. An author's error surfaces here, before any grading."""

from collections.abc import Callable
from functools import cache

from grader.cases import strategies
from grader.cases.checks import CheckBuilder
from grader.cases.mistakes import record_mistakes
from grader.cases.plan import ExercisePlan, Named, Spread
from grader.cases.probes import draw_probes
from grader.cases.recorder import Recorder
from grader.cases.seeded import Drawn, derive_seed
from grader.cases.vetting import vet, vet_kind, vet_results
from grader.course.exercise import Exercise, Inputs
from grader.course.loaded_assignment import LoadedAssignment
from grader.course.mistakes import Mistake
from grader.values.arguments import encode
from grader.values.outputs import OutputReader, outputs_of

_HYPOTHESIS_CASES = 5


def draw_exercises(
    loaded: LoadedAssignment, seed: int, mistakes: bool = True, spread: Spread = map
) -> dict[str, ExercisePlan]:
    """A public plan ignores `seed`, so that a kit tells nothing of the hidden cases."""
    root = derive_seed(loaded.name, "public" if loaded.public else seed)

    @cache
    def from_hypothesis(inputs: Inputs) -> list[Drawn]:
        name = getattr(inputs, "__qualname__", "")
        return strategies.sample(inputs, _HYPOTHESIS_CASES, derive_seed(root, name))

    def draw(name: str) -> Named:
        exercise = loaded.assignment.exercises[name]
        known = [made for made in all_known if made.exercise == name]
        with loaded.authors_code(exercise.origin):
            seed = derive_seed(root, name)
            return Named(name, _draw(loaded, exercise, seed, from_hypothesis, known, mistakes))

    all_known = loaded.mistakes  # loaded once, before the work is spread
    plans = dict(spread(draw, loaded.assignment.exercises))
    return {name: plans[name] for name in loaded.assignment.exercises}


def _draw(
    loaded: LoadedAssignment,
    exercise: Exercise,
    seed: int,
    from_hypothesis: Callable[[Inputs], list[Drawn]],
    known: list[Mistake],
    mistakes: bool,
) -> ExercisePlan:
    recorder = Recorder(loaded.reference(exercise.name, exercise.origin))
    vet(exercise, recorder.reference, known)
    checks = CheckBuilder(loaded, exercise, recorder, seed, from_hypothesis).build()
    vet_kind(exercise, recorder.recorded[0].result)
    # Ordinary calls go first: a crash or an endless loop at an edge then spares their results.
    order = sorted(range(len(recorder.recorded)), key=lambda i: not recorder.recorded[i].ordinary)
    new_place = {old: new for new, old in enumerate(order)}
    for check in checks:
        for case in check.cases:
            case.calls = [new_place[old] for old in case.calls]
    batch = [recorder.recorded[old] for old in order]
    calls = [each.call for each in batch]
    ordinary = sum(each.ordinary for each in batch)
    expected = outputs_of(*(each.result for each in batch))
    vet_results(exercise, calls, OutputReader(expected), ordinary)
    return ExercisePlan(
        recorder.parameters,
        encode(recorder.defaults),
        derive_seed(seed, "globals") % 2**31 + 1,
        calls,
        [each.sizes for each in batch],
        ordinary,
        expected,
        checks,
        draw_probes(exercise.inputs, recorder, seed),
        record_mistakes(known if mistakes else [m for m in known if m.minor], recorder, calls),
    )
