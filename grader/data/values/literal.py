"""Writes a call as one Python expression that gives exactly the same arguments again."""

import ast
import math
import re
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import numpy as np

from grader.data.libraries.parameters import Parameters
from grader.data.libraries.torch_objects import APPLY, BACKWARD, FORWARD, LOAD, real_tensors
from grader.data.values.adapters import adapter_for, is_tensor
from grader.data.values.arguments import Formula, Step, parts_of

MAX_LENGTH = 10_000
_OPTIMIZER_STEP = (
    "(ps := [p for group in it.param_groups for p in group['params']], "
    "[setattr(p, 'grad', g) for p, g in zip(ps, [{}])], it.step(), "
    "[p.detach().clone() for p in ps])[-1]"
)
_MODULES = {"np": "numpy", "torch": "torch", "jax": "jax", "jnp": "jax.numpy", "pd": "pandas"}


class NoLiteral(Exception):
    """This kind of value cannot be written as code."""


def call_as_code(function: str, args: Sequence[Any]) -> str | None:
    """The call as code that needs only `modules_for`. None if it is too long or has no code."""
    try:
        code = f"{function}({_joined([arg for arg in args if not isinstance(arg, Step)])})"
        if steps := _steps(args):
            code = function if _is_function(args) else code  # which is never instantiated
            code = f"(lambda it: ({', '.join(steps)},))({code})"
    except NoLiteral:
        return None
    return code if len(code) <= MAX_LENGTH else None


def modules_for(code: str) -> dict[str, Any]:
    """The modules that an expression from here uses, under their usual names."""
    used = re.findall(rf"(?<![\w.'\"])({'|'.join(_MODULES)})\.\w+\b", code)
    return {name: import_module(_MODULES[name]) for name in ("np", *used)}


def literal(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, np.generic):
        return f"np.{_type_name(value)}({literal(value.item())})"
    if isinstance(value, float):
        return repr(value) if math.isfinite(value) else f"float('{value}')"
    if isinstance(value, complex):
        return f"complex({_joined([value.real, value.imag])})"
    if value is None or isinstance(value, int | str | bytes):
        return repr(value)
    if type(value) is list:
        return f"[{_joined(value)}]"
    if type(value) is tuple:
        return f"({_joined(value)}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    if isinstance(value, Formula):
        text = ast.unparse(ast.parse(value.text, mode="eval"))  # on one line
        names, given = ", ".join(value.values), _joined(list(value.values.values()))
        return f"(lambda {names}: {text})({given})" if names else text
    if isinstance(value, np.random.Generator):
        return _generator(value)
    if (adapter := adapter_for(value)) and math.prod(getattr(value, "shape", ())) < MAX_LENGTH // 3:
        return adapter.code(value, literal)
    raise NoLiteral


def _joined(values: Sequence[Any]) -> str:
    return ", ".join(map(literal, values))


def _array(array: Any) -> str:
    if array.size > MAX_LENGTH // 3:
        raise NoLiteral
    if not array.size:
        return f"np.zeros({array.shape}, dtype=np.{_type_name(array)})"
    implied = array.dtype in (np.float64, np.int64, np.bool_) or array.dtype.kind == "U"
    dtype = "" if implied else f", dtype=np.{_type_name(array)}"
    return f"np.array({literal(array.tolist())}{dtype})"


def _type_name(value: Any) -> str:
    return "bool_" if value.dtype == np.bool_ else str(value.dtype.name)


def _generator(generator: np.random.Generator) -> str:
    bits: Any = generator.bit_generator
    seed = bits.seed_seq.entropy
    if np.random.PCG64(seed).state == bits.state:
        return f"np.random.default_rng({seed})"
    restore = f"setattr(bits, 'state', {literal(bits.state)}) or np.random.Generator(bits)"
    return f"(lambda bits: {restore})(np.random.PCG64({seed}))"


def _is_function(args: Sequence[Any]) -> bool:
    """Whether these are the steps of an `autograd.Function`."""
    first = args[0] if args else None
    return isinstance(first, Step) and first.name == APPLY and any(map(is_tensor, first.args))


def _steps(args: Sequence[Any]) -> list[str]:
    """The steps that the grader gives to PyTorch's classes are written out in plain PyTorch."""
    steps = [arg for arg in args if isinstance(arg, Step)]
    codes = list(map(_step, steps))
    names = [step.name for step in steps]
    is_module = any(type(arg) is Parameters for step in steps for arg in step.args)
    is_function = _is_function(args)
    is_optimizer = any(type(part).__name__ == "Parameter" for part in parts_of(list(args[:1])))
    leaves: list[str] = []
    for place, step in enumerate(steps):
        if is_module and step.name == LOAD:
            codes[place] = f"it.{LOAD}({_joined(step.args)}, strict=False)"
        elif (is_module or is_function) and step.name in (FORWARD, APPLY) and BACKWARD in names:
            real = [n for n, arg in enumerate(step.args) if is_tensor(arg) and real_tensors(arg)]
            leaves = [f"x{n}" for n in real] + ["*it.parameters()"] * is_module
            given = (
                f"(x{n} := {literal(arg)}.requires_grad_())" if n in real else literal(arg)
                for n, arg in enumerate(step.args)
            )
            codes[place] = f"(out := it.{step.name}({', '.join(given)}))"
        elif leaves and step.name == BACKWARD:
            wrt, upstream = ", ".join(leaves), _joined(step.args)
            codes[place] = f"torch.autograd.grad(out, [{wrt}], [{upstream}], allow_unused=True)"
        elif is_optimizer and step.name == "step":
            codes[place] = _OPTIMIZER_STEP.format(_joined(step.args))
    return codes


def _step(step: Step) -> str:
    member = f"it.{step.name}"
    if step.args:
        return f"{member}({_joined(step.args)})"
    return f"{member}() if callable({member}) else {member}"
