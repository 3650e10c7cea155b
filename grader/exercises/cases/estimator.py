"""Picks the function whose central differences a gradient check expects."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Any

from grader.data.values.calling import Calling
from grader.exercises.cases import gradients
from grader.exercises.cases.recorder import Recorder
from grader.exercises.course.exercise import Exercise, Function, Gradient
from grader.exercises.course.loaded_assignment import LoadedAssignment

# From a case's arguments and the reference's result to that result with a numeric gradient.
Estimator = Callable[[list[Any], Any], Any]


def estimator(
    loaded: LoadedAssignment, exercise: Exercise, recorder: Recorder, gradient: Gradient
) -> Estimator:
    if isinstance(recorder.reference, type):
        return partial(gradients.numeric_steps, gradient, recorder.function)
    of = gradient.of or exercise.cache_from or exercise.name
    forward = loaded.reference(of, gradient.origin) if isinstance(of, str) else of
    estimate: Estimator = partial(gradients.numeric_result, gradient, forward, recorder.parameters)
    if of == exercise.cache_from:
        estimate = partial(_of_backward_pass, gradient, forward, recorder)
    if exercise.changes:
        return lambda args, result: (estimate(args, result[0]), *result[1:])
    return estimate


def _of_backward_pass(
    gradient: Gradient, forward: Function, recorder: Recorder, args: list[Any], result: Any
) -> Any:
    """Its first arguments weigh the outputs, and it returns slopes for the first inputs."""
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
    return gradients.numeric_result(gradient, loss, names, args[own:], result)


def _weighed(output: Any, weights: Any) -> Any:
    product = output * weights
    return product.sum() if hasattr(product, "sum") else product
