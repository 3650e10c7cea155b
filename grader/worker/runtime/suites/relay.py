"""The tests' end of a confirming run, in which their calls reach the answer as plain data."""

import builtins
import random
import sys
import weakref
from array import array
from collections.abc import Callable, Iterator, Mapping
from importlib import import_module
from itertools import count
from typing import Any, NoReturn

import numpy as np
from msgspec import msgpack

from grader.data.values import changes
from grader.data.values.arguments import decode_untrusted, encode, parts_of, with_each
from grader.limits import PREREQUISITE_BYTES
from grader.worker.protocol.suites import Call, Reply

Namespaces = Callable[[str, str], Mapping[str, Any]]  # by test and module
HANDLE = "\0handle\0"  # begins a text that stands for an object of the answer's
_MOST_WATCHED = 200  # calls in one test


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


def is_handle(value: Any) -> bool:
    return type(value) is str and value.startswith(HANDLE)


def value_of(reply: bytes) -> Any:
    value, is_iterator, *_ = decode_untrusted(reply)
    return iter(value) if is_iterator else value


class Relay:
    """`spoiled` says why the present test cannot be confirmed."""

    def __init__(self, ask: Callable[[Call], Reply], is_trial: bool) -> None:
        self._ask, self._is_trial = ask, is_trial
        self._kinds: dict[str, dict[str, Any]] = {}
        self._numbers, self._released = count(), list[str]()
        self.begin("")

    def begin(self, test: str) -> None:
        self.test, self.spoiled, self._random = test, "", b""
        self._copies: list[changes.Watch] = []

    def end(self) -> None:
        """An object would have seen a change to its data. Here the test changed only a copy."""
        if not self.spoiled and any(each.changes() for each in self._copies):
            self.spoiled = "it changes data that an object of the answer's holds"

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
            reply = self._ask(call := self._new_call(module, name))
            if not (reply.error or reply.opaque):
                return self._received(call, reply, [])
        return _Named(self, module, name, f"{HANDLE}{module}\0{name}")

    def call(
        self, module: str, name: str, operation: str, args: list[Any], keywords: dict[str, Any]
    ) -> Any:
        call, given = self._new_call(module, name), [args, keywords]
        call.operation = operation
        call.has_handles = any(isinstance(part, _Remote) for part in parts_of(given))
        try:
            call.arguments = encode(with_each(_as_handle, given) if call.has_handles else given)
        except Exception:
            self.spoil(f"it passes {name.lstrip('.')} an object of its own")
        if len(call.arguments) > PREREQUISITE_BYTES:
            self.spoil(f"it passes {name.lstrip('.')} a great deal of data")
        state = random_state()
        call.random = state * (state != self._random)
        reply = self._ask(call)
        set_random_state(reply.random)
        self._random = reply.random or state
        if reply.opaque:
            self.spoil(f"{name.lstrip('.')} returns {reply.opaque}, which is not plain data")
        if reply.error:
            kind = vars(builtins).get(reply.error[0])
            is_error = isinstance(kind, type) and issubclass(kind, Exception)
            raise (kind if kind and is_error else Exception)(reply.error[1])
        return self._received(call, reply, given)

    def spoil(self, reason: str) -> NoReturn:
        self.spoiled = self.spoiled or reason
        raise NotPlain(reason)

    def _new_call(self, module: str, name: str) -> Call:
        released = [self._released.pop() for _ in range(len(self._released))]
        return Call(self.test, module, name, keep_as=str(next(self._numbers)), released=released)

    def _received(self, call: Call, reply: Reply, given: list[Any]) -> Any:
        def remote(value: Any) -> Any:
            if not is_handle(value):
                return value
            made = _Object(self, call.module, call.name, value)
            weakref.finalize(made, self._released.append, value)
            return made

        parts = decode_untrusted(reply.value)
        result, is_iterator, changed, generators = (
            with_each(remote, parts) if reply.has_handles else parts
        )
        changes.apply(changed, given)
        for ours, theirs in zip(changes.generators(*given) if given else (), generators):
            ours.bit_generator.state = theirs.bit_generator.state
        is_shared = self._is_trial and (call.has_handles or reply.has_handles)
        if is_shared and len(self._copies) < _MOST_WATCHED:
            self._copies.append(changes.Watch([result, given]))
        return iter(result) if is_iterator else result


def _as_handle(value: Any) -> Any:
    return value.__handle__ if isinstance(value, _Remote) else value


class _Remote:
    """Something that stays with the answer. No comparison or arithmetic is ever relayed to it.

    Its own attributes have special names, since all others are the answer's.
    """

    __relay__: Relay

    def __init__(self, relay: Relay, module: str, name: str, handle: str) -> None:
        vars(self).update(__relay__=relay, __home__=module, __label__=name, __handle__=handle)

    def __do__(self, operation: str, name: str, /, *args: Any, **keywords: Any) -> Any:
        return self.__relay__.call(self.__home__, name, operation, [self, *args], keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return self.__do__("getattr", f".{name}", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self.__do__("setattr", f".{name} =", name, value)

    def __instancecheck__(self, value: Any) -> Any:
        return self.__do__("has_instance", "isinstance", value)

    def __mro_entries__(self, bases: object) -> tuple[type]:
        """A test file can then still be loaded if it defines a subclass."""
        reason = f"it has a subclass of {self.__label__}"
        return (type("Base", (), {"__new__": lambda *a, **k: self.__relay__.spoil(reason)}),)


class _Named(_Remote):
    """A function or a class of the answer's."""

    def __init__(self, relay: Relay, module: str, name: str, handle: str) -> None:
        super().__init__(relay, module, name, handle)
        vars(self).update(__name__=name, __qualname__=name)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.__relay__.call(self.__home__, self.__label__, "", list(args), keywords)


class _Object(_Remote):
    """A result that is not plain data."""

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self.__do__("call", f"{self.__label__}()", *args, **keywords)

    def __getitem__(self, key: Any) -> Any:
        return self.__do__("getitem", f"{self.__label__}[]", key)

    def __iter__(self) -> Iterator[Any]:
        yield from self.__do__("iter", f"{self.__label__}[]")

    def __len__(self) -> int:
        return int(self.__do__("len", "len()"))

    def __bool__(self) -> bool:
        return bool(self.__do__("bool", "bool()"))

    def __repr__(self) -> str:
        return str(self.__do__("repr", "repr()"))

    def __str__(self) -> str:
        return str(self.__do__("str", "str()"))

    def __eq__(self, *others: Any, **keywords: Any) -> NoReturn:
        self.__relay__.spoil(f"it compares the object that {self.__label__.lstrip('.')} gives")

    __contains__ = __array__ = __eq__
    __hash__ = object.__hash__
