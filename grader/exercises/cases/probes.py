"""Pairs of calls that an answer must tell apart if it looks at its input."""

from typing import Any

from grader.data.values.arguments import encode
from grader.data.values.compare import agrees, leaves
from grader.exercises.cases.plan import Probes
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import derive_seed, draw_alike
from grader.exercises.course.exercise import Inputs

_TWINS = 4
_PAIRS_AN_ARGUMENT = 3
_PAIRS_IF_WHOLE = 8  # labels and counts often coincide by chance


def draw_probes(inputs: Inputs, recorder: Recorder, seed: int) -> Probes:
    places: dict[bytes, int] = {}
    twins: list[tuple[int, int]] = []
    strangers: list[tuple[int, int]] = []
    arguments: dict[str, list[tuple[int, int]]] = {name: [] for name in recorder.parameters}

    def add(pairs: list[tuple[int, int]], most: int, first: list[Any], second: list[Any]) -> None:
        if len(pairs) < most and _told_apart(recorder, first, second):
            one, two = (places.setdefault(encode(args), len(places)) for args in (first, second))
            pairs.append((one, two))

    whole = all((array == array.round()).all() for _, array in leaves(recorder.recorded[0].result))
    enough = _PAIRS_IF_WHOLE if whole else _PAIRS_AN_ARGUMENT
    previous = None
    for attempt in range(12):
        if not (alike := draw_alike(inputs, derive_seed(seed, "probe", attempt))):
            continue
        base, twin, other = (drawn.args for drawn in alike)
        add(twins, _TWINS, base, twin)
        if previous and not twins:  # no array varies, so the numbers are the input
            add(strangers, _TWINS, previous, base)
        previous = base
        if not isinstance(recorder.reference, type):
            for place, name in enumerate(recorder.parameters[: len(base)]):
                varied = [*base[:place], other[place], *base[place + 1 :]]
                add(arguments[name], enough, base, varied)
    return Probes(list(places), twins or strangers, arguments)


def _told_apart(recorder: Recorder, first: list[Any], second: list[Any]) -> bool:
    try:
        return not agrees(recorder.result(first), recorder.result(second), 1e-6)
    except Exception:  # arguments from two draws need not fit together
        return False
