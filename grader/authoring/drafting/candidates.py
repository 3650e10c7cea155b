"""The ways in which each input might be drawn, as code, with the likeliest first."""

import json
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import chain, combinations, permutations, product

import numpy as np

from grader.authoring.drafting import notation
from grader.authoring.drafting.notation import Shape
from grader.authoring.drafting.reference import REQUIRED, Argument

_NAME = re.compile(r"""(?<![\w."'])[^\W\d]\w*\b(?![="'(])""")
TENSORS = {"numpy": "{}", "torch": "tensor({})", "jax": "jnp.asarray({})"}
_TAKEN = {"d", "np", "jnp", "torch", "step", "formula", "tensor", "positive_definite"}


@dataclass
class Recipe:
    """An inputs function. Each variable has options, and one of them is chosen."""

    options: dict[str, list[str]] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    axes: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    together: list[dict[str, str]] = field(default_factory=list)  # options to try at once
    told: set[str] = field(default_factory=set)  # the lines that follow from the file's notation

    def add(self, variable: str, options: Sequence[str]) -> None:
        self.options[variable] = list(dict.fromkeys(options))
        self.chosen[variable] = options[0]

    def guesses(self) -> list[str]:
        lines = re.findall(r"(?m)^ +(\w+ = (?!d\.size\(|\{).*)", self.body())
        return [line for line in lines if line not in self.told]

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
        self.recipe, self._tensor = Recipe(), TENSORS[library]
        every = [each for _, listed in calls for top in listed for each in top.keys or [top]]
        self._shapes = [shape for each in every for shape in self._stated(each)[:1]]
        self._documented = bool(self._shapes)
        self._shapes = self._shapes or [("N", "D"), ("N",)]
        # A parameter that has the name of an axis, and no shape of its own, is that length.
        self._arrays = {each.name for each in every if self._stated(each)}
        self._axes: dict[str, str] = {}
        self._lengths(tuple(chain(*self._shapes)))
        self._lengths(tuple(chain(*(notation.limits_in(each.name, each.text) for each in every))))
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
        stays = [] if default is REQUIRED else [repr(default)]
        options = [*self._options(argument, name), *stays] or ["None"]
        if isinstance(default, bool | float) or argument.types in ({"bool"}, {"generator"}):
            self.recipe.told.add(f"{name} = {options[0]}")
        self.recipe.add(name, ["None", *options] if default is None else options)
        return name

    def _options(self, argument: Argument, name: str) -> Iterator[str]:
        types, default, shapes = argument.types, argument.default, self._stated(argument)
        if counts := argument.uses(r"X\((.*)\)"):
            yield from _formulas(counts[0].count(",") + 1)
        elif choices := _choices(argument):
            quoted = [*choices, *re.findall(r"""['"]([\w-]+)['"](?!:)""", argument.text)]
            yield from (f"d.choice({json.dumps([*dict.fromkeys(c)])})" for c in (quoted, choices))
        elif "generator" in types:
            yield "d.rng()"
        elif shapes and not isinstance(default, int | float):
            arrays = [code for each in shapes for code in self._arrays_of(each, argument, name)]
            # A tuple may be the shape itself, or have one number for each of those names.
            items = self._lengths(shapes[0]), ", ".join(["d.integer(1, 3)"] * len(shapes[0]))
            tuples = [f"({each},)" for each in items]
            is_tuple = "tuple" in types and "array" not in types
            yield from tuples + arrays if is_tuple else arrays + tuples
            yield from (self._arrays_of(s, argument, "")[0] for s in self._guessed_shapes(argument))
        elif "other" not in types:
            is_first = argument is self._every[0] and default is REQUIRED
            is_likely = is_first or not self._documented or self._named(argument)
            is_array = types & {"array", "list"} or (is_likely and not types)
            arrays = [
                code
                for shape in self._guessed_shapes(argument)
                for code in self._arrays_of(shape, argument, "")[:5]
            ]
            scalars = self._scalars(argument)
            is_tuple = bool(argument.uses(r"unpack\(X")) and "array" not in types
            yield from arrays + scalars if is_array and not is_tuple else scalars
            yield from arrays if types <= {"tuple"} else ()

    def _stated(self, argument: Argument) -> list[Shape]:
        """An example's shape comes last, with one name for each of its lengths."""
        shapes = notation.shapes_in(argument.text)
        if isinstance(argument.example, np.ndarray | list):
            shape = np.array(argument.example, dtype=object).shape
            shapes += [tuple(f"N{n}" if n > 1 else "1" for n in shape), tuple(map(str, shape))]
        return list(filter(None, shapes))

    def _named(self, argument: Argument) -> list[Shape]:
        """The shapes of the parameters that its passages name."""
        words = re.findall(r"\w+", argument.text)
        return [s for each in self._every if each.name in words for s in self._stated(each)[:1]]

    def _guessed_shapes(self, argument: Argument) -> list[Shape]:
        named, axes = self._named(argument), list(self._axes)[:5]
        named += [(f"len_{argument.name}",)] * ("list" in argument.types)
        parts = (shape for count in (1, 2, 3) for shape in combinations(axes, count))
        return list(
            dict.fromkeys(
                [*named, *self._shapes, *parts, *((a, b) for a in axes for b in ("1", a))]
            )
        )

    def _arrays_of(self, shape: Shape, argument: Argument, name: str) -> list[str]:
        """What its notation gives, then what the code's use of it suggests, and then the rest."""
        axes, types, kinds = self._lengths(shape), argument.types, argument.kinds
        unit, bits = f"d.uniform({axes}, low=0.05, high=0.95)", f"d.integers({axes}, below=2)"
        # A label usually counts up to a parameter, or along an axis that this array lacks.
        others = [self._axes[axis] for axis in reversed(self._axes) if axis not in shape]
        counts = [a.name for a in self._every if a.types == {"int"} and not self._stated(a)]
        bounds = [*others, *counts, *(self._axes[axis] for axis in shape if axis in self._axes)]
        whole = [f"d.integers({axes}, below={each})" for each in bounds if each != argument.name]
        whole += [bits, *[f"d.rng().permutation({axes}) % 2"] * (len(shape) == 1)]
        masks, shares = (
            [f"d.mask({axes})", f"~d.mask({axes})"],
            f"d.probabilities({axes}, zeros=False)",
        )
        rows, last = self._lengths(shape[:-1]), self._lengths(shape[-1:])
        is_square, is_wide = shape[:-1] == shape[-1:], bool(rows) and last != "1"
        is_share = "weights" in kinds and "bits" not in kinds and last != "1"
        by_kind = {
            "definite": [f"positive_definite(d, {last})"] * is_square,
            "corners": [f"np.sort({unit})"] * (last in ("4", "6")),
            "mask": [*masks, f"{masks[0]} * 1"],
            "index": whole + masks,
            "positive": [shares] * is_share + [unit],
            "signs": [f"2.0 * {bits} - 1"],
            "bits": [bits if "int" in types else f"{bits} * 1.0", unit],
            "labels": [f"d.integers({axes}, below={n})" for n in (*counts[:1], *others[:1], 3)],
            "weights": [f"np.eye({last})[d.integers({rows}, below={last})]"] * is_wide + [shares],
        }
        rest = [f"d.floats({axes})", *by_kind["definite"], unit, whole[0], *masks, shares]
        rest += [f"np.sort({unit})", f"d.floats({axes}, scale=50)", f"{bits} * 1.0", *whole]
        noted = [*self._noted(shape, argument), *masks * ("bool" in types)]
        used = [code for kind, codes in by_kind.items() if kind in kinds for code in codes]
        if "float" in types:
            used, rest = (
                [each for each in part if each not in whole + masks] for part in (used, rest)
            )
        elif "int" in types:
            used, rest = (
                [each for each in used if "integers" in each or "* 1" in each],
                whole,
            )
        form = "({}).tolist()" if types & {"list", "array"} == {"list"} else self._tensor
        # A pair such as `0 and 1` may be two labels or the ends of a range, so it is a guess.
        told = (each for each in noted if "below=2" not in each or "{" in argument.text)
        self.recipe.told |= {f"{name} = {form.format(each)}" for each in told}
        every = dict.fromkeys([*noted, *used, *rest])
        return [each.format(code) for each in dict.fromkeys([form, self._tensor]) for code in every]

    def _noted(self, shape: Shape, argument: Argument) -> Iterator[str]:
        """The values that its notation or its example gives."""
        axes, text = self._lengths(shape), argument.text
        if ends := self._limits(argument):
            below = ends[1][:-4] if ends[1].endswith(" - 1") else f"{ends[1]} + 1"
            shifted = f"d.integers({axes}, below={below} - {ends[0]}) + {ends[0]}"
            shifted = shifted.replace(" + 1 - 1)", ")")
            yield f"d.integers({axes}, below={below})" if ends[0] == "0" else shifted
        seen = set(argument.example.flat) if isinstance(argument.example, np.ndarray) else set()
        labels = next((pair for pair in ([0, 1], [-1, 1]) if seen == {*pair}), [])
        if values := notation.values_in(text) or labels * (len({*shape} - {"1"}) == 1):
            picks = f"d.integers({axes}, below={len(values)})"
            picks = picks if values == [0, 1] else f"np.array({values})[{picks}]"
            yield picks if "int" in argument.types else f"{picks} * 1.0"
            yield picks
        if limits := notation.range_in(text):
            yield f"d.uniform({axes}, low={limits[0]:g}, high={limits[1]:g})"

    def _limits(self, argument: Argument) -> list[str]:
        """Those of whole numbers. Ends such as 0 and 1 may be those of real numbers."""
        ends = notation.limits_in(argument.name, argument.text)
        is_whole = "int" in argument.types or _NAME.search(" ".join(ends))
        return [self._lengths((e,)) for e in ends if is_whole and "float" not in argument.types]

    def _scalars(self, argument: Argument) -> list[str]:
        default = argument.default if argument.default is not REQUIRED else argument.example
        low, high = notation.range_in(argument.text) or (
            0.1,
            0.9 if "bits" in argument.kinds else 2,
        )
        if isinstance(default, float) and default > 0:
            low, high = (0.1, 0.9) if default < 1 else (default / 2, default * 2)
            low = 0.001 if default < 0.1 else low
        types, axes = argument.types, self._axes.values()
        if "bool" in types:
            return ["d.choice([False, True])"]
        reals = [f"d.number({low:g}, {high:g})", "d.number(0.1, 0.9)", "d.number(0.001, 0.01)"]
        places = [f"d.integer(0, {axis} - 1)" for axis in axes]
        whole = places * ("index" in argument.kinds)
        whole += [f"d.integer{ends}" for ends in ((1, 3), (0, 1), (2, 4), (12, 16))]
        whole += [
            "1",
            "2 * d.integer(1, 2) + 1",
            *axes,
            *(f"d.integer(1, {a})" for a in axes),
            *places,
        ]
        kinds = reals if "float" in types else whole if "int" in types else reals + whole
        if ends := self._limits(argument):
            kinds = [f"d.integer({', '.join(ends)})", *kinds]
        counts = [int(each) for each in argument.uses(r"unpack\(X, (\d+)")]
        counts += [len(default)] if isinstance(default, tuple | list) else []
        items = dict.fromkeys(["d.integer(1, 3)", "d.integer(4, 9)", reals[0]])
        tuples = [f"({', '.join([each] * n)},)" for n in (*counts, 2, 3, 4) for each in items]
        return tuples + kinds if counts else kinds + tuples

    def _lengths(self, shape: Shape) -> str:
        return _NAME.sub(lambda name: self._axis(name[0]), ", ".join(shape))

    def _axis(self, name: str) -> str:
        if name not in self._axes:
            self._axes[name] = variable = self._fresh(name, self._arrays)
            self.recipe.axes.append(variable)
            limits = ("", ", least=2", ", least=4", ", most=3")
            self.recipe.add(variable, [f'd.size("{name}"{limit})' for limit in limits])
        return self._axes[name]

    def _relate_axes(self) -> None:
        """Docstrings give one length two names, and leave products and multiples unsaid."""
        recipe = self.recipe
        counts = [name for name, options in recipe.options.items() if "d.integer(1, 3)" in options]
        products = [self._lengths(s[1:]).replace(",", " *") for s in self._shapes if len(s) > 2]
        for axis in recipe.axes[::-1]:
            size, others = recipe.chosen[axis], [each for each in recipe.axes if each != axis]
            recipe.options[axis] += [f"{n} * {size}" for n in counts[:3]] + others + products
            recipe.options[axis] += [f"{other} + {size}" for other in others + counts[:3]]
            recipe.options[axis] += [f"2 * {size}", f"2 * {size} + 1", "2", "3", "4"]
        # A window fits when its own axes are short, and those of the other array are long.
        for long, short in permutations([(), *dict.fromkeys(self._shapes)], 2):
            own = {
                axis: 2 if axis in long else 3
                for axis in self._axes
                if (axis in long) != (axis in short)
            }
            move = {self._axes[a]: recipe.options[self._axes[a]][n] for a, n in own.items()}
            recipe.together += [move] * bool(long)

    def _fresh(self, name: str, others: set[str] | None = None) -> str:
        taken = {*_TAKEN, *keyword.kwlist, *self.recipe.options, *(others or ())}
        endings = ["", "_" * (name not in self.recipe.options), *range(2, len(taken))]
        names = (f"{name}{ending}" for ending in endings)
        return next(each for each in names if each not in taken and each.isidentifier())


def _choices(argument: Argument) -> list[str]:
    """The strings of a `Literal`, or those with which the code compares it or looks it up."""
    found = argument.uses(r"X (?:[=!]= ('[^']*')|(?:not )?in [(\[{]('.*?')[)\]}])")
    found += re.findall(r"Literal\[(.*?)\]", argument.text)
    if "other" in argument.types and "index" in argument.kinds:
        found += re.findall(r"'\w+':", argument.code)
    given = [each for each in (argument.default, argument.example) if isinstance(each, str)]
    return list(dict.fromkeys([*given, *re.findall(r"'([^']*)'", " ".join(found))]))


def _formulas(count: int) -> Iterator[str]:
    """A smooth loss of one of the arguments, its gradient, or both."""
    names = [f"x{place}" for place in range(count)]
    loss, slope = "np.sum(a * np.sin({0}))", "a * np.cos({0})"
    for form, name in product([loss, slope, f"({loss}, {slope})", "a * {0} ** 2"], names):
        yield f'formula("lambda {", ".join(names)}: {form.format(name)}", a=d.number(0.5, 2))'
