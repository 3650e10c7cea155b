"""Adds steps to the inputs of a PyTorch class: parameters to load, and a backward pass."""

import sys
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from grader.data.libraries import torch_objects
from grader.data.libraries.parameters import Parameters, sample_of, trainable
from grader.data.libraries.torch_objects import (
    APPLY,
    BACKWARD,
    FORWARD,
    LOAD,
    real_tensors,
    role_of,
)
from grader.data.values.arguments import Step, decode, encode, invoke, typed_as, with_each
from grader.data.values.outputs import outputs_of
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn, derive_seed, draw_cases, drawn_from
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.results import Comparison
from grader.exercises.course.draw import Draw
from grader.exercises.course.exercise import Exercise, Inputs

# Other cases hold zeros and ties, where right answers have different gradients.
_SMOOTH = ("ordinary", "large", "long", "axes")


def with_steps(exercise: Exercise, reference: Any) -> Exercise:
    """The exercise with `WithSteps` as its inputs, if its reference is a class of PyTorch."""
    if not (role := role_of(reference)):
        return exercise
    if role is torch_objects.Optimizer and exercise.gradients:
        raise TypeError(f"{exercise.name} is an optimizer, which has no gradient to check")
    if role is torch_objects.Function and exercise.gradients:
        _vet_backward(exercise.inputs, reference)
    differentiates = bool(exercise.gradients) or role is torch_objects.Function
    return replace(
        exercise, inputs=WithSteps(exercise.inputs, reference, differentiates), gradients=[]
    )


class WithSteps:
    """An inputs function that follows the author's."""

    def __init__(self, inputs: Inputs, reference: Any, differentiates: bool) -> None:
        self._inputs, self._reference, self.differentiates = inputs, reference, differentiates
        self._role = role_of(reference)

    def __call__(self, d: Draw) -> tuple[Any, ...]:
        return tuple(self._completed(drawn_from(self._inputs, d).args, d.mode in _SMOOTH))

    def refitted(self, drawn: Drawn) -> Drawn:
        """Draws the added steps again, since other arguments may give other parameters."""
        args = [arg for arg in drawn.args if not hasattr(arg, "is_added")]
        return Drawn(self._completed(args, True), drawn.sizes)

    def _completed(self, args: list[Any], smooth: bool) -> list[Any]:
        given = [arg for arg in args if type(arg) is not Step]
        steps = [arg for arg in args if type(arg) is Step]
        if not steps or (self._role is torch_objects.Function and given):
            example = {torch_objects.ModuleDriver: FORWARD, torch_objects.Function: APPLY}
            name = example.get(self._role, "step")  # type: ignore[arg-type]
            raise TypeError(f'pass the tensors in a step, as in step("{name}", x)')
        stream = np.random.default_rng(derive_seed(encode(args)))
        if self._role is torch_objects.Optimizer:
            return [with_each(_as_parameter, given[0]), *given[1:], *steps]
        backward = smooth and self.differentiates and all(s.name != BACKWARD for s in steps)
        if self._role is torch_objects.ModuleDriver:
            steps = self._loading(given, steps, stream, backward)
        if backward:
            steps.append(_added(BACKWARD, *self._upstream(given, steps, stream)))
        return [*given, *steps]

    def _loading(
        self, given: list[Any], steps: list[Step], stream: Any, always: bool
    ) -> list[Step]:
        if any(step.name == LOAD for step in steps):
            return [Step(LOAD, self._sampled(*s.args)) if s.name == LOAD else s for s in steps]
        dtype = next((each.dtype for each in real_tensors([s.args for s in steps])), None)
        drawn = {}
        for name, start in trainable(self._built(given)).items():
            # Noise, since starting values such as 1 and 0 would hide mistakes.
            spread = np.prod(start.shape[1:]) ** -0.5 if start.ndim > 1 else 0.5
            start = start.detach().to(dtype or start.dtype)
            drawn[name] = start + typed_as(stream.normal(0, spread, start.shape), start)
        return [_added(LOAD, self._sampled(drawn)), *steps] if drawn or always else steps

    def _upstream(self, given: list[Any], steps: list[Step], stream: Any) -> list[Any]:
        places = [n for n, step in enumerate(steps) if step.name in (FORWARD, APPLY)]
        if not places:
            raise ValueError('a gradient needs a step("forward", x), or a step("apply", x)')
        result = invoke(self._reference, decode(encode([*given, *steps])))[places[-1]]
        as_tensor = sys.modules["torch"].from_numpy
        outputs = real_tensors(
            with_each(lambda a: as_tensor(a) if type(a) is np.ndarray else a, result)
        )
        return [typed_as(stream.normal(size=each.shape), each) for each in outputs]

    def _built(self, given: list[Any]) -> Any:
        sys.modules["torch"].default_generator.manual_seed(0)
        return self._reference(*decode(encode(given)))

    def _sampled(self, tensors: dict[str, Any]) -> Parameters:
        parameters = Parameters(tensors)
        parameters.sample = self._samples.get(tuple(tensors))
        return parameters

    @cached_property
    def _samples(self) -> dict[tuple[str, ...], list[Any]]:
        """For each set of names, the draw that gives the most different lengths."""
        samples = []
        for drawn in reversed(draw_cases(self._inputs, "ordinary", 30, 0)):
            given = [arg for arg in drawn.args if type(arg) is not Step]
            steps = (arg for arg in drawn.args if type(arg) is Step and arg.name == FORWARD)
            inputs = next((list(step.args) for step in steps), [])
            samples.append(sample_of(self._built(given), given, inputs))
        samples.sort(key=lambda each: len({n for shape, _ in each.shapes.values() for n in shape}))
        return {tuple(sample.shapes): list(sample) for sample in samples}


def gradient_checks(exercise: Exercise, recorder: Recorder) -> list[Comparison]:
    """Judges the backward step alone, on some of the first calls that the recorder made."""
    if not (isinstance(exercise.inputs, WithSteps) and exercise.inputs.differentiates):
        return []
    cases = []
    for place in range(3, 16, 4):
        steps = [arg for arg in decode(recorder.recorded[place].call) if type(arg) is Step]
        pairs = zip(steps, recorder.recorded[place].result)
        expected = tuple(part if step.name == BACKWARD else None for step, part in pairs)
        cases.append(Case([place], True, expected=outputs_of(expected)))
    title = "The gradients from your backward pass are right."
    return [Comparison("gradient", title, "gradient", cases, exercise.tolerance, 1.0)]


def _vet_backward(inputs: Inputs, function: Any) -> None:
    """Checks the reference's backward pass. A straight-through estimator would fail this."""
    steps = draw_cases(inputs, "ordinary", 1, 0)[0].args
    args = next((s.args for s in steps if type(s) is Step and s.name == APPLY), ())
    point = [arg.double().requires_grad_() if real_tensors(arg) else arg for arg in args]
    gradcheck = sys.modules["torch"].autograd.gradcheck
    if args and not gradcheck(function.apply, point, raise_exception=False):
        raise ValueError("the reference's backward pass is not what central differences give")


def _added(name: str, *args: Any) -> Step:
    step = Step(name, *args)
    vars(step)["is_added"] = True
    return step


def _as_parameter(value: Any) -> Any:
    return sys.modules["torch"].nn.Parameter(value) if real_tensors(value) else value
