"""The tests' end of the link: reaches the student's names, and believes only plain data."""

import builtins
import io
import pickle
import random
import socket
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np
from msgspec import convert, msgpack

from grader.data.source.code import Location
from grader.worker.runtime.session import plain
from grader.worker.runtime.session.link import ASK, ERROR, VALUE, Link
from grader.worker.runtime.session.remote import (
    Remote,
    RemoteFunction,
    is_remote,
    library_class,
    reached_as,
)

TESTS_MODULE = "__main__"
_DATA_TYPES = (bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict, np.ndarray)


class Unreadable(BaseException):
    """A reply that no honest worker would send. A test's `except Exception` must not hide it."""


class Answers(Link):
    def __init__(self, channel: socket.socket) -> None:
        super().__init__(channel)
        self._handles: dict[int, Any] = {}
        self._errors: dict[int, type] = {}  # a class for each of the student's own errors
        self._error_numbers: dict[int, int] = {}  # by id
        self._lent: list[Any] = []
        self._lent_numbers: dict[int, int] = {}  # by id
        self._random_state = self._random()[0]
        self._usual = {"input": input, "print": print}  # a test may patch these
        self.begin_test(())

    def begin_test(self, trusts: Sequence[str] | None) -> None:
        self._trusts = trusts
        self.trusted: set[str] = set()
        self.errors: list[tuple[BaseException, str, Location | None]] = []  # the student's latest
        self.printed = ""
        self._read: dict[str, Any] = {}  # good until the student's code next runs
        self._parts: dict[int, tuple[Any, bytes]] = {}  # copies that the test may edit in place

    def trusts(self, operation: str) -> bool:
        if allowed := self._trusts is None or operation in self._trusts:
            self.trusted.add(operation)
        return allowed

    def read(self, name: str) -> Any:
        if name not in self._read:
            self._read[name] = self.ask("read", name)
        return reached_as(self._read[name], "")

    def ask(self, operation: str, /, *args: Any, **keywords: Any) -> Any:
        if operation != "edit":
            self.send_edits()
        if operation in ("call", "assign", "delete", "next", "setattr", "setitem"):
            self._read = {}
        fingerprint, state = self._random()
        is_new, self._random_state = fingerprint != self._random_state, fingerprint
        mocks = {n: now for n, own in self._usual.items() if (now := vars(builtins)[n]) is not own}
        reply = self.exchange((ASK, operation, args, keywords, (state if is_new else None, mocks)))
        try:
            kind, printed, *rest = reply
            sys.stdout.write(printed)
            self.printed = (self.printed + printed)[:10_000]
            if kind == VALUE:
                return self._value([*args, *keywords.values()], *rest)
            error = self._error(*rest)
        except Exception as cause:
            raise Unreadable from cause
        raise error

    def send_edits(self) -> None:
        """So that `model.weights[0] += step` changes the model."""
        if self._trusts is not None and "edit" not in self._trusts:
            return
        for number, (value, before) in list(self._parts.items()):
            if (now := self._content(value)) != before and self.trusts("edit"):
                self._parts[number] = value, now
                self.ask("edit", number, value)

    def answer(self, operation: str, args: Any, keywords: Any, setting: Any) -> bytes:
        """The student's code may use what a test passed to it, and look no deeper."""
        try:
            target, *rest = args
            if id(target) not in self._lent_numbers:
                raise TypeError("the test did not pass this object")
            if operation == "call":
                return self.encode((VALUE, target(*rest, **keywords)))
            if operation in ("iter", "next"):
                return self.encode((VALUE, iter(target) if operation == "iter" else next(target)))
            (name,) = rest
            if type(name) is not str or name[:1] == "_" or type(target).__module__ != TESTS_MODULE:
                raise AttributeError(name)
            return self.encode((VALUE, getattr(target, name)))
        except Exception as error:
            kind = next(each for each in type(error).__mro__ if each.__module__ == "builtins")
            return self.encode((ERROR, kind(str(error))))

    def encode(self, message: tuple[Any, ...]) -> bytes:
        data = io.BytesIO()
        writer = pickle.Pickler(data, pickle.HIGHEST_PROTOCOL)
        writer.persistent_id = self._key  # type: ignore[method-assign]
        writer.dump(message)
        return data.getvalue()

    def decode(self, data: bytes) -> tuple[Any, ...]:
        try:
            packed = msgpack.decode(data)
            message = plain.unpack(packed, partial(self._object, packed[1] == ERROR))
            assert type(message) is tuple
            assert type(message[0]) is int
            assert message[0] != ASK or len(message) == 5
        except Exception as cause:
            raise Unreadable from cause
        return message

    def _value(self, given: list[Any], value: Any, changed: Any, same: Any, number: Any) -> Any:
        for place, new in changed.items():
            plain.overwrite(given[place], new)
        if same is not None and plain.is_changeable(given[same]):
            return given[same]
        if number is not None and (self._trusts is None or "edit" in self._trusts):
            if number in self._parts:
                value = plain.overwrite(self._parts[number][0], value)
            self._parts[number] = value, self._content(value)
        return value

    def _error(self, kind: Any, args: Any, message: Any, location: Any) -> BaseException:
        assert issubclass(kind, BaseException)
        error: BaseException = kind.__new__(kind)
        error.args = args
        self.errors = [(error, str(message), convert(location, Location | None))]
        return error

    def _content(self, value: Any) -> bytes:
        return msgpack.encode(plain.pack(value, id))

    def _random(self) -> tuple[Any, Any]:
        """A test that seeds the global generators means to seed the student's."""
        own, numpys = random.getstate(), np.random.get_state()
        return (own, numpys[1].tobytes(), numpys[2:]), (own, numpys)  # type: ignore[index]

    def _key(self, value: Any) -> tuple[bool, int] | None:
        """Data and libraries' objects are copied. What the tests define stays here."""
        kind = type(value)
        if kind in _DATA_TYPES:
            return None
        if is_remote(value):
            return True, value._number
        if id(value) in self._error_numbers:
            return True, self._error_numbers[id(value)]
        if kind in (FunctionType, MethodType):
            stays = value.__module__ == TESTS_MODULE or "<" in value.__qualname__
        else:
            home = value.__module__ if isinstance(value, type) else kind.__module__
            stays = home in (TESTS_MODULE, "unittest.mock") or isinstance(value, Iterator)
            stays &= not isinstance(value, io.StringIO | io.BytesIO | ModuleType)
        if not stays:
            return None
        if id(value) not in self._lent_numbers:
            self._lent_numbers[id(value)] = len(self._lent)
            self._lent.append(value)
        return False, self._lent_numbers[id(value)]

    def _object(self, is_error: bool, fields: list[Any]) -> Any:
        if len(fields) == 1:
            return self._lent[fields[0]]
        number, kinds, is_class, is_callable = convert(
            fields, tuple[int, list[tuple[str, str]], bool, bool]
        )
        # A real class can be called here, and `bool` in place of a method would agree to anything.
        real = self._class(number, kinds) if is_class else None
        if real and (is_error or self.trusts("class")):
            return real
        if number not in self._handles:
            own = [("builtins", "type")] if is_class else kinds
            self._handles[number] = (RemoteFunction if is_callable else Remote)(self, number, own)
            object.__setattr__(self._handles[number], "_ancestors", kinds)
        return reached_as(self._handles[number], "call")

    def _class(self, number: int, kinds: list[tuple[str, str]]) -> Any:
        """A real class for a type of data, and for an error, as `except` takes nothing else."""
        own, known = library_class(kinds[0]), next(filter(None, map(library_class, kinds)))
        if own and (own in _DATA_TYPES or issubclass(own, BaseException | np.generic)):
            return own
        if not issubclass(known, BaseException):
            return None
        if number not in self._errors:
            bases = (each for each in self._errors.values() if each.__name__ == kinds[1][1])
            self._errors[number] = type(kinds[0][1], (next(bases, known),), {})
            self._error_numbers[id(self._errors[number])] = number
        return self._errors[number]
