"""Loads the reference's parameters into a student's module, whatever the student calls them."""

import sys
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from grader.data.libraries.matching import (
    Matches,
    ParameterMatch,
    Shapes,
    alternatives,
    lacking,
    matched,
    shapes_of,
    squeezed,
)

_MOST_TRIED = 200


class SampleUse(NamedTuple):
    """One use of the class, never a scored one, on which a student's names are matched.

    Its axes differ in length: in a case, a square matrix would not show that it is transposed.
    """

    arguments: list[Any]
    shapes: Shapes
    inputs: list[Any]  # of `forward`
    checksum: list[float]


class Parameters(dict[str, Any]):
    """Tensors by name."""

    sample: list[Any] | None = None  # the fields of a `SampleUse`


def trainable(module: Any) -> dict[str, Any]:
    return {name: each for name, each in module.named_parameters() if each.requires_grad}


def sample_of(module: Any, arguments: list[Any], inputs: list[Any]) -> SampleUse:
    """For the reference's module, which this changes."""
    shapes = shapes_of(trainable(module))
    return SampleUse(arguments, shapes, inputs, _checksum(module, shapes, _by_name(shapes), inputs))


def load(module: Any, given: dict[str, Any]) -> Matches:
    """Buffers that are given are loaded too, by their exact names."""
    own = trainable(module)
    buffers = {} if own.keys() == given.keys() else dict(module.named_buffers())
    wanted = {name: value for name, value in given.items() if name not in buffers}
    matches = _on_sample(type(module), given) or matched(shapes_of(wanted), shapes_of(own))
    _copy(wanted, own, matches)
    _copy({name: given[name] for name in given.keys() - wanted.keys()}, buffers, _by_name(buffers))
    if guesses := [f"{m.name} for {name}" for name, m in matches.items() if m.guessed]:
        print(f"The grader took your {', '.join(guesses)}. If that is wrong, rename yours.")
    return matches


def _by_name(names: dict[str, Any]) -> Matches:
    return {name: ParameterMatch(name, False, False) for name in names}


def _copy(values: dict[str, Any], own: dict[str, Any], matches: Matches) -> None:
    for name, value in values.items():
        target = own.get(matches[name].name)
        data = value.data.T if matches[name].transposed else value.data
        if target is None or target.shape != data.shape:
            if target is None or squeezed(target.shape) != squeezed(data.shape):
                raise lacking(name, tuple(value.shape), shapes_of(own))
            data = data.reshape(target.shape)
        target.data.copy_(data)


def _on_sample(cls: Any, given: dict[str, Any]) -> Matches | None:
    if not (fields := getattr(given, "sample", None)):
        return None
    # Kept on the class, so that it goes when the student's code is loaded anew.
    known: dict[Any, Matches] = vars(cls).get("_lossgrade_matches") or {}
    if (names := tuple(given)) not in known:
        # The case's own seed must give the same numbers, whether or not this runs.
        with sys.modules["torch"].random.fork_rng(devices=[]):
            known[names] = _best(cls, SampleUse(*fields))
        cls._lossgrade_matches = known
    return known[names]


def _best(cls: Any, sample: SampleUse) -> Matches:
    """The likeliest matching that makes the module right, or else the likeliest of all."""
    module = cls(*sample.arguments)
    first = matched(sample.shapes, shapes_of(trainable(module)))
    if sample.checksum and any(name != match.name for name, match in first.items()):
        for matches in islice(alternatives(first, sample.shapes), _MOST_TRIED):
            if not (found := _checksum(module, sample.shapes, matches, sample.inputs)):
                break
            if np.allclose(found, sample.checksum, 0, 1e-4 * sample.checksum[0]):
                return {name: match._replace(guessed=False) for name, match in matches.items()}
    return first


def _checksum(module: Any, shapes: Shapes, matches: Matches, inputs: list[Any]) -> list[float]:
    """The length of the first output and two projections of it, with fixed parameters."""
    torch, stream = sys.modules["torch"], np.random.default_rng(0)
    values = {
        name: torch.tensor(stream.normal(0, np.prod(shape[1:]) ** -0.5, shape))
        for name, (shape, _) in shapes.items()
    }
    with suppress(Exception), torch.no_grad():  # the cases will show what is wrong
        if any(getattr(each, "dtype", None) is torch.float64 for each in inputs):
            module.double()
        _copy(values, trainable(module), matches)
        output = module.eval()(*(x.clone() if hasattr(x, "clone") else x for x in inputs))
        flat = (output[0] if isinstance(output, tuple) else output).flatten().numpy(force=True)
        return [float(np.linalg.norm(flat)), *(stream.normal(size=(2, len(flat))) @ flat).tolist()]
    return []
