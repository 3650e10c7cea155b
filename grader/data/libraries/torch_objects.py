"""Gives PyTorch's modules, functions and optimizers steps that take and return plain tensors."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from grader.data.libraries import parameters
from grader.data.libraries.parameters import Matches

LOAD, FORWARD, APPLY, BACKWARD = "load_state_dict", "forward", "apply", "backward"


def role_of(cls: Any) -> type["Driver"] | None:
    torch = sys.modules.get("torch")
    if torch is None or not isinstance(cls, type):
        return None
    if issubclass(cls, torch.nn.Module):
        return ModuleDriver
    if issubclass(cls, torch.autograd.Function):
        return Function
    return Optimizer if issubclass(cls, torch.optim.Optimizer) else None


class Driver:
    """Stands for an object under test, and passes on the steps that it does not define."""

    def __init__(self, cls: Any, args: Sequence[Any], steps: Sequence[str]) -> None:
        self._differentiates = BACKWARD in steps
        self._inputs: dict[str, Any] = {}
        self._output: Any = None
        self.inner = self._built(cls, args)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.inner, name)

    def _built(self, cls: Any, args: Sequence[Any]) -> Any:
        return cls(*args)

    def _forward(self, function: Callable[..., Any], args: Sequence[Any]) -> Any:
        if self._differentiates:
            leaves = [arg.detach().requires_grad_() if _is_real(arg) else arg for arg in args]
            self._inputs = {str(n): leaf for n, leaf in enumerate(leaves) if _is_real(leaf)}
            args = [leaf.clone() if _is_real(leaf) else leaf for leaf in leaves]  # for `x += ...`
        self._output = function(*args)
        return self._output

    def _gradients(self, upstream: Sequence[Any], leaves: dict[str, Any]) -> Any:
        """None where the output has the wrong form, which is then what the student is told."""
        outputs = real_tensors(self._output)
        if [each.numel() for each in outputs] != [each.numel() for each in upstream]:
            return None
        torch = sys.modules["torch"]
        for leaf in leaves.values():
            leaf.grad = None
        # Copies, since a backward pass may write to its argument.
        pairs = [
            (o, up.reshape(o.shape).clone()) for o, up in zip(outputs, upstream) if o.requires_grad
        ]
        if pairs:
            torch.autograd.backward(*zip(*pairs))
        return {n: torch.zeros_like(x) if x.grad is None else x.grad for n, x in leaves.items()}

    def _named_inputs(self) -> dict[str, Any]:
        """Inputs are named by their place, since students rename their arguments."""
        if len(self._inputs) == 1:
            return dict(zip(["input"], self._inputs.values()))
        return {f"input {int(place) + 1}": leaf for place, leaf in self._inputs.items()}


class ModuleDriver(Driver):
    _matches: Matches = {}  # until parameters are loaded

    def load_state_dict(self, given: dict[str, Any]) -> None:
        if any(str(value.dtype) == "torch.float64" for value in given.values()):
            self.inner.double()
        self._matches = parameters.load(self.inner, given)
        self._shapes = {name: value.shape for name, value in given.items()}

    def forward(self, *args: Any) -> Any:
        return self._forward(self.inner, args)

    def backward(self, *upstream: Any) -> Any:
        """The gradient of each input of the last `forward`, and of each loaded parameter."""
        own = dict(self.inner.named_parameters())
        leaves = {name: own[match.name] for name, match in self._matches.items()}
        found = self._gradients(upstream, self._named_inputs() | leaves)
        for name, match in self._matches.items() if found else ():
            gradient = found[name].T if match.transposed else found[name]
            same = gradient.shape == self._shapes[name]
            found[name] = gradient if same else gradient.reshape(self._shapes[name])
        return found


class Function(Driver):
    def _built(self, cls: Any, args: Sequence[Any]) -> Any:
        return cls  # which is never instantiated

    def apply(self, *args: Any) -> Any:
        return self._forward(self.inner.apply, args)

    def backward(self, *upstream: Any) -> Any:
        return self._gradients(upstream, self._named_inputs())


class Optimizer(Driver):
    """Gives the optimizer copies of the parameters, since it must change them."""

    def _built(self, cls: Any, args: Sequence[Any]) -> Any:
        self._parameters: list[Any] = []
        return cls(self._own(args[0]), *args[1:])

    def step(self, *gradients: Any) -> Any:
        """Takes one gradient or None for each parameter, and returns the parameters after it."""
        if len(gradients) != len(self._parameters):
            raise TypeError('step("step", ...) takes one gradient, or None, for each parameter')
        for parameter, gradient in zip(self._parameters, gradients):
            parameter.grad = None if gradient is None else gradient.clone()
        self.inner.step()
        return tuple(self._parameters) if len(gradients) > 1 else self._parameters[0]

    def _own(self, given: Any) -> Any:
        if isinstance(given, dict):  # a group, with settings of its own
            return given | {"params": self._own(given["params"])}
        if isinstance(given, list | tuple):
            return [self._own(each) for each in given]
        self._parameters.append(sys.modules["torch"].nn.Parameter(given.detach().clone()))
        return self._parameters[-1]


def real_tensors(value: Any) -> list[Any]:
    """The tensors of an output that have gradients."""
    if isinstance(value, dict):
        value = [value[key] for key in sorted(value)]
    if isinstance(value, list | tuple):
        return [tensor for item in value for tensor in real_tensors(item)]
    return [value] if _is_real(value) else []


def _is_real(value: Any) -> bool:
    return isinstance(value, sys.modules["torch"].Tensor) and value.is_floating_point()
