"""Expected gradients by central differences, and cases fit for an exact comparison."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial, wraps
from typing import Any

import numpy as np

from grader.data.values.adapters import is_real_array, is_tensor
from grader.data.values.arguments import Step, as_numpy, decode, encode, invoke, typed_as, with_each
from grader.data.values.calling import Calling
from grader.data.values.compare import agrees, largest, leaves
from grader.data.values.outputs import as_result
from grader.exercises.cases.recorder import Recorder
from grader.exercises.course.exercise import Exercise, Function, Gradient
from grader.exercises.course.loaded_assignment import LoadedAssignment

NUMERIC_TOLERANCE = 1e-6
EXACT_TOLERANCE = 1e-12
_STEP = 1e-5
# From a case's arguments and the reference's result to that result with a numeric gradient.
Estimator = Callable[[list[Any], Any], Any]


@contextmanager
def _in_float64() -> Iterator[None]:
    """Differences need all those digits, also in the arrays that the reference makes itself."""
    torch, jax = sys.modules.get("torch"), sys.modules.get("jax")
    usual = torch and torch.get_default_dtype()
    try:
        with jax.enable_x64(True) if jax else nullcontext():
            if torch:
                torch.set_default_dtype(torch.float64)
            yield
    finally:
        if torch:
            torch.set_default_dtype(usual)


def widened(value: Any) -> Any:
    """An array of float32 as one of float64, in the same library."""
    if getattr(as_numpy(value), "dtype", None) != np.float32:
        return value
    return value.double() if hasattr(value, "double") else value.astype(np.float64)


@_in_float64()
def numeric_result(
    gradient: Gradient, forward: Function, parameters: Sequence[str], args: list[Any], result: Any
) -> Any:
    """`result` with its gradient replaced by central differences of `forward`."""
    given = dict(zip(parameters, args))
    names = list(inspect.signature(forward).parameters)
    at = gradient.at(*args) if gradient.at else [given[name] for name in names if name in given]
    point = with_each(widened, decode(encode(list(at))))
    if gradient.upstream and gradient.upstream not in given:
        raise ValueError(f"upstream={gradient.upstream!r} is not one of {', '.join(parameters)}")
    weights = as_numpy(given[gradient.upstream]) if gradient.upstream else 1.0

    def loss() -> float:
        value = as_numpy(invoke(forward, point))
        return float(np.sum(weights * (value if gradient.of else value[0])))

    def slope(name: str) -> Any:
        if name not in names[: len(point)]:
            raise ValueError(f"no value for {name}; name it as `of` does, or pass at=")
        return _differences(loss, point, names.index(name))

    wrt = gradient.wrt or names[0]
    numeric = slope(wrt) if isinstance(wrt, str) else tuple(slope(name) for name in wrt)
    part = 1 if gradient.of is None and gradient.part is None else gradient.part
    return as_result(_placed(numeric, part, result))


@_in_float64()
def numeric_steps(gradient: Gradient, layer: Function, args: list[Any], result: Any) -> Any:
    """`numeric_result` for a class, whose `upstream` step gives the slope of its `of` step."""
    point = with_each(widened, decode(encode(args)))
    steps = [arg for arg in point if isinstance(arg, Step)]
    names = [step.name for step in steps]
    if gradient.of not in names or gradient.upstream not in names:
        raise ValueError('name two of the steps, as in gradient(of="forward", upstream="backward")')
    forward, backward = names.index(str(gradient.of)), names.index(str(gradient.upstream))
    given: Any = list(steps[forward].args)
    steps[forward].args = given

    def loss() -> float:
        return float(np.sum(as_numpy(steps[backward].args[0]) * invoke(layer, point)[forward]))

    numeric = _differences(loss, given, 0)
    return as_result(_placed(_placed(numeric, gradient.part, result[backward]), backward, result))


def _placed(value: Any, place: int | None, whole: Any) -> Any:
    return value if place is None else (*whole[:place], value, *whole[place + 1 :])


def well_conditioned(
    call: Callable[[list[Any]], Any], args: list[Any], result: Any, tolerance: float, floor: float
) -> bool:
    """Would any right way of computing this agree far within the tolerance?"""
    stream = np.random.default_rng(0)
    return all(
        agrees(call(_jiggled(args, stream)), result, tolerance / 50, floor) for _ in range(2)
    )


def jumps(call: Callable[[list[Any]], Any], args: list[Any]) -> bool:
    """Whether the result jumps here, so that its change does not shrink with the step."""

    def moved_by(step: float, seed: int) -> Any:
        stream = np.random.default_rng(seed)

        def moved(value: Any) -> Any:
            array = as_numpy(value)
            if not is_real_array(array):
                return value
            size = step * np.sqrt(np.finfo(array.dtype).eps)
            shift = size * stream.uniform(0.5, 1, array.shape) * stream.choice([-1, 1], array.shape)
            return typed_as(np.asarray(array + shift, array.dtype), value)

        return call(with_each(moved, args))

    def change(step: float, seed: int) -> float:
        sides = zip(leaves(moved_by(step, seed)), leaves(moved_by(-step, seed)))
        return max((largest(one - two) for (_, one), (_, two) in sides), default=0)

    try:
        with np.errstate(all="ignore"):
            small = ((change(0.01, seed), seed) for seed in range(2))
            return any(size > 1e-6 and size > change(1, seed) / 2 for size, seed in small)
    except Exception:  # the inputs must be exact, as those that sum to 1 may
        return False


def _differences(loss: Callable[[], float], holder: Any, key: Any) -> Any:
    value = holder[key]
    if isinstance(value, dict):
        return {name: _differences(loss, value, name) for name in value}
    slopes = np.zeros(np.shape(value))
    for index in np.ndindex(slopes.shape):
        for sign in (1, -1):
            moved = np.array(as_numpy(value), dtype=float)
            moved[index] += sign * _STEP
            holder[key] = typed_as(moved, value) if moved.ndim or is_tensor(value) else float(moved)
            slopes[index] += sign * loss() / (2 * _STEP)
    holder[key] = value
    return slopes


def _jiggled(value: Any, stream: np.random.Generator) -> Any:
    """Moves each fraction by a few units in its last place."""
    if is_real_array(value):
        moved = value * (1 + stream.choice([-5e-16, 5e-16], value.shape))
        return np.where(value == np.round(value), value, moved)
    if isinstance(value, list):
        return [_jiggled(item, stream) for item in value]
    if isinstance(value, dict):
        return {key: _jiggled(item, stream) for key, item in value.items()}
    if isinstance(value, Step):
        return Step(value.name, *_jiggled(list(value.args), stream))
    return value


def estimator(
    loaded: LoadedAssignment, exercise: Exercise, recorder: Recorder, gradient: Gradient
) -> Estimator:
    if isinstance(recorder.reference, type):
        return partial(numeric_steps, gradient, recorder.function)
    of = gradient.of or exercise.cache_from or exercise.name
    forward = loaded.reference(of, gradient.origin) if isinstance(of, str) else of
    estimate: Estimator = partial(numeric_result, gradient, forward, recorder.parameters)
    if of == exercise.cache_from:
        estimate = partial(_of_backward_pass, gradient, forward, recorder)
    if exercise.changes:
        return lambda args, result: (estimate(args, result[0]), *result[1:])
    return estimate


def _of_backward_pass(
    gradient: Gradient, forward: Function, recorder: Recorder, args: list[Any], result: Any
) -> Any:
    """A backward pass takes the outputs' weights first, and returns the inputs' slopes."""
    own = recorder.calling.own
    names, outputs_of = recorder.parameters[own:], Calling(returns_cache=True).wrap(forward, str)
    weights = (
        [args[recorder.parameters.index(gradient.upstream)]] if gradient.upstream else args[:own]
    )

    @wraps(forward)
    def loss(*point: Any) -> Any:
        outputs = outputs_of(*point)
        parts = outputs if type(outputs) is tuple else (outputs,)
        return sum(map(_weighed, parts, [*weights, *[1.0] * (not weights)]))

    several = type(result) is tuple and gradient.part is None
    wrt = gradient.wrt or (names[: len(result)] if several else names[0])
    gradient = replace(gradient, of=loss, wrt=wrt, upstream=None)
    return numeric_result(gradient, loss, names, args[own:], result)


def _weighed(output: Any, weights: Any) -> Any:
    product = output * weights
    return product.sum() if hasattr(product, "sum") else product
