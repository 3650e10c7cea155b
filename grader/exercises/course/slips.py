"""Puts an error that an author's files caused into plain words."""

import difflib
import inspect
import re
import traceback
from pathlib import Path

from grader.exercises.course.assignment import Assignment
from grader.exercises.course.draw import Draw
from grader.exercises.course.exercise import Exercise
from grader.exercises.course.layout import ENGINE, Folders

_API = {"Assignment": "assignment", "Exercise": "ex", "Draw": "d"}  # as the manual calls them
_METHODS = {
    f"{cls.__name__}.{name}": method
    for cls in (Assignment, Exercise, Draw)
    for name, method in inspect.getmembers(cls, inspect.isfunction)
    if not name.startswith("_") or name == "__init__"
}


def describe_slip(error: Exception, folders: Folders, origin: str | None) -> str:
    """`origin` is the declaration that was being worked on."""
    frames = [(Path(f.f_code.co_filename), n, f) for f, n in traceback.walk_tb(error.__traceback__)]
    own = [each for each in frames if each[0].parent in (folders.public, folders.private)]
    place = f"{own[-1][0]}, line {own[-1][1]}" if own else origin or folders.public
    if isinstance(error, AssertionError) and not (own and own[-1][0].stem == "reference"):
        return f"{place}: the reference fails this. {error}"
    cause = _advice(error) or f"{type(error).__name__}: {error}"
    if type(error) in (TypeError, ValueError) and frames[-1][0].is_relative_to(ENGINE):
        cause = _advice(error) or str(error)
    cause = re.sub(r"\b_assignment\d+\.", "", cause)
    called = [each for each in own if each[0].stem == "reference"]
    if not (origin and called) or called[0][2].f_code.co_name == "<module>":
        return f"{place}: {cause}"
    # The fault may be in the inputs as well as in the reference, so both places are named.
    arrays = called[-1][2].f_locals.items()
    shapes = [f"{name} has shape {tuple(v.shape)}" for name, v in arrays if getattr(v, "ndim", 0)]
    there = f" There, {', '.join(shapes[:6])}." * bool(shapes)
    cause = cause.strip().rstrip(".")
    return f"{origin}: the reference fails on these inputs, at {place}: {cause}.{there}"


def did_you_mean(name: str, names: list[str]) -> str:
    near = difflib.get_close_matches(name, names, 1, 0.75)
    return f" Did you mean {near[0]}?" if near else ""


def _advice(error: Exception) -> str | None:
    """What to do about a wrong use of `Assignment`, `Exercise` or `Draw`."""
    if isinstance(error, AttributeError) and (kind := type(error.obj).__name__) in _API:
        prefix = f"{kind}."
        names = [n.removeprefix(prefix) for n in _METHODS if n.startswith(prefix) and "__" not in n]
        advice = did_you_mean(error.name or "", names) or f" It has {', '.join(names)}."
        return f"There is no {_API[kind]}.{error.name}.{advice}"
    if isinstance(error, ModuleNotFoundError) and error.name in ("reference", "checks"):
        return f"In hidden.py and mistakes.py, write `from . import {error.name}`."
    call = re.match(r"(\w+)\.(\w+)\(\) (.*)", str(error))
    if not (call and isinstance(error, TypeError) and f"{call[1]}.{call[2]}" in _METHODS):
        return None
    listed = list(inspect.signature(_METHODS[f"{call[1]}.{call[2]}"]).parameters.values())[1:]
    plain = inspect.Signature([each.replace(annotation=each.empty) for each in listed])
    name = call[1] if call[2] == "__init__" else f"{_API[call[1]]}.{call[2]}"
    return f"This call does not fit {name}{plain}: it {call[3].replace('missing', 'lacks')}."
