"""The ways in which each input might be drawn, as code, with the likeliest first."""

import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import chain, combinations

import numpy as np

from grader.authoring.drafting import notation
from grader.authoring.drafting.notation import Shape
from grader.authoring.drafting.reference import REQUIRED, Argument

_NAME = re.compile(r"""(?<![\w."'])[^\W\d]\w*\b(?![="'(])""")
_TENSORS = {"numpy": "{}", "torch": "tensor({})", "jax": "jnp.asarray({})"}
_TAKEN = {"d", "np", "jnp", "torch", "step", "tensor", "positive_definite"}


@dataclass
class Recipe:
    """An inputs function. Each variable has options, and one of them is chosen."""

    options: dict[str, list[str]] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    axes: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    unsure: set[str] = field(default_factory=set)  # variables of which the file tells nothing

    def add(self, variable: str, options: Sequence[str]) -> None:
        self.options[variable] = list(dict.fromkeys(options))
        self.chosen[variable] = options[0]

    def guesses(self) -> list[str]:
        """The inputs whose shape the file does not give, or whose kind only trials gave."""
        moved = {name for name, code in self.chosen.items() if code != self.options[name][0]}
        used = re.findall(r"(?m)^ +(\w+) = (?!d\.size\()", self.body())
        return [name for name in used if name in self.unsure | moved]

    def body(self) -> str:
        """Raises CycleError if two variables are defined by each other."""
        needs = {v: self.chosen.keys() & _NAME.findall(code) for v, code in self.chosen.items()}
        TopologicalSorter(needs).prepare()
        lines: dict[str, str] = {}

        def define(code: str) -> None:
            for name in _NAME.findall(code):
                if name in self.chosen and name not in lines:
                    define(self.chosen[name])
                    lines[name] = f"    {name} = {self.chosen[name]}\n"

        define(returned := ", ".join(self.returned))
        sizes = [name for name in lines if self.chosen[name].startswith("d.size(")]
        ordered = "".join(lines[name] for name in dict.fromkeys([*sizes, *lines]))
        returned = returned if len(self.returned) > 1 else f"({returned},)"
        return f"{ordered}    return {returned}\n"


