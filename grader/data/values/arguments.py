"""Encodes values with their exact types. Decoding makes each call's fresh, writable copy."""

import copy
import random
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from itertools import islice
from types import CodeType
from typing import Any, Literal

import numpy as np
from msgspec import msgpack

from grader.data.libraries.parameters import Parameters
from grader.data.libraries.tensors import is_plain_tensor
from grader.data.libraries.torch_objects import Driver, role_of
from grader.data.values.adapters import ADAPTERS, adapter_for, as_array, is_tensor
from grader.data.values.kinds import KINDS, kind_name

_ARRAY, _SCALAR, _TUPLE, _GENERATOR, _FORMULA, _STEP, _ADAPTED, _ADDRESS, _OPERATION = range(9)
_PARAMETERS, _TENSOR, _KIND = 20, 21, 22
_PLAIN = {type(None), bool, float, str, bytes}
_BASES: dict[type, Callable[[Any], Any]] = {np.ndarray: np.asarray, str: str.__str__}
_BASES |= {base: base for base in (list, tuple, dict, set, frozenset, int, float, bytes)}
_MOST_YIELDED = 2000


class Formula:
    """A function passed as an argument: `formula("lambda x: a @ x", a=a)`.

    The text may use `np` and the named values. Student code can read both.
    """

    def __init__(self, text: str, /, **values: Any) -> None:
        self.text = text
        self.values = values
        self.function = eval(_compiled(text), {"np": np, **values})

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        return self.function(*args, **keywords)


class Step:
    """One use of an object under test: `step("forward", x)`, or `step("dW")` for an attribute."""

    def __init__(self, name: str, *args: Any) -> None:
        self.name = name
        self.args = args


@dataclass(frozen=True)
class ObjectId:
    """Where an object is in the worker. It stays there, and only this crosses."""

    root: str | int  # a target, "" for the exercise's own, or the number of a kept result
    path: tuple[tuple[bool, Any], ...] = ()  # steps: (True, key) or (False, attribute)


@dataclass(frozen=True)
class Operation:
    """Any call other than a plain call of the exercise. Arguments may hold addresses."""

    action: Literal["call", "get", "list", "set"]  # only "get" and "list" send data back
    address: ObjectId
    args: list[Any] = field(default_factory=list)
    keywords: dict[str, Any] = field(default_factory=dict)
    keep_as: int = 0  # the number under which a call's result is kept


def mutable_part(argument: Any) -> Any:
    if not isinstance(argument, Step):
        return argument
    # A module gets copies of the reference's parameters.
    return () if argument.args and type(argument.args[0]) is Parameters else argument.args


def with_defaults(args: list[Any], parameters: int, defaults: list[Any]) -> list[Any]:
    """The arguments, with the defaults that were left out. A class's steps stay last."""
    given = sum(type(arg) is not Step for arg in args)
    missing = parameters - given
    return [*args[:given], *defaults[-missing:], *args[given:]] if missing > 0 else args


