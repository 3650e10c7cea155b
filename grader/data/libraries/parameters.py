"""Loads the reference's parameters into a student's module, whatever the student calls them."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from itertools import combinations, islice
from typing import Any, NamedTuple

import numpy as np

Shapes = dict[str, list[Any]]  # the shape, and the starting value if that is a constant
_LAYER = re.compile(r"\.(\d+)\.")
_MOST_TRIED = 200


class ParameterError(Exception):
    pass


class ParameterMatch(NamedTuple):
    name: str  # the student's
    transposed: bool
    guessed: bool  # another parameter had the same shape and as good a claim


Matches = dict[str, ParameterMatch]  # by the reference's name


def _shapes_of(tensors: dict[str, Any]) -> Shapes:
    return {name: [list(each.shape), _constant(each.detach())] for name, each in tensors.items()}


def _alternatives(first: Matches, wanted: Shapes) -> Iterator[Matches]:
    """`first`, then ever more of its parameters exchanged. Exact names stay as they are."""
    free = [name for name, match in first.items() if name != match.name]
    shape = {name: _squeezed(wanted[name][0]) for name in free}
    # A layer's weight and bias go together, and so do the like parts of repeated layers.
    swaps: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for one, two in combinations(free, 2):
        if shape[one] == shape[two] and _LAYER.findall(one) == _LAYER.findall(two):
            owners = (_LAYER.sub(".", name).rpartition(".")[0] or name for name in (one, two))
            swaps.setdefault(tuple(owners), []).append((one, two))
    square = [name for name in free if len(shape[name]) == 2 and len(set(shape[name])) == 1]
    found, seen = [first], {tuple(first.values())}
    for matches in found:
        yield matches
        moves = [
            {a: matches[b] for pair in pairs for a, b in (pair, pair[::-1])}
            for pairs in swaps.values()
        ]
        moves.append({n: matches[n]._replace(transposed=not matches[n].transposed) for n in square})
        for other in (matches | move for move in moves):
            is_whole = len({match.name for match in other.values()}) == len(other)
            if is_whole and tuple(other.values()) not in seen:
                seen.add(tuple(other.values()))
                found.append(other)


def _matched(wanted: Shapes, own: Shapes) -> Matches:
    """The best claims first: by name, shape, starting value, likeness of name, and order."""
    claims = sorted(
        (claim, place, other_place, name, other)
        for place, name in enumerate(wanted)
        for other_place, other in enumerate(own)
        if (claim := _claim(name, other, wanted, own))
    )
    matches: Matches = {}
    while claims:
        best, _, _, name, other = claims[0]
        rivals = [each for each in claims if each[3] == name or each[4] == other]
        guessed = name != other and sum(each[0][:3] == best[:3] for each in rivals) > 1
        matches[name] = ParameterMatch(other, best[2], guessed)
        claims = [each for each in claims if each not in rivals]
    for name in (name for name in wanted if name not in matches):
        raise _lacking(name, tuple(wanted[name][0]), own)
    for extra in sorted(own.keys() - {match.name for match in matches.values()}):
        raise ParameterError(
            f"Your module has the parameter `{extra}`, which the exercise does not ask for. "
            f"Expected: {_listed(wanted)}."
        )
    return matches


def _claim(name: str, other: str, wanted: Shapes, own: Shapes) -> tuple[Any, ...] | None:
    """Smaller is better. None where the shapes do not fit."""
    (shape, start), (own_shape, own_start) = wanted[name], own[other]
    transposed = _squeezed(shape) != _squeezed(own_shape)
    if transposed and (len(shape) != 2 or shape[::-1] != own_shape):
        return None
    # Layers keep their numbers, however the lists that hold them are named.
    other_layer = _LAYER.findall(name) != _LAYER.findall(other)
    first = name != other, other_layer
    likeness = SequenceMatcher(None, _stem(name), _stem(other)).find_longest_match().size
    return first, start != own_start, transposed, -_shared(name, other), -likeness * (likeness > 2)


def _stem(name: str) -> str:
    return re.sub(r"weights?|bias|proj(ection)?|linear|layers?", "", name.lower())


def _shared(name: str, other: str) -> int:
    """How many words begin alike, as `q_proj`, `W_q`, `wq` and `query` do."""
    one, two = (
        {word[0] for word in re.findall(r"[a-z]+|\d", re.sub(r"\b[wb](?=\w\b|_)", "", _stem(each)))}
        for each in (name, other)
    )
    return len(one & two)


def _constant(tensor: Any) -> float | None:
    same = tensor.numel() > 1 and bool((tensor == tensor.flatten()[0]).all())
    return float(tensor.flatten()[0]) if same else None


def _squeezed(shape: Any) -> list[int]:
    return [length for length in shape if length != 1]


def _lacking(name: str, shape: tuple[int, ...], own: Shapes) -> ParameterError:
    return ParameterError(
        f"Your module has no parameter to hold `{name}`, of shape {shape}. It has {_listed(own)}. "
        "A parameter is an `nn.Parameter` or part of a layer, set as an attribute in `__init__`."
    )


def _listed(shapes: Shapes) -> str:
    return ", ".join(f"`{name}` {tuple(shape)}" for name, (shape, _) in shapes.items()) or "none"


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
    """Runs the reference's module, whose parameters it overwrites."""
    shapes = _shapes_of(trainable(module))
    return SampleUse(arguments, shapes, inputs, _checksum(module, shapes, _by_name(shapes), inputs))


def load(module: Any, given: dict[str, Any]) -> Matches:
    """Buffers that are given are loaded too, by their exact names."""
    own = trainable(module)
    buffers = {} if own.keys() == given.keys() else dict(module.named_buffers())
    wanted = {name: value for name, value in given.items() if name not in buffers}
    matches = _on_sample(type(module), given) or _matched(_shapes_of(wanted), _shapes_of(own))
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
            if target is None or _squeezed(target.shape) != _squeezed(data.shape):
                raise _lacking(name, tuple(value.shape), _shapes_of(own))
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
    first = _matched(sample.shapes, _shapes_of(trainable(module)))
    if sample.checksum and any(name != match.name for name, match in first.items()):
        for matches in islice(_alternatives(first, sample.shapes), _MOST_TRIED):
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
