"""Follow-through: stand-ins that pass calls of the student's prerequisites to the reference."""

import ast
import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from grader.data.libraries import torch_relay
from grader.data.source.statements import Statement
from grader.data.values import changes
from grader.data.values.arguments import by_position, decode, decode_untrusted, encode
from grader.worker.protocol.messages import Answer, Ask

_REMEMBERED_BYTES = 16 << 20


class StandIn:
    """Asks the grader once for each distinct call, as loops often repeat one."""

    def __init__(self, name: str, ask: Callable[[Ask], Answer]) -> None:
        self._name, self._ask = name, ask
        self._remembered: dict[bytes, Answer] = {}
        self._room = _REMEMBERED_BYTES

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        call = [[*args], keywords]
        value, advanced, changed = self._answered(call)
        changes.apply(changed, call)
        for ours, theirs in zip(changes.generators(args, keywords) if advanced else (), advanced):
            ours.bit_generator.state = theirs.bit_generator.state
        if inputs := torch_relay.tracked(call):
            then = encode(call)  # the caller may go on to change its tensors
            torch_relay.attach(value, inputs, lambda given: self._answered([*decode(then), given]))
        return value

    def _answered(self, call: list[Any]) -> Any:
        arguments = encode(call)
        if not (answer := self._remembered.get(arguments)):
            answer = self._ask(Ask(self._name, arguments))
            self._room -= len(arguments) + len(answer.value)
            if self._room > 0:
                self._remembered[arguments] = answer
        if answer.error is not None:
            raise ValueError(f"{self._name} cannot be called with these arguments ({answer.error})")
        return decode(answer.value)


def answer(reference: Callable[..., Any], ask: Ask) -> Answer:
    """In the worker that holds the reference. Only an error's class goes back."""
    try:
        args, keywords, *upstream = decode_untrusted(ask.arguments)
        if upstream:
            result = reference(*args, **keywords)
            return Answer(encode(torch_relay.gradients_of(result, [args, keywords], *upstream)))
        watch = changes.Watch([args, keywords])
        result = reference(*args, **keywords)
        return Answer(encode([result, changes.generators(args, keywords), watch.changes()]))
    except Exception as error:
        return Answer(error=type(error).__name__)


def in_own_form(function: Callable[..., Any], own: Callable[..., Any]) -> Callable[..., Any]:
    """Gives booleans where the student's `own` function does, as its callers may index by them."""
    samples: list[Any] = []

    def call(*args: Any, **keywords: Any) -> Any:
        result = function(*args, **keywords)
        if not (isinstance(result, np.ndarray) and np.all((result == 0) | (result == 1))):
            return result
        if not samples:
            samples.append(own(*args, **keywords))
        dtype = samples[0].dtype if isinstance(samples[0], np.ndarray) else result.dtype
        return result.astype(dtype) if dtype.kind in "biu" else result

    return call


def with_student_keywords(
    function: Callable[..., Any], definition: Statement | None
) -> Callable[..., Any]:
    """Lets `function` be called with the parameter names of the student's own `definition`."""
    node = definition.node if definition else None
    if isinstance(node, ast.Assign):
        signature = node.value.args if isinstance(node.value, ast.Lambda) else None
    else:
        signature = node.args if isinstance(node, ast.FunctionDef) else None
    if signature is None:
        return function
    names = [argument.arg for argument in (*signature.posonlyargs, *signature.args)]
    defaults = {}
    for name, default in zip(reversed(names), reversed(signature.defaults)):
        with contextlib.suppress(ValueError, TypeError):
            defaults[name] = ast.literal_eval(default)

    def call(*args: Any, **keywords: Any) -> Any:
        placed, left = by_position(names, defaults, args, keywords)
        return function(*placed, **left)

    return call
