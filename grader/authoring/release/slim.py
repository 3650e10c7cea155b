"""Makes a kit's cases smaller. Most of their bytes are what the known mistakes return."""

import numpy as np
from msgspec.structs import replace

from grader.data.values.outputs import OutputReader, Outputs
from grader.exercises.cases.mistakes import CALLS_FOR_A_SLIP
from grader.exercises.cases.plan import ExercisePlan, KnownOutputs, Plan

_TELLING = 4  # calls on which two results must differ to be told apart for sure
_ROUNDING = 1e-13  # relative; far less than any tolerance
_KEPT_BITS = ~np.uint64(0xFFFF)  # 11 digits, where a match needs 9


def slimmed(plan: Plan) -> Plan:
    """Every case stays, so the same answers pass."""
    exercises = {name: replace(e, mistakes=_mistakes(e)) for name, e in plan.exercises.items()}
    # The key is a hash of the reference too, from which a short answer could be guessed.
    return replace(plan, key="", exercises=exercises)


def _mistakes(exercise: ExercisePlan) -> list[KnownOutputs]:
    """Keeps only the first calls of each mistake that those calls are enough to recognise."""
    count = CALLS_FOR_A_SLIP
    right = OutputReader(exercise.expected)
    readers = [(each, OutputReader(each.outputs)) for each in exercise.mistakes]
    kept = []
    for mistake, own in readers:
        rivals = (r for each, r in readers if each.name != mistake.name and len(r) > count)
        if (
            min(len(own), exercise.ordinary) > count
            and not mistake.minor
            and all(_differ(own, other, count) for other in (right, *rivals))
        ):
            own = OutputReader(own.some(range(count)))
        kept.append(replace(mistake, outputs=_without_noise(own, right)))
    return kept


def _differ(one: OutputReader, two: OutputReader, count: int) -> bool:
    apart = (
        one.layouts[place] != two.layouts[place]
        or not np.allclose(one.numbers(place), two.numbers(place), 1e-7, 1e-7, equal_nan=True)
        for place in range(count)
    )
    return sum(apart) >= _TELLING


def _without_noise(results: OutputReader, right: OutputReader) -> Outputs:
    """Drops the last digits. A number that is right but for them becomes the right one."""
    data = (results.data.view(np.uint64) & _KEPT_BITS).view(np.float64)
    for place, layout in enumerate(results.layouts):
        if layout == right.layouts[place]:
            own = data[results.offsets[place] : results.offsets[place + 1]]
            wanted = right.numbers(place)
            np.copyto(own, wanted, where=np.isclose(results.numbers(place), wanted, _ROUNDING, 0))
    return replace(results.outputs, data=data.tobytes())
