"""Lets gradients pass through a call that another process answers."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

from grader.data.libraries.torch_objects import real_tensors


def tracked(arguments: Any) -> list[Any]:
    """The tensors among them whose gradients are being recorded."""
    torch = sys.modules.get("torch")
    tensors = real_tensors(arguments) if torch and torch.is_grad_enabled() else []
    return [tensor for tensor in tensors if tensor.requires_grad]


def attach(result: Any, inputs: Sequence[Any], gradients: Callable[[list[Any]], Any]) -> None:
    """Joins the result's tensors to `inputs`. `gradients` is the backward pass between."""
    outputs = [each.requires_grad_(False) for each in tracked(result)]

    def forward(context: Any, *tensors: Any) -> Any:
        return tuple(each.clone() for each in outputs)

    def backward(context: Any, *upstream: Any) -> Any:
        return tuple(gradients(list(upstream)))

    methods = {"forward": staticmethod(forward), "backward": staticmethod(backward)}
    relay: Any = type("Relay", (sys.modules["torch"].autograd.Function,), methods)
    for output, joined in zip(outputs, relay.apply(*inputs) if outputs else ()):
        output.copy_(joined)


def gradients_of(result: Any, arguments: Any, upstream: Sequence[Any]) -> list[Any]:
    grad = sys.modules["torch"].autograd.grad
    return list(grad(tracked(result), tracked(arguments), upstream, allow_unused=True))