class Candidates:
    """`calls` holds the arguments of the function or constructor under "", then those of steps."""

    def __init__(self, calls: Sequence[tuple[str, list[Argument]]], library: str) -> None:
        self.recipe, self._tensor = Recipe(), _TENSORS[library].format
        every = [each for _, listed in calls for top in listed for each in top.keys or [top]]
        self._shapes = [shape for each in every for shape in self._stated(each)[:1]]
        self._documented = bool(self._shapes)
        self._shapes = self._shapes or [("N", "D"), ("N",)]
        # A parameter that has the name of an axis, and no shape of its own, is that length.
        self._arrays = {each.name for each in every if self._stated(each)}
        self._axes: dict[str, str] = {}
        self._lengths(tuple(chain(*self._shapes)))
        self._lengths(tuple(filter(None, (notation.bound_in(each.text) for each in every))))
        self._every = every
        for method, listed in calls:
            # A backward pass shares the value of a parameter that its forward pass has too.
            once = {each.name: each for each in listed}
            variables = {name: self._variable(each) for name, each in once.items()}
            values = [variables[each.name] for each in listed]
            step = f"step({', '.join([repr(method), *values])})"
            self.recipe.returned += [step.replace("'", '"')] if method else values
        self._relate_axes()

    def _variable(self, argument: Argument) -> str:
        if argument.name in self._axes and argument.name not in self._arrays:
            return self._axes[argument.name]
        name = self._fresh(argument.name)
        self.recipe.add(name, ["None"])
        if argument.keys:
            entries = (f'"{key.name}": {self._variable(key)}' for key in argument.keys)
            self.recipe.add(name, ["{" + ", ".join(entries) + "}"])
            return name
        default = argument.default
        stays = [repr(default)] if isinstance(default, int | float | str | tuple | None) else []
        options = [*self._options(argument, name), *stays] or ["None"]
        self.recipe.add(name, ["None", *options] if default is None else options)
        return name

    def _options(self, argument: Argument, name: str) -> Iterator[str]:
        types, default, shapes = argument.types, argument.default, self._stated(argument)
        if choices := _choices(argument):
            quoted = dict.fromkeys(
                [*choices, *re.findall(r"""['"]([\w-]+)['"](?!:)""", argument.text)]
            )
            yield from (f"d.choice({list(each)})".replace("'", '"') for each in (quoted, choices))
        elif "generator" in types:
            yield "d.rng()"
        elif shapes and not isinstance(default, int | float):
            arrays = [code for each in shapes for code in self._arrays_of(each, argument, name)]
            # A tuple may be the shape itself, or have one number for each of those names.
            items = self._lengths(shapes[0]), ", ".join(["d.integer(1, 9)"] * len(shapes[0]))
            tuples = [f"({each},)" for each in items]
            yield from tuples + arrays if types == {"tuple"} else arrays + tuples[:1]
            if isinstance(example := argument.example, np.ndarray) and example.size <= 64:
                # The last resort keeps any structure that the example has.
                yield self._tensor(
                    f"np.array({example.tolist()}) * d.integer(1, 4) + d.integer(0, 4)"
                )
        elif "other" not in types:
            is_first = argument is self._every[0] and default is REQUIRED
            is_array = types & {"array", "list"} or (
                not types and (is_first or not self._documented)
            )
            self.recipe.unsure |= {name} if is_array or not types else set()
            arrays = [
                code
                for shape in self._guessed_shapes(argument)
                for code in self._arrays_of(shape, argument, name)[: 6 if len(shape) < 3 else 4]
            ]
            scalars = list(self._scalars(argument))
            yield from arrays + scalars if is_array else scalars
            yield from arrays if types <= {"tuple"} else ()

    def _stated(self, argument: Argument) -> list[Shape]:
        """An example's shape comes last, with one name for each of its lengths."""
        shapes = notation.shapes_in(argument.text)
        if isinstance(argument.example, np.ndarray | list) and (shape := _shape(argument.example)):
            shapes += [tuple(f"N{n}" if n > 1 else "1" for n in shape), tuple(map(str, shape))]
        return shapes

    def _guessed_shapes(self, argument: Argument) -> list[Shape]:
        """First those of the parameters that its passages name."""
        words, axes = re.findall(r"\w+", argument.text), list(self._axes)[:5]
        named = [s for each in self._every if each.name in words for s in self._stated(each)[:1]]
        named += [(f"len_{argument.name}",)] * ("list" in argument.types)
        parts = (shape for count in (1, 2, 3) for shape in combinations(axes, count))
        return list(dict.fromkeys([*named, *self._shapes, *parts, *((a, "1") for a in axes)]))

    def _arrays_of(self, shape: Shape, argument: Argument, name: str) -> list[str]:
        axes, types = self._lengths(shape), argument.types
        unit, bits = f"d.uniform({axes}, low=0.05, high=0.95)", f"d.integers({axes}, below=2)"
        # A label usually counts along an axis that this array lacks, or up to a parameter.
        others = [self._axes[axis] for axis in reversed(self._axes) if axis not in shape]
        counts = [a.name for a in self._every if a.types <= {"int"} and not self._stated(a)]
        bounds = [*others, *counts, *(self._axes[axis] for axis in shape if axis in self._axes)]
        whole = [f"d.integers({axes}, below={each})" for each in bounds if each != argument.name]
        whole += [bits, *[f"d.rng().permutation({axes}) % 2"] * (len(shape) == 1)]
        masks = [f"d.mask({axes})", f"~d.mask({axes})"]
        square = len(shape) == 2 and shape[0] == shape[1]
        kinds = [
            f"d.floats({axes})",
            *[f"positive_definite(d, {self._lengths(shape[:1])})"] * square,
        ]
        kinds += [*masks, whole[0]] if not self._stated(argument) else []
        kinds += [unit, f"d.probabilities({axes}, zeros=False)", f"np.sort({unit})"]
        kinds += [f"d.floats({axes}, scale=50)", f"{bits} * 1.0"]
        kinds += [] if shape[-1].isdecimal() and shape[-1] != "1" else masks + whole
        if "bool" in types:
            kinds = masks
        elif "int" in types and "float" not in types:
            is_mask = re.search(
                rf"\b{argument.name}(\.bool\(| == 0)|logical_\w+\({argument.name}", argument.code
            )
            kinds = [f"{masks[0]} * 1"] if is_mask else [*whole, f"{masks[0]} * 1"]
        # Code with `1 - y` is taken to expect 0 and 1, and code with `1 - y * s` to expect signs.
        if found := re.search(rf"\b1(?:\.0)? - {argument.name}\b(?!\.| \*\*)( \*)?", argument.code):
            kinds = [f"2.0 * {bits} - 1" if found[1] else f"{bits} * 1.0", unit, *kinds]
            self.recipe.unsure.add(name)
        self.recipe.unsure |= {name} if _two_labels(argument, shape) else set()
        return list(map(self._tensor, dict.fromkeys([*self._noted(shape, argument), *kinds])))

    def _noted(self, shape: Shape, argument: Argument) -> Iterator[str]:
        """The values that its notation or its example gives."""
        axes, text = self._lengths(shape), argument.text
        if bound := notation.bound_in(text):
            yield f"d.integers({axes}, below={self._lengths((bound,))})"
        if values := notation.values_in(text) or _two_labels(argument, shape):
            picks = f"d.integers({axes}, below={len(values)})"
            picks = picks if values == [0, 1] else f"np.array({values})[{picks}]"
            yield picks if "int" in argument.types else f"{picks} * 1.0"
            yield picks
        if limits := notation.range_in(text):
            yield f"d.uniform({axes}, low={limits[0]:g}, high={limits[1]:g})"

    def _scalars(self, argument: Argument) -> Iterator[str]:
        default = argument.default if argument.default is not REQUIRED else argument.example
        low, high = notation.range_in(argument.text) or (0.1, 2)
        if isinstance(default, float) and default > 0:
            low, high = (0.1, 0.9) if default < 1 else (default / 2, default * 2)
            low = 0.001 if default < 0.1 else low
        elif re.search(rf"\b1(\.0)? - {argument.name}\b", argument.code):
            low, high = 0.1, 0.9
        types, axes = argument.types, self._axes.values()
        reals = [f"d.number({low:g}, {high:g})", "d.number(0.1, 0.9)", "d.number(0.001, 0.01)"]
        whole = [
            "d.integer(1, 3)",
            "d.integer(0, 1)",
            "d.integer(2, 4)",
            "d.integer(12, 16)",
            "2 * d.integer(1, 2) + 1",
        ]
        whole += [*axes, *(f"d.integer({n}, {a}{' - 1' * (not n)})" for n in (1, 0) for a in axes)]
        if "bool" in types:
            yield "d.choice([False, True])"
            return
        kinds = reals if "float" in types else whole if "int" in types else reals + whole
        tuples = [f"({', '.join([each] * n)})" for each in (kinds[0], whole[0]) for n in (2, 3, 4)]
        yield from kinds + tuples

    def _lengths(self, shape: Shape) -> str:
        return _NAME.sub(lambda name: self._axis(name[0]), ", ".join(shape))

    def _axis(self, name: str) -> str:
        if name not in self._axes:
            self._axes[name] = variable = self._fresh(name, self._arrays)
            self.recipe.axes.append(variable)
            limits = ("", ", least=2", ", least=4")
            self.recipe.add(variable, [f'd.size("{name}"{limit})' for limit in limits])
        return self._axes[name]

    def _relate_axes(self) -> None:
        """Docstrings give one length two names, and leave products and multiples unsaid."""
        recipe = self.recipe
        counts = [name for name, options in recipe.options.items() if "d.integer(1, 3)" in options]
        products = [self._lengths(s[1:]).replace(",", " *") for s in self._shapes if len(s) > 2]
        for axis in recipe.axes[::-1]:
            size, others = recipe.chosen[axis], [each for each in recipe.axes if each != axis]
            recipe.options[axis][1:1] = [*(f"{n} * {size}" for n in counts[:3]), *others, *products]
            recipe.options[axis] += [*(f"{other} + {size}" for other in others), f"2 * {size}"]
            recipe.options[axis] += [f"2 * {size} + 1", "2", "3", "4"]

    def _fresh(self, name: str, others: set[str] | None = None) -> str:
        taken = {*_TAKEN, *keyword.kwlist, *self.recipe.options, *(others or ())}
        endings = ["", "_" * (name not in self.recipe.options), *range(2, len(taken))]
        names = (f"{name}{ending}" for ending in endings)
        return next(each for each in names if each not in taken and each.isidentifier())


