"""Catches authors' slips that would otherwise go unseen, or be blamed on the wrong line."""

import inspect
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from msgspec.structs import replace

from grader.data.libraries.forbidden import resolve
from grader.data.values.arguments import Step, decode, encode, invoke, mutable_part
from grader.data.values.calling import Calling
from grader.data.values.compare import FLOOR, agrees, exact_parts, largest, leaves
from grader.data.values.outputs import Other, OutputReader, as_result, outputs_of
from grader.data.values.show import kind_of
from grader.errors import AuthorError
from grader.exercises.cases.plan import ExercisePlan
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import draw_cases
from grader.exercises.checks.conduct import name_of
from grader.exercises.course.exercise import Exercise, Function, origin_of
from grader.exercises.course.mistakes import Mistake
from grader.text import one_line


def vet_declaration(exercise: Exercise, secrets: Collection[str]) -> None:
    """`secrets` are the exercises that have one answer."""
    name, checks = exercise.name, [check.name for check in exercise.checks]
    for forbidden in exercise.forbid:
        resolve(forbidden)
    if twice := next((check for check in checks if checks.count(check) > 1), None):
        raise ValueError(f"{name} has two checks named {twice}; rename one")
    if not exercise.form.checks_only and any(c.points is not None for c in exercise.checks):
        raise ValueError(f"checks have points only in an exercise without inputs, unlike {name}")
    if secret := next((other for other in exercise.uses if other in secrets), None):
        raise ValueError(
            f"{name} uses {secret}, which takes no arguments, so answering a call would give its "
            "answer away. Take it out of uses="
        )
    is_compared = exercise.form.is_drawn and name not in secrets
    if not is_compared and (exercise.examples or exercise.gradients or exercise.must_vectorise):
        raise ValueError(f"{name} has no drawn inputs, so only checks apply to it")


def vet(exercise: Exercise, recorder: Recorder, mistakes: Sequence[Mistake]) -> None:
    first, again = (draw_cases(exercise.inputs, "ordinary", 1, 0)[0].args for _ in range(2))
    if encode(first) != encode(again):
        raise ValueError("the inputs differ for the same seed; take all randomness from `d`")
    if problem := _misfit(recorder.reference, first, recorder.calling):
        raise TypeError(
            f"the inputs must be a tuple of the arguments of {exercise.name}: {problem}"
        )
    for made in mistakes:
        if problem := _misfit(made.function, first, recorder.calling):
            origin = origin_of(made.function)
            raise AuthorError(
                f"{origin}: {made.name} must take what {exercise.name} does: {problem}"
            )
    given = decode(encode(first))
    result = invoke(recorder.function, given)
    for place, pair in enumerate(zip(given, first)):
        name = name_of(pair[0], place, recorder.parameters)
        now, before = (as_result(mutable_part(each)) for each in pair)
        if name not in free_arguments(exercise, recorder) and not agrees(now, before, strict=True):
            raise AuthorError(
                f"{origin_of(recorder.reference)}: {exercise.name} changes its arguments. If it "
                f'should, give it changes=["{name}"] or may_change=["{name}"].'
            )
    repeated = outputs_of(invoke(recorder.function, decode(encode(first)))) == outputs_of(result)
    if exercise.is_unique and not repeated:
        raise ValueError(f"{exercise.name} gives other results each time; pass it d.rng()")


def unvaried(exercise: Exercise, recorder: Recorder) -> str:
    """What to tell the author, if an answer could ignore an optional parameter."""
    reference, given = recorder.reference, set()
    own = vars(reference) if isinstance(reference, type) else {}
    listed = {"": inspect.signature(reference).parameters}
    for call in map(decode, [*(each.call for each in recorder.recorded), *recorder.live_calls]):
        if not isinstance(call, list):
            given |= {(owner, name) for owner in ("", *own) for name in call.keywords}
            continue
        plain = [arg for arg in call if not isinstance(arg, Step)]
        passed = [("", *pair) for pair in zip(recorder.parameters, plain)]
        for step in (s for s in call[len(plain) :] if inspect.isfunction(own.get(s.name))):
            if step.name not in listed:
                listed[step.name] = inspect.signature(own[step.name]).parameters
            passed += [(step.name, *pair) for pair in zip([*listed[step.name]][1:], step.args)]
        for owner, name, value in passed:
            default = getattr(listed[owner].get(name), "default", None)
            if (owner, name) not in given and repr(value) != repr(default):
                given.add((owner, name))
    names = [
        name
        for owner, parameters in listed.items()
        for name, each in parameters.items()
        if each.default is not each.empty and (owner, name) not in given
    ]
    if not (names := [name for name in names if name not in exercise.fixed]):
        return ""
    return (
        f"no case of {exercise.name} varies {', '.join(names)}, so an answer could ignore that. "
        f"Draw other values in the inputs. If it does not matter, give it fixed={names}."
    )


def free_arguments(exercise: Exercise, recorder: Recorder) -> tuple[str, ...]:
    """The arguments that an answer may write to, and those that go into its own cache."""
    cached = recorder.parameters[recorder.calling.own :] if exercise.cache_from else []
    return *exercise.changes, *exercise.may_change, *cached


def vet_kind(exercise: Exercise, results: Sequence[Any]) -> None:
    parts = [part for result in results for _, part in exact_parts(result)]
    odd = next((part.description for part in parts if isinstance(part, Other)), None)
    if not (any(part is not None for part in parts) or any(any(leaves(each)) for each in results)):
        odd = kind_of(results[0])
    if odd:
        verbs = ("return", "returns") if exercise.form.is_function else ("be", "is")
        raise TypeError(
            f"{exercise.name} must {verbs[0]} real numbers or strings, but {verbs[1]} {odd}"
        )


def vet_results(exercise: Exercise, plan: ExercisePlan, nan: bool) -> None:
    """Refuses results that no answer could match, or that wrong answers would. `nan` allows nan."""
    if not exercise.is_unique:
        return
    name, results = exercise.name, OutputReader(plan.expected)
    if not nan and (with_nan := results.owners[np.isnan(results.data)]).size:
        inputs = one_line(repr(decode(plan.calls[with_nan[0]])))[:200]
        raise ValueError(f"{name} returns nan for {inputs}; narrow its inputs, or use d.assume")
    usual = results.data[: results.offsets[plan.ordinary]]
    top = largest(usual)
    if 0 < top < 100 * FLOOR * exercise.tolerance:
        raise ValueError(f"{name} returns at most {top:.1g}, too near 0 to check; scale its inputs")
    if top * exercise.tolerance >= 1 and top < 2**50 and np.all(usual == np.round(usual)):
        raise ValueError(f"{name} returns whole numbers up to {top:.1g}; give it tolerance=1e-15")


def _misfit(function: Function, args: list[Any], calling: Calling) -> str | None:
    plain = [arg for arg in args if not isinstance(arg, Step)]
    bind = inspect.signature(function).bind
    try:
        replace(calling, returns_cache=False).wrap(bind, lambda _: lambda *_: (0, 0))(*plain)
    except TypeError as error:
        return str(error)
    return None
