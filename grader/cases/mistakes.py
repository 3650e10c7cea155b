"""Records what wrong answers return: the author's known mistakes, and slips in any exercise."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np

from grader.cases.plan import KnownOutputs
from grader.cases.recorder import Recorder
from grader.course.exercise import Function
from grader.course.mistakes import Mistake
from grader.sandbox.batch import seed_globals
from grader.values.arguments import decode, invoke
from grader.values.outputs import Outputs, OutputWriter, Raised

_CALLS_FOR_A_SLIP = 24


def record_mistakes(
    known: Sequence[Mistake], recorder: Recorder, calls: list[bytes]
) -> list[KnownOutputs]:
    recorded = [
        KnownOutputs(made.name, made.sentence, made.minor, _outputs(variant, calls))
        for made in known
        for variant in made.variants()
    ]
    if not isinstance(recorder.reference, type):
        for name, sentence, slip in _slips(recorder, decode(calls[0])):
            outputs = _outputs(slip, calls[:_CALLS_FOR_A_SLIP])
            if len(outputs.errors) < _CALLS_FOR_A_SLIP // 2:
                recorded.append(KnownOutputs(name, sentence, False, outputs))
    return recorded


def _outputs(function: Function, calls: list[bytes]) -> Outputs:
    seed_globals(0)
    writer = OutputWriter()
    for call in calls:
        try:
            writer.add(invoke(function, decode(call)))
        except Exception as error:
            writer.add_error(Raised(type(error).__name__, f"{type(error).__name__}: {error}"))
    return writer.finish()


def _slips(recorder: Recorder, args: list[Any]) -> Iterator[tuple[str, str, Function]]:
    names, reference = recorder.parameters, recorder.reference
    for first, second in combinations(range(min(len(args), len(names))), 2):
        one, two = args[first], args[second]
        if type(one) is type(two) and isinstance(one, np.ndarray | float | int):
            yield (
                f"swapped_{names[first]}_{names[second]}",
                f"Your result is what comes out when `{names[first]}` and `{names[second]}` trade "
                "places. Check the order of the arguments, and which one each term uses.",
                partial(_swapped, reference, first, second),
            )
    if isinstance(args[0], np.ndarray) and args[0].ndim == 2:
        yield (
            "wrong_axis",
            f"You work along the wrong axis of `{names[0]}`: your result is what comes out with "
            "its rows and columns exchanged. Check each `axis=`.",
            partial(_along_other_axis, reference),
        )
        yield (
            "no_axis",
            f"You treat all of `{names[0]}` as one row. Each reduction needs an `axis=`.",
            partial(_as_one_row, reference),
        )


def _swapped(reference: Function, first: int, second: int, *given: Any) -> Any:
    args = list(given)
    args[first], args[second] = args[second], args[first]
    return reference(*args)


def _along_other_axis(reference: Function, first: Any, *rest: Any) -> Any:
    result = reference(first.T, *(arg.T if np.ndim(arg) == 2 else arg for arg in rest))
    return result.T if isinstance(result, np.ndarray) else result


def _as_one_row(reference: Function, first: Any, *rest: Any) -> Any:
    return np.reshape(reference(first.reshape(1, -1), *rest), first.shape)
