"""Writes worked examples as code that a student can paste and run."""

import inspect
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.data.values.arguments import Step
from grader.data.values.compare import TOLERANCE
from grader.data.values.literal import NoLiteral, literal
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.cases.signature import example_arguments, signature_of
from grader.exercises.course.exercise import Exercise, Function
from grader.exercises.course.loaded_assignment import LoadedAssignment

_WIDTH = 92  # a docstring indents it by 8


def worked_examples(loaded: LoadedAssignment, exercise: Exercise) -> str:
    """Each is a call, with its result in a comment. Empty for an exercise that has none."""
    texts = []
    for example in exercise.examples:
        with loaded.authors_code(example.origin):
            reference = loaded.reference(exercise.name, exercise.origin)
            parameters, defaults, calling = signature_of(loaded, exercise, reference)
            drawn = draw_cases(exercise.inputs, "ordinary", 1, 0)[0].args
            args = example_arguments(example, parameters, defaults, drawn)
        verb = "gives about" if example.tolerance > TOLERANCE else "gives"
        if steps := [arg for arg in args if isinstance(arg, Step)]:
            first = _call(f"obj = {exercise.name}", reference, args[: -len(steps)])
            texts.append("\n".join([first, *_uses(reference, steps, verb, example.gives)]))
            continue
        call = _call(exercise.name, reference, args)
        if calling.forward or calling.keywords:
            call = calling.as_code(exercise.name, list(map(_code, args)))
        verb += ", before its cache," * calling.returns_cache
        texts.append(f"{call}\n{_result(verb, example.gives)}")
    return "\n\n".join(texts)


def _uses(cls: Function, steps: Sequence[Step], verb: str, results: Any) -> Iterator[str]:
    for step, result in zip(steps, results):
        name = f"obj.{step.name}"
        called = step.args or callable(getattr(cls, step.name, None))
        yield bracketed(f"{name}(", list(map(_code, step.args)), ")") if called else name
        if result is not None:
            yield _result(verb, result)


def _call(name: str, function: Function, args: Sequence[Any]) -> str:
    """One expression, so that it runs however its later lines are indented."""
    parameters = list(inspect.signature(function).parameters.values())[: len(args)]
    items = list(map(_code, args))
    if all(parameter.kind is parameter.POSITIONAL_OR_KEYWORD for parameter in parameters):
        items = [f"{parameter.name}={item}" for parameter, item in zip(parameters, items)]
    return bracketed(f"{name}(", items, ")")


def bracketed(opening: str, items: Sequence[str], closing: str, width: int = _WIDTH) -> str:
    """On one line if they fit, and else each on a line of its own."""
    line = f"{opening}{', '.join(items)}{closing}"
    if len(line) <= width and "\n" not in line:
        return line
    rows = textwrap.indent("".join(f"{item},\n" for item in items), "    ")
    return f"{opening}\n{rows}{closing}"


def _code(value: Any) -> str:
    """As `literal` writes it, but with each entry of a long dict on a line of its own."""
    if isinstance(value, dict):
        entries = [f"{literal(key)}: {_code(item)}" for key, item in value.items()]
        return bracketed("{", entries, "}", _WIDTH - 16)  # room for an indent and a name
    try:
        return literal(value)
    except NoLiteral:
        return repr(value)


def _result(verb: str, value: Any) -> str:
    # Wrapped at `\t`, so that a row of numbers stays on one line where it fits.
    parts = f"# {verb} {_shown(value)}".split("\t")
    lines = [parts[0]]
    for part in parts[1:]:
        if len(lines[-1]) + len(part) < _WIDTH:
            lines[-1] += f" {part}"
        else:
            lines.append(f"#     {part}")
    return "\n".join(textwrap.fill(line, _WIDTH, subsequent_indent="#     ") for line in lines)


def _shown(value: Any) -> str:
    if isinstance(value, np.ndarray | np.generic):
        return _shown(value.tolist())
    if isinstance(value, list):
        return f"[{', '.join(map(_shown, value))}]"
    if isinstance(value, tuple):
        return "(" + ",\t".join(map(_shown, value)) + ")"
    if isinstance(value, dict):
        return "{" + ",\t".join(f"{key!r}: {_shown(item)}" for key, item in value.items()) + "}"
    return f"{value:.10g}" if isinstance(value, float) else repr(value)