def _choices(argument: Argument) -> list[str]:
    """The strings of a `Literal`, or those with which the code compares it."""
    tests = rf"\b{argument.name}(?:'\])? (?:[=!]= ('[^']*')|(?:not )?in [(\[{{]('.*?')[)\]}}])"
    found = [*map("".join, re.findall(tests, argument.code))]
    found += re.findall(r"Literal\[(.*?)\]", argument.text)
    given = [each for each in (argument.default, argument.example) if isinstance(each, str)]
    return list(dict.fromkeys([*given, *re.findall(r"'([^']*)'", " ".join(found))]))


def _shape(value: object) -> tuple[int, ...]:
    return np.array(value, dtype=object).shape


def _two_labels(argument: Argument, shape: Shape) -> list[int]:
    """Those of a vector, if its example holds just those, or its text has `0/1` or `-1 or 1`."""
    if sum(axis != "1" for axis in shape) > 1:
        return []
    seen = set(argument.example.flat) if isinstance(argument.example, np.ndarray) else set()
    if found := re.search(
        r"(?<![\w.])([-+]?[01])(?: \w{1,4} |/)([-+]?[01])(?!\.?\d)", argument.text
    ):
        seen = set(map(int, found.groups()))
    return next((pair for pair in ([0, 1], [-1, 1]) if seen == {*pair}), [])
