"""The student's side: runs their notebook a statement at a time, and answers the tests."""

import inspect
import io
import linecache
import pickle
import random
import signal
import socket
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from msgspec import msgpack, to_builtins

from grader.data.source.modules import Module, Modules
from grader.data.values.arguments import seed_globals
from grader.worker.protocol.session import Begin, Begun, Step, Turn
from grader.worker.runtime.namespace import Namespace, Selection
from grader.worker.runtime.session import plain
from grader.worker.runtime.session.link import ALONE, ASK, ERROR, VALUE, WITH_OPERAND, Link
from grader.worker.runtime.session.places import find_places
from grader.worker.runtime.streams import Printed
from grader.worker.runtime.tracebacks import explain


class _Stepped(Namespace):
    """Leaves the main file's statements to `step`."""

    def _execute(self, module: Module, space: dict[str, Any]) -> None:
        if module.is_main:
            self.space = space
            space["__builtins__"] = self.builtins
        else:
            super()._execute(module, space)

    def step(self, number: int) -> None:
        main = self._modules.main
        try:
            error = self._run_statement(main.statements[number], "", self.space)
        except KeyboardInterrupt:
            error = TimeoutError("This statement did not end within the time limit.")
        if error:
            self._blame(main, main.statements[number], error)


class StudentSide(Link):
    def __init__(self, channel: socket.socket, begin: Begin, root: Path) -> None:
        super().__init__(channel)
        assert begin.code
        self._begin = begin
        packages = {name.partition(".")[0] for name in (*begin.allowed, "IPython")}
        self._modules = Modules(begin.code, packages)
        self._namespace = _Stepped(self._modules, root, Selection())
        self._kept: dict[int, Any] = {}  # what the tests hold a handle to, by its number
        self._numbers: dict[int, int] = {}  # by id
        self._unmocked: dict[str, Any] = {}  # the builtins that a test has patched
        self._running = False
        statements = self._modules.main.statements
        self._places, self._left_out = find_places(begin.code.main, statements, begin.landmarks)

    def serve(self) -> None:
        if sys.platform != "win32":
            signal.signal(signal.SIGXCPU, self._interrupt)
        self.send(Begun(self._places))
        seed_globals(0)
        self._printed, cell = Printed(self._begin.output_limit), None
        self._namespace.run()
        while True:
            request = self.receive()
            if isinstance(request, Turn):
                self.send(Turn(self.answer(*self.decode(request.data)[1:])))
            elif isinstance(request, Step):
                self._namespace.builtins.update(self._unmocked)
                block = self._modules.main.statements[request.statement].block
                with suppress(KeyboardInterrupt), self._interruptible(True):
                    if block is not cell:
                        exec(self._begin.each_cell, self._namespace.space)
                    if request.statement not in self._left_out:
                        self._namespace.step(request.statement)
                self._printed, cell = Printed(self._begin.output_limit), block
                self.send(Turn())

    def answer(self, operation: str, args: Any, keywords: Any, setting: Any) -> bytes:
        random_state, mocks = setting
        if mocks or self._unmocked:
            known = self._namespace.builtins
            known.update(self._unmocked)
            self._unmocked = {name: known[name] for name in mocks}
            known.update(mocks)
        if random_state:
            random.setstate(random_state[0])
            np.random.set_state(random_state[1])
        given = list(enumerate([*args, *keywords.values()])) if operation == "call" else []
        before = {n: self.encode((each,)) for n, each in given if plain.is_changeable(each)}
        try:
            with self._interruptible(True):
                value = self._operation(operation)(*args, **keywords)
                changed = {
                    n: given[n][1] for n in before if self.encode((given[n][1],)) != before[n]
                }
                same = next((n for n in before if given[n][1] is value), None)
                is_part = operation in ("read", "getattr", "getitem") and plain.is_changeable(value)
                number = self._keep(value) if is_part else None
                return self.encode((VALUE, self._printed.take(), value, changed, same, number))
        except BaseException as error:
            message, location = explain(self._modules.blocks, self._namespace.failures, error)
            said = type(error), error.args, message, to_builtins(location)
            return self.encode((ERROR, self._printed.take(), *said))

    def encode(self, message: tuple[Any, ...]) -> bytes:
        return msgpack.encode(plain.pack(message, self._handle))

    def decode(self, data: bytes) -> tuple[Any, ...]:
        """The tests' side is trusted here, so it may send a pickle."""
        reader = pickle.Unpickler(io.BytesIO(data))
        reader.persistent_load = self._object  # type: ignore[method-assign]
        message: tuple[Any, ...] = reader.load()
        return message

    def ask(self, operation: str, /, *args: Any, **keywords: Any) -> Any:
        with self._interruptible(False):
            kind, value = self.exchange((ASK, operation, args, keywords, None))
        if kind == ERROR:
            raise value
        return value

    def _operation(self, name: str) -> Callable[..., Any]:
        space = self._namespace.space
        own: dict[str, Callable[..., Any]] = {
            "call": lambda function, /, *args, **keywords: function(*args, **keywords),
            "read": self._read,
            "names": lambda: [key for key in space if type(key) is str],
            "assign": space.__setitem__,
            "delete": space.__delitem__,
            "edit": lambda number, value: plain.overwrite(self._kept[number], value) is None,
            "as data": _as_data,
            "array": np.asarray,
            "source": self._source,
        }
        others = {each.__name__: each for each in (getattr, hash, type, isinstance, issubclass)}
        return own.get(name) or ALONE.get(name) or WITH_OPERAND.get(name) or others[name]

    def _read(self, name: str) -> Any:
        if name not in self._namespace.space:
            raise NameError(f"name '{name}' is not defined")
        if (value := self._namespace.space[name]) is ...:  # as Otter hands out an answer
            raise NotImplementedError(f"{name} is still `...`.")
        return value

    def _source(self, value: Any) -> str:
        for name, block in self._modules.blocks.items():
            linecache.cache[name] = 0, None, block.original.splitlines(keepends=True), name
        return inspect.getsource(value)

    def _keep(self, value: Any) -> int:
        number = self._numbers.setdefault(id(value), len(self._numbers))
        self._kept[number] = value
        return number

    def _handle(self, value: Any) -> list[Any]:
        if type(value) is _Borrowed:
            return [vars(value)["_number"]]
        is_class = isinstance(value, type)
        kinds = (value if is_class else type(value)).__mro__
        names = [[str(kind.__module__), kind.__name__] for kind in kinds]
        return [self._keep(value), names, is_class, callable(value)]

    def _object(self, key: tuple[bool, int]) -> Any:
        is_ours, number = key
        return self._kept[number] if is_ours else _Borrowed(self, number)

    @contextmanager
    def _interruptible(self, running: bool) -> Iterator[None]:
        before, self._running = self._running, running
        try:
            yield
        finally:
            self._running = before

    def _interrupt(self, number: int, frame: object) -> None:
        if self._running:
            self._running = False
            raise KeyboardInterrupt


class _Borrowed:
    """A function or object that a test made. It stays on the tests' side."""

    __name__ = "function"

    def __init__(self, side: StudentSide, number: int) -> None:
        vars(self).update(_side=side, _number=number)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        return self._side.ask("call", self, *args, **keywords)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._side.ask("getattr", self, name)

    def __iter__(self) -> Iterator[Any]:
        return iter(partial(self._side.ask, "next", self._side.ask("iter", self)), object())

    def __next__(self) -> Any:
        return self._side.ask("next", self)

    def __deepcopy__(self, memo: Any) -> "_Borrowed":
        return self


def _as_data(value: Any) -> Any:
    """The nearest plain value to an object of another type than the reference's."""
    kind: Any
    for kind in (dict, list, tuple, set, str, int, float):
        if isinstance(value, kind):
            return kind(value)
    if hasattr(value, "__array__"):
        return np.asarray(value)[()]
    return float(value) if hasattr(value, "__float__") else value
