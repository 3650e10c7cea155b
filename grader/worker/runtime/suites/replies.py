"""The answer's end of a confirming run."""

import inspect
import operator
import os
from collections import namedtuple
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import is_dataclass
from fractions import Fraction
from itertools import islice
from numbers import Integral, Rational
from types import ModuleType
from typing import Any

import numpy as np
from msgspec import msgpack

from grader.data.values import changes
from grader.data.values.adapters import is_tensor
from grader.data.values.arguments import decode_untrusted, encode, listed, with_each
from grader.data.values.outputs import builtin_base, outputs_of
from grader.limits import PREREQUISITE_BYTES
from grader.worker.protocol.suites import Call, Reply
from grader.worker.runtime.suites.relay import (
    HANDLE,
    Namespaces,
    is_handle,
    random_state,
    set_random_state,
)

_MOST_ITEMS = 1 << 20  # of an object that may go on for ever
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "call": lambda function, /, *args, **keywords: function(*args, **keywords),
    "has_instance": lambda kind, value: isinstance(value, kind),
    "getitem": operator.getitem,
    **{each.__name__: each for each in (getattr, setattr, iter, len, bool, repr, str)},
}


class Replier:
    def __init__(self, namespaces: Namespaces) -> None:
        self._namespaces = namespaces
        self._kept: dict[str, Any] = {}  # by handle

    def reply_to(self, call: Call, is_live: bool) -> Reply:
        """Only a test that is waiting needs the generators' new state."""
        for handle in call.released:
            self._kept.pop(handle, None)
        try:
            names = self._namespaces(call.test, call.module)
            if not call.name:
                return Reply(msgpack.encode({name: _kind(value) for name, value in names.items()}))
            target = _OPERATIONS[call.operation] if call.operation else names[call.name]
            if call.arguments is None:
                return self._packed(call, target, {}, [])
            given = decode_untrusted(call.arguments)
            args, keywords = self._with_objects(call, given) if call.has_handles else given
            watch = changes.Watch([args, keywords])
            set_random_state(call.random)
            before = (call.random or random_state()) if is_live else b""
            result = target(*args, **keywords)
            # Even an object that is also a dict or a tuple is made for its methods.
            called = args[0] if call.operation == "call" else None if call.operation else target
            result = _Whole(result) if call.keep_as and isinstance(called, type) else result
            reply = self._packed(call, result, watch.changes(), changes.generators(args, keywords))
            if is_live and (after := random_state()) != before:
                reply.random = after
            return reply
        except (Exception, SystemExit) as error:
            return Reply(error=(builtin_base(error), str(error)[:2000]))

    def _with_objects(self, call: Call, given: Any) -> Any:
        def found(value: Any) -> Any:
            if not is_handle(value):
                return value
            module, _, name = value.removeprefix(HANDLE).rpartition("\0")
            return self._namespaces(call.test, module)[name] if module else self._kept[value]

        return with_each(found, given)

    def _packed(
        self, call: Call, result: Any, changed: changes.Changes, generators: list[Any]
    ) -> Reply:
        is_iterator, kept = isinstance(result, Iterator), dict[str, Any]()

        def sent(value: Any) -> Any:
            # A copy of a model's parameter could not be trained.
            is_trained = call.operation and is_tensor(value) and _is_parameter(value)
            if not call.keep_as or (_is_plain(value) and not is_trained):
                return _as_base(value)
            handle = f"{HANDLE}{call.keep_as}.{len(kept)}"
            kept[handle] = value.result if type(value) is _Whole else value
            return handle

        result = listed(result)
        with suppress(Exception):
            own = _as_plain([result, changed]) if call.converts else [result, changed]
            own, changed = with_each(sent, own)
            value = encode([own, is_iterator, changed, generators])
            if len(value) <= PREREQUISITE_BYTES:
                self._kept |= kept
                return Reply(value, outputs_of(own, *changed.values()), has_handles=bool(kept))
        return Reply(opaque=f"a {type(result).__name__[:100]}")


class _Whole:
    def __init__(self, result: Any) -> None:
        self.result = result


def _is_parameter(tensor: Any) -> bool:
    return bool(getattr(tensor, "requires_grad", False) and tensor.is_leaf)


def _is_plain(value: Any) -> bool:
    with suppress(TypeError):
        return type(value) in (int, float, str) or bool(encode(value))
    return False


def _as_base(value: Any) -> Any:
    """A number or a text without the methods of a subclass."""
    if type(value) is not bool and not isinstance(value, np.generic):
        for base, plain in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
            if isinstance(value, base):
                return plain(value)  # type: ignore[arg-type]
    return value


def _as_plain(value: Any) -> Any:
    """The plain data that an object stands for. The answer could have returned just that."""
    if _is_plain(value):
        return value
    if isinstance(value, Mapping):
        return dict(map(_as_plain, value.items()))
    if is_dataclass(value) or hasattr(value, "_fields"):
        names = list(getattr(value, "_fields", None) or value.__dataclass_fields__)
        fields: Any = namedtuple("Fields", names, rename=True)  # type: ignore[misc]
        return fields(*(_as_plain(getattr(value, name)) for name in names))
    if hasattr(value, "__array__"):
        own = np.asarray(value)
        return np.array(_as_plain(own.tolist())) if own.dtype.hasobject else own
    if isinstance(value, Iterable):
        kind = tuple if isinstance(value, tuple) else set if isinstance(value, Set) else list
        return kind(map(_as_plain, islice(value, _MOST_ITEMS)))
    if isinstance(value, Rational) and not isinstance(value, Integral):
        return Fraction(int(value.numerator), int(value.denominator))
    for convert in (operator.index, float, complex, os.fspath):
        with suppress(TypeError):
            return convert(value)
    return bool(value)


def _kind(value: Any) -> tuple[str, Any]:
    if isinstance(value, ModuleType):
        return "module", value.__name__
    if isinstance(value, type) or not callable(value):
        return "object" if callable(value) else "value", None
    try:
        parameters = inspect.signature(value).parameters.values()
        return "function", [p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD]
    except (TypeError, ValueError):
        return "function", []
