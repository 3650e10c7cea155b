"""Records what wrong answers return: the author's known mistakes, and slips in any exercise."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import product
from operator import mul
from typing import Any

import numpy as np

from grader.data.values.arguments import decode, invoke, seed_globals
from grader.data.values.compare import agrees
from grader.data.values.outputs import OutputReader, Outputs, OutputWriter, Raised
from grader.exercises.cases.float32 import on_arrays
from grader.exercises.cases.plan import ExercisePlan, KnownOutputs
from grader.exercises.cases.recorder import Recorder
from grader.exercises.course.exercise import Function
from grader.exercises.course.mistakes import Mistake

CALLS_FOR_A_SLIP = 16
_TELLING_CALLS = 4
# Prefixes of names, which no author's function can have.
SLIP = "slip: "
TERM = "term: "  # the results without the term that the named argument scales

_ROWS = (
    (slice(1), "Only the first row counts in your result. Is a `return` inside the loop?"),
    (
        slice(-1, None),
        "Only the last row counts in your result. Does a loop overwrite its total, or is a line "
        "after the loop that belongs inside it?",
    ),
    (slice(1, None), "The first row does not count in your result. Check where you start."),
    (slice(-1), "The last row does not count in your result. Check where you stop."),
)

Slip = tuple[str, str, Function]


def record_mistakes(
    known: Sequence[Mistake], recorder: Recorder, calls: list[bytes], general: bool
) -> list[KnownOutputs]:
    """What each known mistake returns and, with `general`, each slip that fits any exercise."""
    recorded = [
        KnownOutputs(
            made.name, made.sentence, made.minor, _outputs(recorder.wrapped(variant), calls)
        )
        for made in known
        for variant in made.variants()
    ]
    if general and calls and not isinstance(recorder.reference, type):
        with np.errstate(all="ignore"):
            recorded += _general(recorder, calls[:CALLS_FOR_A_SLIP])
    return recorded


def is_rare(made: Mistake, recorder: Recorder, plan: ExercisePlan) -> bool:
    """Whether it gets a first case right. Only such a mistake could be missed by another draw."""
    calls = plan.calls[:_TELLING_CALLS]
    wrong = OutputReader(_outputs(recorder.wrapped(next(made.variants())), calls))
    right = OutputReader(plan.expected)
    return any(agrees(wrong[n], right[n]) for n in range(len(calls)))


def is_general(recorded: KnownOutputs) -> bool:
    return recorded.name.startswith((SLIP, TERM))


def _general(recorder: Recorder, calls: list[bytes]) -> Iterator[KnownOutputs]:
    reference, calls = on_arrays(recorder.function, calls)
    columns = dict(zip(recorder.parameters, zip(*map(decode, calls))))
    right = _outputs(reference, calls)
    for name, sentence, slip in (
        *_misread_arguments(reference, columns),
        *_axis_slips(reference, columns),
        *_loop_slips(reference, columns),
    ):
        outputs = None if _outputs(slip, calls[:1]).errors else _outputs(slip, calls)
        if outputs and not outputs.errors and not _same(outputs, right):
            yield KnownOutputs(SLIP + name, sentence, False, outputs)
    # Settings go first: they name a term better than arrays do.
    for name in sorted(columns, key=lambda name: type(columns[name][0]) is not float):
        real = all(type(v) is float or getattr(v, "dtype", "") == "float64" for v in columns[name])
        if real and (without := _without_term(reference, list(columns).index(name), calls, right)):
            yield KnownOutputs(TERM + name, "", False, without)


def _outputs(function: Function, calls: list[bytes]) -> Outputs:
    seed_globals(0)
    writer = OutputWriter()
    for call in calls:
        try:
            writer.add(invoke(function, decode(call)))
        except Exception as error:
            writer.add_error(Raised(type(error).__name__, f"{type(error).__name__}: {error}"))
    return writer.finish()


def _same(one: Outputs, two: Outputs) -> bool:
    return one.layouts == two.layouts and np.allclose(
        np.frombuffer(one.data), np.frombuffer(two.data)
    )


def _without_term(
    reference: Function, place: int, calls: list[bytes], right: Outputs
) -> Outputs | None:
    """Extrapolates to an argument of 0, which the reference itself need not accept.

    nan stands for each value that is not linear in the argument.
    """
    full, estimates = np.frombuffer(right.data), []
    for share in (0.5, 0.25):
        less = _outputs(partial(_changed, reference, place, partial(mul, share)), calls)
        if less.layouts != right.layouts:
            return None
        estimates.append((np.frombuffer(less.data) - share * full) / (1 - share))
    linear = np.isclose(estimates[0], estimates[1], rtol=1e-9, atol=1e-12)
    if not (linear & ~np.isclose(estimates[0], full)).any():
        return None
    return Outputs(right.layouts, np.where(linear, estimates[0], np.nan).tobytes())


def _misread_arguments(reference: Function, columns: dict[str, Any]) -> Iterator[Slip]:
    for place, (name, values) in enumerate(columns.items()):
        changes: dict[str, Callable[[Any], Any]] = {}
        if all(type(value) is int for value in values):
            changes[f"{name} + 1"] = lambda value: value + 1
            if min(values) > 1:
                changes[f"{name} - 1"] = lambda value: value - 1
        # A tolerance is left alone: the reference might never reach its square.
        elif all(type(value) is float and value >= 1e-3 for value in values):
            changes = {f"{name}**2": np.square, f"sqrt({name})": np.sqrt}
            if max(values) < 1:
                changes[f"1 - {name}"] = lambda value: 1 - value
        elif isinstance(values[-1], np.ndarray) and values[-1].dtype == float:
            changes = {f"-{name}": np.negative, f"abs({name})": np.abs}
        for text, change in changes.items():
            sentence = f"You get the result that is expected with `{text}` in place of `{name}`."
            advice = f"Check each use of `{name}`."
            yield text, f"{sentence} {advice}", partial(_changed, reference, place, change)


def _axis_slips(reference: Function, columns: dict[str, Any]) -> Iterator[Slip]:
    name, values = next(iter(columns.items()), ("", [None]))
    if all(isinstance(value, np.ndarray) and value.ndim == 2 for value in values):
        yield (
            "wrong axis",
            f"You work along the wrong axis of `{name}`: you use its rows as columns. "
            "Check each `axis=`.",
            partial(_along_other_axis, reference),
        )
        yield (
            "no axis",
            f"You treat all of `{name}` as one row. Each sum, mean or maximum needs an `axis=`.",
            partial(_as_one_row, reference),
        )


def _loop_slips(reference: Function, columns: dict[str, Any]) -> Iterator[Slip]:
    """The last array is taken to have a row for each sample, as labels and targets do."""
    lengths = [[getattr(value, "shape", ())[:1] for value in each] for each in columns.values()]
    rows = next((each for each in reversed(lengths) if all(each)), None)
    if places := [place for place, each in enumerate(lengths) if each == rows]:
        for (kept, sentence), of_all in product(_ROWS, (False, True)):
            yield f"rows {kept}", sentence, partial(_some_rows, reference, places, kept, of_all)


def _changed(reference: Function, place: int, change: Function, *args: Any) -> Any:
    return reference(*args[:place], change(args[place]), *args[place + 1 :])


def _along_other_axis(reference: Function, first: Any, *rest: Any) -> Any:
    result = reference(first.T, *(arg.T if np.ndim(arg) == 2 else arg for arg in rest))
    return result.T if isinstance(result, np.ndarray) else result


def _as_one_row(reference: Function, first: Any, *rest: Any) -> Any:
    return np.reshape(reference(first.reshape(1, -1), *rest), first.shape)


def _some_rows(
    reference: Function, places: list[int], kept: slice, of_all: bool, *args: Any
) -> Any:
    """The result for the `kept` rows. With `of_all`, it is still averaged over all rows."""
    fewer = [arg[kept] if place in places else arg for place, arg in enumerate(args)]
    result = reference(*fewer)
    if np.shape(result) != np.shape(reference(*args)):
        raise ValueError("the rows are not combined")
    return result * (len(fewer[places[0]]) / len(args[places[0]]) if of_all else 1)
