"""Works out which of a student's parameters stands for which of the reference's."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any, NamedTuple

Shapes = dict[str, list[Any]]  # the shape, and the starting value if that is a constant
_LAYER = re.compile(r"\.(\d+)\.")


class ParameterError(Exception):
    pass


class ParameterMatch(NamedTuple):
    name: str  # the student's
    transposed: bool
    guessed: bool  # another parameter had the same shape and as good a claim


Matches = dict[str, ParameterMatch]  # by the reference's name


def shapes_of(tensors: dict[str, Any]) -> Shapes:
    return {name: [list(each.shape), _constant(each.detach())] for name, each in tensors.items()}


def alternatives(first: Matches, wanted: Shapes) -> Iterator[Matches]:
    """`first`, then ever more of its parameters exchanged. Exact names stay as they are."""
    free = [name for name, match in first.items() if name != match.name]
    shape = {name: squeezed(wanted[name][0]) for name in free}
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


def matched(wanted: Shapes, own: Shapes) -> Matches:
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
        raise lacking(name, tuple(wanted[name][0]), own)
    for extra in sorted(own.keys() - {match.name for match in matches.values()}):
        raise ParameterError(
            f"Your module has the parameter `{extra}`, which the exercise does not ask for. "
            f"Expected: {_listed(wanted)}."
        )
    return matches


def _claim(name: str, other: str, wanted: Shapes, own: Shapes) -> tuple[Any, ...] | None:
    """Smaller is better. None where the shapes do not fit."""
    (shape, start), (own_shape, own_start) = wanted[name], own[other]
    transposed = squeezed(shape) != squeezed(own_shape)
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


def squeezed(shape: Any) -> list[int]:
    return [length for length in shape if length != 1]


def lacking(name: str, shape: tuple[int, ...], own: Shapes) -> ParameterError:
    return ParameterError(
        f"Your module has no parameter to hold `{name}`, of shape {shape}. It has {_listed(own)}. "
        "A parameter is an `nn.Parameter` or part of a layer, set as an attribute in `__init__`."
    )


def _listed(shapes: Shapes) -> str:
    return ", ".join(f"`{name}` {tuple(shape)}" for name, (shape, _) in shapes.items()) or "none"
