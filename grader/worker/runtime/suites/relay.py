"""Both ends of a confirming run, in which a test's calls reach the answer as plain data."""

import builtins
import inspect
import operator
import os
import random
import sys
from array import array
from collections import namedtuple
from collections.abc import Callable, Collection, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import is_dataclass
from fractions import Fraction
from importlib import import_module
from numbers import Integral, Rational
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
from msgspec import msgpack

from grader.data.values import changes
from grader.data.values.arguments import decode_untrusted, encode, listed, with_each
from grader.data.values.outputs import builtin_base, outputs_of
from grader.limits import PREREQUISITE_BYTES
from grader.worker.protocol.suites import Call, Reply

Namespaces = Callable[[str, str], Mapping[str, Any]]  # by test and module


class NotPlain(Exception):
    """The test needs more of the answer than plain data can carry."""


def random_state() -> bytes:
    """Of the global generators, which a test and an answer share."""
    torch = sys.modules.get("torch")
    _, words, gauss = random.getstate()
    numpy: Any = np.random.get_state()
    return msgpack.encode(
        [
            [array("I", words).tobytes(), gauss],
            [numpy[1].tobytes(), *numpy[2:]],
            torch.get_rng_state().numpy().tobytes() if torch else b"",
        ]
    )


def set_random_state(state: bytes) -> None:
    if state:
        (words, gauss), (keys, *rest), of_torch = msgpack.decode(state)
        random.setstate((3, tuple(array("I", words)), gauss))
        numpy: Any = ("MT19937", np.frombuffer(keys, np.uint32), *rest)
        np.random.set_state(numpy)
        if of_torch and (torch := sys.modules.get("torch")):
            torch.set_rng_state(torch.frombuffer(bytearray(of_torch), dtype=torch.uint8))


class Relay:
    """The tests' end. `spoiled` says why the present test cannot be confirmed."""

    def __init__(self, ask: Callable[[Call], Reply]) -> None:
        self._ask = ask
        self._kinds: dict[str, dict[str, Any]] = {}
        self.begin("")

    def begin(self, test: str) -> None:
        self.test, self.spoiled, self._random = test, "", b""

    def names(self, module: str) -> list[str]:
        """Those of the reference, so that an answer cannot put its own in place of a test's."""
        self._kinds[module] = msgpack.decode(self._ask(Call(self.test, module)).value or b"\x80")
        return list(self._kinds[module])

    def get(self, module: str, name: str) -> Any:
        """Raises `KeyError` for a name that the answer does not have."""
        if module not in self._kinds:
            self.names(module)
        kind, detail = self._kinds[module][name]
        if kind == "module":
            return import_module(detail)
        if kind == "value":
            reply = self._ask(Call(self.test, module, name))
            if not (reply.error or reply.opaque):
                return value_of(reply.value)
        return _Remote(self, module, name, detail if kind == "function" else None)

    def call(self, module: str, name: str, args: list[Any], keywords: dict[str, Any]) -> Any:
        try:
            arguments = encode([args, keywords])
        except Exception:
            self.spoil(f"it passes {name} an object")
        if len(arguments) > PREREQUISITE_BYTES:
            self.spoil(f"it passes {name} a great deal of data")
        state = random_state()
        reply = self._ask(Call(self.test, module, name, arguments, state * (state != self._random)))
        set_random_state(reply.random)
        self._random = reply.random or state
        if reply.opaque:
            self.spoil(f"{name} returns {reply.opaque}, which is not plain data")
        if reply.error:
            kind = vars(builtins).get(reply.error[0])
            is_error = isinstance(kind, type) and issubclass(kind, Exception)
            raise (kind if kind and is_error else Exception)(reply.error[1])
        result, is_iterator, changed, generators = decode_untrusted(reply.value)
        changes.apply(changed, [args, keywords])
        for ours, theirs in zip(changes.generators(args, keywords), generators):
            ours.bit_generator.state = theirs.bit_generator.state
        return iter(result) if is_iterator else result

    def spoil(self, reason: str) -> NoReturn:
        self.spoiled = self.spoiled or reason
        raise NotPlain(reason)


class _Remote:
    """One of the answer's functions. Without `parameters`, an object that cannot be used here."""

    def __init__(self, relay: Relay, module: str, name: str, parameters: list[str] | None) -> None:
        self._relay, self._module, self._parameters = relay, module, parameters
        self.__name__ = self.__qualname__ = name

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self._parameters is None:
            self._relay.spoil(f"it uses the class or object {self.__name__}")
        return self._relay.call(self._module, self.__name__, list(args), keywords)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        self._relay.spoil(f"it uses {self.__name__}.{name}")

    def __mro_entries__(self, bases: object) -> tuple[type]:
        """A test file can then still be loaded if it defines a subclass."""
        return (type(self.__name__, (), {"__new__": lambda *args, **keywords: self()}),)


def value_of(reply: bytes) -> Any:
    value, is_iterator, *_ = decode_untrusted(reply)
    return iter(value) if is_iterator else value


def reply_to(call: Call, namespaces: Namespaces, is_live: bool) -> Reply:
    """The answer's end. Only a test that is waiting needs the generators' new state."""
    try:
        names = namespaces(call.test, call.module)
        if not call.name:
            return Reply(msgpack.encode({name: _kind(value) for name, value in names.items()}))
        if call.arguments is None:
            return _packed(call, names[call.name], {}, [])
        args, keywords = decode_untrusted(call.arguments)
        watch = changes.Watch([args, keywords])
        set_random_state(call.random)
        before = (call.random or random_state()) if is_live else b""
        result = names[call.name](*args, **keywords)
        reply = _packed(call, result, watch.changes(), changes.generators(args, keywords))
        if is_live and (after := random_state()) != before:
            reply.random = after
        return reply
    except (Exception, SystemExit) as error:
        return Reply(error=(builtin_base(error), str(error)[:2000]))


def _packed(call: Call, result: Any, changed: changes.Changes, generators: list[Any]) -> Reply:
    is_iterator = isinstance(result, Iterator)
    result = listed(result)
    with suppress(Exception):
        if call.converts:
            result, changed = _as_plain(result), _as_plain(changed)
        value = encode([with_each(_as_base, result), is_iterator, changed, generators])
        if len(value) <= PREREQUISITE_BYTES:
            return Reply(value, outputs_of(result, *changed.values()))
    return Reply(opaque=f"a {type(result).__name__[:100]}")


def _as_base(value: Any) -> Any:
    """A number or a text without the methods of a subclass."""
    if type(value) is not bool and not isinstance(value, np.generic):
        for base, plain in ((int, int.__int__), (float, float.__float__), (str, str.__str__)):
            if isinstance(value, base):
                return plain(value)  # type: ignore[arg-type]
    return value


def _as_plain(value: Any) -> Any:
    """The plain data that an object stands for. The answer could have returned just that."""
    with suppress(TypeError):
        encode(value)
        return value
    if isinstance(value, Mapping):
        return dict(map(_as_plain, value.items()))
    if is_dataclass(value) or hasattr(value, "_fields"):
        names = list(getattr(value, "_fields", None) or value.__dataclass_fields__)
        kind: Any = namedtuple("Fields", names, rename=True)  # type: ignore[misc]
        return kind(*(_as_plain(getattr(value, name)) for name in names))
    if hasattr(value, "__array__"):
        own = np.asarray(value)
        return np.array(_as_plain(own.tolist())) if own.dtype.hasobject else own
    if isinstance(value, Collection):
        kind = tuple if isinstance(value, tuple) else set if isinstance(value, Set) else list
        return kind(map(_as_plain, value))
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