def by_position(
    parameters: Sequence[str], defaults: Mapping[str, Any], args: Any, keywords: dict[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Moves keywords into their places, with the defaults between. Also returns those left over."""
    args, left = list(args), dict(keywords)
    for name in parameters[len(args) :]:
        if left.keys().isdisjoint(parameters) or not (name in left or name in defaults):
            break
        args.append(left.pop(name) if name in left else defaults[name])
    return args, left


def seed_globals(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


def with_each(change: Callable[[Any], Any], value: Any) -> Any:
    """A value whose parts, inside any lists, tuples, dicts and steps, went through `change`."""
    if type(value) in (list, tuple):
        return type(value)(with_each(change, item) for item in value)
    if type(value) in (dict, Parameters):
        changed = type(value)({key: with_each(change, item) for key, item in value.items()})
        if type(value) is Parameters:
            changed.sample = value.sample
        return changed
    if type(value) is Step:
        return Step(value.name, *with_each(change, value.args))
    return change(value)


def parts_of(value: Any) -> list[Any]:
    parts: list[Any] = []
    with_each(parts.append, value)
    return parts


def as_numpy(value: Any) -> Any:
    """The value with a numpy array in place of each tensor. The two may share their memory."""
    return with_each(as_array, value)


def _copied(value: Any) -> Any:
    return np.array(as_array(value)) if is_tensor(value) else copy.deepcopy(value)


def listed(value: Any) -> Any:
    """An iterator as a list of its first items. Each is copied, as the next may reuse an array."""
    if not isinstance(value, Iterator):
        return value
    return [with_each(_copied, item) for item in islice(value, _MOST_YIELDED)]


def typed_as(value: Any, model: Any) -> Any:
    """Lists and arrays as tensors or data frames, wherever `model` has those."""
    if adapter := adapter_for(model):
        return value if value is None or adapter_for(value) else adapter.like(value, model)
    if isinstance(model, dict) and isinstance(value, dict):
        return {key: typed_as(item, model.get(key)) for key, item in value.items()}
    if type(model) in (list, tuple) and type(value) in (list, tuple) and model:
        return type(value)(map(typed_as, value, [*model, *[model[-1]] * len(value)]))
    return value


def invoke(function: Callable[..., Any], args: Sequence[Any]) -> Any:
    """Calls a function. Given steps, builds an object and returns each step's result."""
    if not args or type(args[-1]) is not Step:
        return function(*args)
    steps = [arg for arg in args if type(arg) is Step]
    given, role = [arg for arg in args if type(arg) is not Step], role_of(function)
    instance = role(function, given, [step.name for step in steps]) if role else function(*given)
    itself = instance.inner if isinstance(instance, Driver) else instance
    results = []
    for step in steps:
        member = getattr(instance, step.name)
        result = member(*step.args) if callable(member) else member
        # Copied now, since a later step may reuse the array.
        results.append(None if result is itself else with_each(_copied, result))
    return tuple(results)


def encode(value: Any) -> bytes:
    """Raises `TypeError` for what is not data. A subclass of a plain type becomes that type."""
    return msgpack.encode(_pack(value))


def decode(data: bytes) -> Any:
    """Decodes bytes from the grader or the course, and so may evaluate a formula."""
    return _TRUSTING.decode(data)


def decode_untrusted(data: bytes) -> Any:
    """Decodes bytes from student code. They may hold data, and never a formula."""
    return _WARY.decode(data)


@lru_cache(maxsize=256)
def _compiled(text: str) -> CodeType:
    return compile(text, "<formula>", "eval")


def _pack(value: Any) -> Any:
    kind = type(value)
    if kind in _PLAIN or (kind is int and abs(value) < 1 << 63):
        return value
    if (kind is np.ndarray or isinstance(value, np.generic)) and value.dtype.kind in "biufc":
        fields = msgpack.encode((value.dtype.str, value.shape, value.tobytes()))
        return msgpack.Ext(_ARRAY if kind is np.ndarray else _SCALAR, fields)
    if kind is list:
        return [_pack(item) for item in value]
    if kind is tuple:
        return msgpack.Ext(_TUPLE, encode(list(value)))
    if kind is dict and all(type(key) is str for key in value):
        return {key: _pack(item) for key, item in value.items()}
    if is_plain_tensor(value):
        return msgpack.Ext(_TENSOR, _pack(as_array(value)).data)
    code, parts = _parts(value)
    return _pack(parts) if code is None else msgpack.Ext(code, encode(parts))


def _parts(value: Any) -> tuple[int | None, Any]:
    """The code of a rarer type, and what to encode for it."""
    if type(value) is Parameters:
        return _PARAMETERS, [dict(value), value.sample]
    if isinstance(value, Formula):
        return _FORMULA, [value.text, value.values]
    if isinstance(value, Step):
        return _STEP, [value.name, *value.args]
    if isinstance(value, np.random.Generator):
        bits: Any = value.bit_generator
        state = bits.state["state"]
        return _GENERATOR, [bits.seed_seq.entropy, state["state"], state["inc"]]
    if isinstance(value, ObjectId | Operation):
        return _ADDRESS if isinstance(value, ObjectId) else _OPERATION, list(vars(value).values())
    if name := kind_name(value):
        return _KIND, [name, *KINDS[name][0](value)]
    if adapter := adapter_for(value):
        return _ADAPTED, [adapter.name, adapter.pack(value)]
    for base, convert in _BASES.items():
        if isinstance(value, base):
            return None, convert(value)
    raise TypeError(f"a {type(value).__name__} cannot be passed; for a function, use formula()")


def _unpack_data(code: int, data: memoryview) -> Any:
    if code in (_ARRAY, _SCALAR):
        dtype, shape, raw = _ARRAY_FIELDS.decode(data)
        array = np.frombuffer(raw, dtype).reshape(shape).copy()  # which refuses dtype=object
        return array if code == _ARRAY else array[()]
    if code == _TENSOR:
        return import_module("torch").from_numpy(_unpack_data(_ARRAY, data))
    if code == _TUPLE:
        return tuple(_WARY.decode(data))
    if code == _KIND:
        name, *parts = _WARY.decode(data)
        return KINDS[name][1](*parts)
    if code == _ADAPTED:
        name, packed = _WARY.decode(data)
        return ADAPTERS[name].unpack(packed)
    if code == _GENERATOR:
        entropy, state, increment = _WARY.decode(data)
        bits = np.random.PCG64(entropy)
        bits.state = {**bits.state, "state": {"state": state, "inc": increment}}
        return np.random.Generator(bits)
    raise ValueError("only arrays, numbers and generators can be passed")


def _unpack(code: int, data: memoryview) -> Any:
    if code == _ARRAY:  # most arguments, so the quickest way
        dtype, shape, raw = _ARRAY_FIELDS.decode(data)
        return np.ndarray(shape, dtype, raw).copy()
    if code == _TENSOR and (torch := sys.modules.get("torch")):
        dtype, shape, raw = _ARRAY_FIELDS.decode(data)
        return torch.from_numpy(np.ndarray(shape, dtype, raw).copy())
    if code == _TUPLE:
        return tuple(_TRUSTING.decode(data))
    if code == _KIND:
        name, *parts = _TRUSTING.decode(data)
        return KINDS[name][1](*parts)
    if code == _FORMULA:
        text, values = _TRUSTING.decode(data)
        return Formula(text, **values)
    if code == _PARAMETERS:
        tensors, sample = _TRUSTING.decode(data)
        parameters = Parameters(tensors)
        parameters.sample = sample
        return parameters
    if kind := {_STEP: Step, _ADDRESS: ObjectId, _OPERATION: Operation}.get(code):
        return kind(*_TRUSTING.decode(data))
    return _unpack_data(code, data)


_ARRAY_FIELDS = msgpack.Decoder(tuple[str, tuple[int, ...], memoryview])
_TRUSTING: msgpack.Decoder[Any] = msgpack.Decoder(ext_hook=_unpack)
_WARY: msgpack.Decoder[Any] = msgpack.Decoder(ext_hook=_unpack_data)
