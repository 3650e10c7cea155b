"""The `f` that an author's check calls, and handles to objects that stay in the worker."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from grader.data.values.arguments import ObjectId, Operation, by_position, encode, with_each
from grader.data.values.calling import Calling
from grader.data.values.changes import overwrite
from grader.exercises.course.exercise import Exercise


class FunctionProxy:
    """`answer` makes one encoded call, on a student's code or on the reference."""

    def __init__(
        self,
        exercise: Exercise,
        parameters: Sequence[str],
        defaults: Sequence[Any],
        calling: Calling,
        answer: Callable[[bytes], Any],
    ) -> None:
        self._parameters, self._changes, self._answer = parameters, calling.changes, answer
        self._defaults = dict(zip(reversed(parameters), reversed(defaults)))
        # With checks alone, the exercise is not the first target, and so is asked for by name.
        self._name = exercise.name if exercise.form.checks_only else ""
        self.last_call: bytes | None = None  # the last plain call, to show
        self.last_result: Any = None
        self.curve: list[float] | None = None
        self.targets: list[str] = []  # the other names that the check asked for
        self.operations = 0

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        """Calls the exercise, and returns its result as data."""
        if self._name:
            return self.value(self.keep(*args, **keywords))
        positional = self._positional(list(args), keywords)
        if any(isinstance(arg, Handle) for arg in positional):
            return self.value(self.keep(*positional))
        self.last_call = encode(positional)
        self.last_result = self._answer(self.last_call)
        if not self._changes:
            return self.last_result
        for place, value in zip(self._changes, self.last_result[1:]):
            if place < len(positional) and isinstance(positional[place], dict | list | np.ndarray):
                overwrite(positional[place], _with_counts(value, positional[place]))
        return self.last_result[0]

    def keep(self, *args: Any, **keywords: Any) -> "Handle":
        """Calls the exercise, and leaves its result in the worker."""
        if self._name:
            return self.named(self._name)(*args, **keywords)
        return Handle(self, ObjectId(""))(*self._positional(list(args), keywords))

    def named(self, target: str) -> "Handle":
        """Any other function, class or value of the answer: `name` or `module:name`."""
        self.targets.append(target)
        return Handle(self, ObjectId(target))

    def value(self, handle: "Handle") -> Any:
        """The object's present value, as data."""
        return self.perform("get", _addresses(handle))

    def items(self, handle: "Handle") -> Any:
        """What a generator, or anything else in a `for` loop, gives first, as data."""
        return self.perform("list", _addresses(handle))

    def plot(self, losses: Iterable[float]) -> None:
        """Shows this curve beside the reference's if the check then fails."""
        self.curve = [float(loss) for loss in losses]

    def perform(self, action: Any, address: ObjectId, /, *args: Any, **keywords: Any) -> Any:
        self.operations += 1
        self.last_call = None
        arguments = _addresses(list(args)), _addresses(keywords)
        return self._answer(encode(Operation(action, address, *arguments, self.operations)))

    def _positional(self, args: list[Any], keywords: dict[str, Any]) -> list[Any]:
        """Students rename parameters, so arguments are passed by position."""
        args, left = by_position(self._parameters, self._defaults, args, keywords)
        if left:
            raise TypeError(f"the arguments do not fit ({', '.join(self._parameters)})")
        return args


class Handle:
    """Stands for an object in the worker. Calls, attributes and items give further handles."""

    __iter__ = None  # or unpacking one would ask for items without end

    def __init__(self, proxy: FunctionProxy, address: ObjectId) -> None:
        vars(self).update(_proxy=proxy, _address=address)

    def __call__(self, /, *args: Any, **keywords: Any) -> "Handle":
        proxy = vars(self)["_proxy"]
        proxy.perform("call", _addresses(self), *args, **keywords)
        return Handle(proxy, ObjectId(proxy.operations))

    def __getattr__(self, name: str) -> "Handle":
        if name.startswith("__"):  # numpy and copy probe for such names
            raise AttributeError(name)
        return _part(self, False, name)

    def __getitem__(self, key: Any) -> "Handle":
        return _part(self, True, key)

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)["_proxy"].perform("set", _addresses(_part(self, False, name)), value)

    def __setitem__(self, key: Any, value: Any) -> None:
        vars(self)["_proxy"].perform("set", _addresses(_part(self, True, key)), value)


def _with_counts(value: Any, before: Any) -> Any:
    """A result holds floats alone, so this turns a dict's counts back into integers."""
    if not isinstance(before, dict):
        return value
    counts = [key for key in value if type(before.get(key)) is int and not np.ndim(value[key])]
    kept = {key: None for key in before if key in value}  # in the order that the check knows
    return kept | value | {key: int(value[key]) for key in counts if value[key] % 1 == 0}


def _part(handle: Handle, is_item: bool, key: Any) -> Handle:
    proxy, address = vars(handle)["_proxy"], vars(handle)["_address"]
    return Handle(proxy, ObjectId(address.root, (*address.path, (is_item, key))))


def _addresses(value: Any) -> Any:
    """The value, with each handle's address in its place."""
    return with_each(lambda v: vars(v)["_address"] if isinstance(v, Handle) else v, value)
