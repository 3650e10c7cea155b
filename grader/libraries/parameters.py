"""Loads the reference's parameters into a student's module, whatever the student calls them."""

import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

Shapes = dict[str, list[Any]]  # the shape, and the starting value if that is a constant


class Parameters(dict[str, Any]):
    """Tensors by name. `sample` holds arguments for the class, and the shapes that they give.

    Names are matched on the sample, whose axes differ in length: in one case, a square matrix
    would not show whether it is transposed.
    """

    sample: tuple[list[Any], Shapes] | None = None


class ParameterError(Exception):
    pass


class Match(NamedTuple):
    name: str  # the student's
    transposed: bool
    guessed: bool  # another parameter had the same shape and as good a claim


def shapes_of(tensors: dict[str, Any]) -> Shapes:
    return {name: [list(each.shape), _constant(each.detach())] for name, each in tensors.items()}


def trainable(module: Any) -> dict[str, Any]:
    return {name: each for name, each in module.named_parameters() if each.requires_grad}


def load(module: Any, given: dict[str, Any]) -> dict[str, Match]:
    """Buffers that are given are loaded too, by their exact names."""
    own = trainable(module)
    buffers = {} if own.keys() == given.keys() else dict(module.named_buffers())
    wanted = {name: value for name, value in given.items() if name not in buffers}
    if [(n, p.shape) for n, p in own.items()] == [(n, p.shape) for n, p in wanted.items()]:
        matches = {name: Match(name, False, False) for name in own}
        if any(p.ndim == 2 and p.shape[0] == p.shape[1] for p in own.values()):
            matches = _on_sample(module, given) or matches
    else:
        matches = _on_sample(module, given) or _matched(shapes_of(wanted), shapes_of(own))
    for name, value in given.items():
        match = matches.get(name)
        target = own.get(match.name) if match else buffers[name]
        value = value.T if match and match.transposed else value
        if target is None or (
            target.shape != value.shape and _squeezed(target.shape) != _squeezed(value.shape)
        ):
            raise _lacking(name, tuple(given[name].shape), shapes_of(own))
        target.data.copy_(
            value.data if value.shape == target.shape else value.data.reshape(target.shape)
        )
    if guesses := [f"{m.name} for {name}" for name, m in matches.items() if m.guessed]:
        print(f"The grader took your {', '.join(guesses)}. If that is wrong, rename yours.")
    return matches


def _on_sample(module: Any, given: dict[str, Any]) -> dict[str, Match] | None:
    if not (sample := getattr(given, "sample", None)):
        return None
    # Kept on the class, so that it goes when the student's code is loaded anew.
    known: dict[Any, dict[str, Match]]
    known = vars(type(module)).get("_lossgrade_matches") or {}
    if (names := tuple(given)) not in known:
        built = type(module)(*sample[0])
        known[names] = _matched(sample[1], shapes_of(trainable(built)))
        type(module)._lossgrade_matches = known
    return known[names]


def _matched(wanted: Shapes, own: Shapes) -> dict[str, Match]:
    """The best claims first: by name, shape, starting value, likeness of name, and order."""
    claims = sorted(
        (claim, place, other_place, name, other)
        for place, name in enumerate(wanted)
        for other_place, other in enumerate(own)
        if (claim := _claim(name, other, wanted, own))
    )
    matches: dict[str, Match] = {}
    while claims:
        best, _, _, name, other = claims[0]
        rivals = [each for each in claims if each[3] == name or each[4] == other]
        guessed = name != other and sum(each[0][:3] == best[:3] for each in rivals) > 1
        matches[name] = Match(other, best[2], guessed)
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
    other_layer = re.findall(r"\.(\d+)\.", name) != re.findall(r"\.(\d+)\.", other)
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
