"""Adapters for the arrays of PyTorch and JAX."""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

Write = Callable[[Any], str]


class Tensor:
    name = "torch"

    def accepts(self, kind: type) -> bool:
        return (kind.__module__, kind.__name__) == ("torch", "Tensor")

    def numbers(self, value: Any) -> Any:
        """An argument that came with a gradient is judged with it, which clipping changes."""
        if "_came_with_grad" in vars(value):
            return {"data": self.array(value), "grad": value.grad}
        return self.array(value)

    def array(self, value: Any) -> Any:
        try:
            return (value.detach() if value.requires_grad else value).numpy()
        except TypeError:  # numpy has no bfloat16, and no sparse arrays
            value = value.to_dense()
            return (value.float() if value.is_floating_point() else value).numpy(force=True)
        except RuntimeError:  # a view that is negated or conjugated on demand
            return value.numpy(force=True)

    def pack(self, value: Any) -> Any:
        is_parameter = type(value).__name__ == "Parameter"
        grad = value.grad if value.is_leaf else None
        return [self.array(value), str(value.dtype), value.requires_grad, is_parameter, grad]

    def unpack(self, packed: Any) -> Any:
        array, dtype, requires_grad, is_parameter, grad = packed
        torch = sys.modules.get("torch") or import_module("torch")
        tensor = torch.from_numpy(array)
        if dtype == "torch.bfloat16":
            tensor = tensor.bfloat16()
        if is_parameter:
            tensor = torch.nn.Parameter(tensor, requires_grad)
        elif requires_grad:
            tensor.requires_grad_()
        if grad is not None:
            tensor.grad, tensor._came_with_grad = grad, True
        return tensor

    def like(self, data: Any, model: Any) -> Any:
        array = np.array(data, self.array(model).dtype)
        return self.unpack([array, *self.pack(model)[1:]])

    def code(self, value: Any, write: Write) -> str:
        array = self.array(value)
        implied = array.size and str(value.dtype) in ("torch.float32", "torch.int64", "torch.bool")
        options = "" if implied else f", dtype={value.dtype}"
        options += ", requires_grad=True" * value.requires_grad
        if not array.size:
            return f"torch.zeros({array.shape}{options})"
        text = f"torch.tensor({write(_shortest(array))}{options})"
        if value.is_leaf and value.grad is not None:
            return f"(lambda p: setattr(p, 'grad', {write(value.grad)}) or p)({text})"
        return text


class TorchSetting:
    """A dtype or a device."""

    name = "torch setting"

    def accepts(self, kind: type) -> bool:
        return kind.__module__ == "torch" and kind.__name__ in ("dtype", "device")

    def numbers(self, value: Any) -> Any:
        return str(value)

    pack = numbers

    def unpack(self, packed: Any) -> Any:
        torch = import_module("torch")
        dtype = vars(torch).get(packed.removeprefix("torch."))
        return dtype if isinstance(dtype, torch.dtype) else torch.device(packed)

    def like(self, data: Any, model: Any) -> Any:
        return self.unpack(str(data))

    def code(self, value: Any, write: Write) -> str:
        return f"torch.{value!r}".replace("torch.torch.", "torch.")


class JaxArray:
    name = "jax"

    def accepts(self, kind: type) -> bool:
        return kind.__module__.startswith("jax") and kind.__name__ in ("ArrayImpl", "PRNGKeyArray")

    def numbers(self, value: Any) -> Any:
        array = np.asarray(import_module("jax").random.key_data(value) if _is_key(value) else value)
        return array.astype(np.float32) if array.dtype.kind == "V" else array  # such as bfloat16

    array = numbers

    def pack(self, value: Any) -> Any:
        return [self.numbers(value), _is_key(value)]

    def unpack(self, packed: Any) -> Any:
        array, is_key = packed
        jax = import_module("jax")
        if array.dtype == np.float64 and not jax.config.jax_enable_x64:
            jax.config.update("jax_enable_x64", True)  # as the course must have done
        value = jax.device_put(array)  # `jnp.asarray` would compile for each new shape
        return jax.random.wrap_key_data(value) if is_key else value

    def like(self, data: Any, model: Any) -> Any:
        return self.unpack([np.array(data, self.numbers(model).dtype), _is_key(model)])

    def code(self, value: Any, write: Write) -> str:
        array = self.numbers(value)
        implied = array.size and array.dtype.name in ("float32", "int32", "bool")
        dtype = "" if implied else f", dtype='{array.dtype.name}'"
        if not array.size:
            return f"jnp.zeros({array.shape}{dtype})"
        text = f"jnp.array({write(_shortest(array))}{dtype})"
        return f"jax.random.wrap_key_data({text})" if _is_key(value) else text


def is_plain_tensor(value: Any) -> bool:
    """Whether an array of numpy says all that there is to it."""
    torch = sys.modules.get("torch")
    if not (torch and type(value) is torch.Tensor):
        return False
    return not (value.requires_grad or value.grad is not None or value.dtype is torch.bfloat16)


def _is_key(value: Any) -> bool:
    return type(value).__name__ == "PRNGKeyArray"


def _shortest(array: Any) -> Any:
    """As lists, with no more digits than it takes to get each float32 back."""
    return (array.astype(str).astype(float) if array.dtype == np.float32 else array).tolist()
