"""The ways in which each input might be drawn, as code, with the likeliest first."""

import json
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, combinations, permutations, product
from operator import itemgetter

import numpy as np

from grader.authoring.drafting import notation
from grader.authoring.drafting.notation import Shape
from grader.authoring.drafting.reference import REQUIRED, Argument

_NAME = re.compile(r"""(?<![\w."'])[^\W\d]\w*\b(?![="'(])""")
TENSORS = {"numpy": "{}", "torch": "tensor({})", "jax": "jnp.asarray({})"}
Move = dict[str, str]  # other options for some variables
ARRAYS = r"d\.(floats|uniform|integers|mask|probabilities)|positive_definite"
_DRAWN = r"\bd[.,]"  # in the code of an option that is no constant
_COUNT = "d.integer(1, 3)"
_TAKEN = {"d", "np", "jnp", "torch", "step", "formula", "tensor", "positive_definite"}


@dataclass
class Recipe:
    """An inputs function. Each variable has options, and one of them is chosen."""

    options: dict[str, list[str]] = field(default_factory=dict)
    chosen: dict[str, str] = field(default_factory=dict)
    axes: list[str] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)
    together: list[Move] = field(default_factory=list)  # options to try at once
    told: set[str] = field(default_factory=set)  # the lines that follow from the file's notation

    def add(self, variable: str, options: Sequence[str]) -> None:
        self.options[variable] = list(dict.fromkeys(options))
        self.chosen[variable] = options[0]

    def guesses(self) -> list[str]:
        lines = re.findall(r"(?m)^ +(\w+ = (?!d\.size\(|\{).*)", self.body())
        return [line for line in lines if line not in self.told]

    def inputs(self) -> list[str]:
        """The variables that are drawn or might be, apart from axes."""
        names = re.findall(rf"(?m)^ +(\w+) = (?=None$|.*{_DRAWN})", self.body())
        return [name for name in names if name not in self.axes]

    def narrowed(self, draw: str) -> Move:
        """For each array of any real numbers, its first option with that kind of draw."""
        reals = [name for name, code in self.chosen.items() if "d.floats(" in code]
        return {name: code for name in reals for code in self.options[name][::-1] if draw in code}

    def repairs(self, is_bold: bool) -> list[Move]:
        """The likeliest first. Bold ones, such as constants or equal axes, weaken the cases."""
        free = [name for name, code in self.chosen.items() if code.startswith("d.size(")]
        ranked = [(1, {n: move[n] for n in free if n in move}) for move in self.together]
        ranked += [(1, self.narrowed("d.uniform"))]
        for name, options in self.options.items():
            for rank, option in enumerate(options):
                alike = {each: option for each, its in self.options.items() if option in its}
                if is_bold or (_is_like(option, options[0]) and "+ d.size" not in option):
                    ranked += [(rank, {name: option}), (rank + 4, alike)]
        return list({repr(move): move for _, move in sorted(ranked, key=itemgetter(0))}.values())

    def widenings(self, idle: list[str]) -> list[Move]:
        """Other options for each idle input, and other sizes for the numbers that it may meet."""
        sizes = r"d\.(number|integer)\(|scale=" if idle else r"d\.number\("
        ranked = [
            (rank, {name: option})
            for name in self.inputs()
            for rank, option in enumerate(self.options[name])
            if (name in idle or re.search(sizes, option)) and _is_like(option, self.chosen[name])
        ]
        return [move for _, move in sorted(ranked, key=itemgetter(0))]

    def body(self, **changed: str) -> str:
        """Two variables that are defined by each other give code that raises NameError."""
        waiting, lines = self.chosen | changed, dict[str, str]()

        def define(code: str) -> None:
            for name in (each for each in _NAME.findall(code) if each in waiting):
                define(value := waiting.pop(name))
                lines[name] = f"    {name} = {value}\n"

        define(returned := ", ".join(self.returned))
        ordered = "".join(sorted(lines.values(), key=lambda line: " = d.size(" not in line))
        return f"{ordered}    return {returned if len(self.returned) > 1 else f'({returned},)'}\n"


class Candidates:
    """`calls` holds the arguments of the function or constructor under "", then those of steps."""

    def __init__(self, calls: Sequence[tuple[str, list[Argument]]], library: str) -> None:
        self.recipe, self._tensor = Recipe(), TENSORS[library]
        every = [each for _, listed in calls for top in listed for each in top.keys or [top]]
        # A parameter that has the name of an axis, and no shape of its own, is that length.
        self._arrays = {each.name for each in every if each.shapes or "float" in each.types}
        stated = [each.shapes[0] for each in every if each.shapes and not _is_tuple(each)]
        loose = notation.shapes_in(every[0].doc) if every else []
        self._shapes, self._documented = stated or loose[:1] or [("N", "D")], bool(stated)
        self._every, self._axes = every, dict[str, str]()
        self._lengths(tuple(chain(*self._shapes, *(notation.limits_in(a.text) for a in every))))
        self._main = dict(self._axes)  # without those of second choices and of guesses
        for method, listed in calls:
            # A backward pass shares the value of a parameter that its forward pass has too.
            once = {each.name: each for each in listed}
            variables = {name: self._variable(each) for name, each in once.items()}
            values = [variables[each.name] for each in listed]
            step = f"step({', '.join([repr(method), *values])})"
            self.recipe.returned += [step.replace("'", '"')] if method else values
        self._relate_axes()

    def _variable(self, argument: Argument) -> str:
        if argument.name in self._main and argument.name not in self._arrays:
            return self._main[argument.name]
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
        types, kinds, shapes = argument.types, argument.kinds, argument.shapes
        if counts := argument.uses(r"X\((.*)\)"):
            yield from _formulas(counts[0].count(",") + 1)
        elif choices := _choices(argument):
            quoted = [*choices, *re.findall(r"""['"]([\w-]+)['"](?!:)""", argument.text)]
            for extra, strings in product([*self._tuples(argument)[:1], ""], [quoted, choices]):
                listed = filter(None, [*map(json.dumps, dict.fromkeys(strings)), extra])
                yield f"d.choice([{', '.join(listed)}])"
        elif "generator" in types:
            yield "d.rng()"
        elif "other" not in types or shapes:
            yield from self._tuples(argument) if _is_tuple(argument) else ()
            arrays = [code for each in shapes for code in self._arrays_of(each, argument, name)]
            guesses = (self._arrays_of(s, argument, "")[:4] for s in self._guessed_shapes(argument))
            numbers = self._numbers(argument) * ("array" not in types) + self._tuples(argument)
            is_first = argument is self._every[0] or not self._documented or self._named(argument)
            if shapes or (types | kinds) & {"array", "list"} or (is_first and not types):
                yield from chain(arrays or chain(*guesses), numbers)
            else:
                yield from chain(numbers, *(() if types else guesses))

    def _named(self, argument: Argument) -> list[Shape]:
        """The shapes of the parameters that its passages name."""
        words = re.findall(r"\w+", argument.text)
        return [s for each in self._every if each.name in words for s in each.shapes[:1]]

    def _guessed_shapes(self, argument: Argument) -> list[Shape]:
        """Those with the number of axes that it states, as in `2-D`, come first."""
        own, axes = f"len_{argument.name}", list(self._main)[:5]
        places = [int(each) + 1 for each in argument.uses(r"X\[(\d)\]")]
        shapes = self._named(argument)
        shapes += [(str(max(places)) if places else own,)] * ("list" in argument.types)
        shapes += [*self._shapes, *(s for count in (1, 2, 3) for s in combinations(axes, count))]
        shapes += [*((a, b) for a in axes for b in ("1", a, own)), (own,)]
        ranks = [int(each) for each in re.findall(r"\b(\d)-?[dD]\b", argument.text)]
        return sorted(dict.fromkeys(shapes), key=lambda shape: len(shape) not in ranks)

    def _arrays_of(self, shape: Shape, argument: Argument, name: str) -> list[str]:
        """What its notation gives, then what the code's use of it suggests, and then the rest."""
        axes, types, kinds = self._lengths(shape), argument.types, argument.kinds
        unit, bits = f"d.uniform({axes}, low=0.05, high=0.95)", f"d.integers({axes}, below=2)"
        # A label usually counts up to a parameter, or along an axis that this array lacks.
        others = [self._main[axis] for axis in reversed(self._main) if axis not in shape]
        counts = [a.name for a in self._every if a.types == {"int"} and not a.shapes]
        bounds = [*others, *counts, *(self._axes[axis] for axis in shape if axis in self._axes)]
        whole = [f"d.integers({axes}, below={each})" for each in bounds if each != argument.name]
        whole += [bits, *[f"d.rng().permutation({axes}) % 2"] * (len(shape) == 1)]
        masks, reals = [f"d.mask({axes})", f"~d.mask({axes})"], f"d.floats({axes})"
        rows, last = self._lengths(shape[:-1]), self._lengths(shape[-1:])
        shares = f"d.probabilities({axes}, zeros=False)"
        shares = f"d.probabilities(1, {rows}, zeros=False).T" if shape[1:] == ("1",) else shares
        is_square, is_wide = shape[:-1] == shape[-1:], bool(rows) and last != "1"
        is_share = "weights" in kinds and "bits" not in kinds
        is_grid = is_wide and sum(each[: len(shape)] == shape for each in self._shapes) > 1
        by_kind = {
            "definite": [f"positive_definite(d, {last})"] * is_square,
            "corners": [f"np.sort({unit})"] * (last in ("4", "6")),
            "mask": [masks[0], f"{masks[0]} * 1", masks[1]],
            "index": whole + masks,
            "total": [f"{masks[0]} * 1.0"] * is_grid + [shares] * is_wide + [unit],
            "positive": [shares] * is_share + [unit],
            "signs": [f"2.0 * {bits} - 1"] * (not is_wide or shape[0] == "1"),
            "bits": [bits if "int" in types else f"{bits} * 1.0", f"{masks[0]} * 1.0", unit],
            "labels": [f"d.integers({axes}, below={n})" for n in (*counts[:1], *others[:1], 3)],
            "weights": [f"np.eye({last})[d.integers({rows}, below={last})]"] * is_wide + [shares],
        }
        rest = [reals, *by_kind["definite"], unit, whole[0], masks[0], shares, f"np.sort({unit})"]
        rest += [f"d.floats({axes}, scale=50)", f"{bits} * 1.0", *whole, masks[1]]
        noted = [*self._noted(shape, argument), *masks * ("bool" in types)]
        used = [code for kind, codes in by_kind.items() if kind in kinds for code in codes]
        guessed = [
            each for each in used + rest if "float" not in types or each not in whole + masks
        ]
        if types & {"int", "float"} == {"int"}:
            guessed = [each for each in used if "integers" in each or each.endswith("* 1")] + whole
        form = "({}).tolist()" if types & {"list", "array"} == {"list"} else self._tensor
        if "arrays" in types:
            form = f'[{form} for _ in range(d.size("len_{argument.name}"))]'
        # A pair such as `0 and 1` may be two labels or the ends of a range, so it is a guess.
        told = (each for each in noted if "below=2" not in each or "{" in argument.text)
        self.recipe.told |= {f"{name} = {form.format(each)}" for each in told}
        every = dict.fromkeys(noted + guessed)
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
        values = notation.values_in(text) or labels * (len({*shape} - {"1"}) == 1)
        if values and ("{" in text or not argument.kinds & {"positive", "ordered"}):
            picks = f"d.integers({axes}, below={len(values)})"
            picks = picks if values == [0, 1] else f"np.array({values})[{picks}]"
            yield picks if "int" in argument.types else f"{picks} * 1.0"
            yield picks
        if limits := notation.range_in(text):
            yield f"d.uniform({axes}, low={limits[0]:g}, high={limits[1]:g})"

    def _limits(self, argument: Argument) -> list[str]:
        """Those of whole numbers. Ends such as 0 and 1 may be those of real numbers."""
        ends = notation.limits_in(argument.text)
        is_whole = "int" in argument.types or _NAME.search(" ".join(ends))
        return [self._lengths((e,)) for e in ends if is_whole and "float" not in argument.types]

    def _numbers(self, argument: Argument) -> list[str]:
        """Where nothing is said, reals are below 1, which suits a rate as well as a weight."""
        default = argument.default if argument.default is not REQUIRED else argument.example
        low, high = notation.range_in(argument.text) or (0.1, 0.9)
        if isinstance(default, float) and default > 0 and not low <= default <= high:
            is_rate = default < 1 or "bits" in argument.kinds
            low, high = (0.001, 0.9) if is_rate else (default / 2, default * 2)
        types, axes = argument.types, list(self._main.values())
        if "bool" in types or argument.uses(r"(?:if|not) X(?::| and| or| else)") and not types:
            return ["d.choice([False, True])"]
        ranges = (low, high), (0.1, 0.9), (0.001, 0.01), (1, 5)
        reals = [f"d.number({start:g}, {end:g})" for start, end in ranges]
        places = [f"d.integer(0, {axis} - 1)" for axis in axes]
        whole = [*places * ("index" in argument.kinds), _COUNT, "d.integer(2, 4)", *axes[::-1]]
        whole += ["2 * d.integer(1, 2) + 1", "d.integer(0, 1)", "d.integer(12, 16)", *places, "1"]
        kinds = reals if "float" in types else whole if "int" in types else reals + whole
        ends = ", ".join(self._limits(argument))
        return [f"d.integer({ends})"] * bool(ends) + kinds

    def _tuples(self, argument: Argument) -> list[str]:
        """One may be the shape of an array, or have a number for each name that it is given."""
        counts = [each.count(",") + 1 for each in argument.uses(r"unpack\(X, (.*)\)")]
        counts += [len(argument.default)] if isinstance(argument.default, tuple | list) else []
        if "tuple" in argument.types | argument.kinds:
            counts += [*map(len, argument.shapes), 2, 3, 4]
        items = _COUNT, "d.integer(4, 9)", "d.number(0.1, 0.9)"
        items = items[::-1] if "float" in argument.types else items
        known = [self._lengths(s) for s in argument.shapes if {*s} <= {*chain(*self._shapes)}]
        listed = known + [", ".join([each] * n) for n in counts if n for each in items]
        return [f"({each}{',' * (',' not in each)})" for each in listed]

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
        counts = [name for name, options in recipe.options.items() if _COUNT in options]
        products = [self._lengths(s[1:]).replace(",", " *") for s in self._shapes if len(s) > 2]
        for axis in recipe.axes[::-1]:
            size, others = recipe.options[axis][0], [a for a in self._main.values() if a != axis]
            recipe.options[axis] += [f"{n} * {size}" for n in counts[:3]] + others + products
            recipe.options[axis] += [f"{other} + {size}" for other in others + counts[:3]]
            recipe.options[axis] += [f"{other} + 1" for other in others]
            recipe.options[axis] += [f"2 * {size}", f"2 * {size} + 1", "4", "3", "2"]
        # A slice that is too long raises nothing, so each axis starts longer than any count.
        if any("count" in a.kinds and not a.shapes and a.name in counts for a in self._every):
            recipe.chosen |= {axis: recipe.options[axis][2] for axis in recipe.axes}
        # A window fits when its own axes are short, and those of the other array are long.
        for long, short in permutations([(), *dict.fromkeys(self._shapes)], 2):
            own = {v: a in long for a, v in self._main.items() if (a in long) != (a in short)}
            move = {v: recipe.options[v][2 if is_long else 3] for v, is_long in own.items()}
            recipe.together += [move] * (len(long) >= len(short))

    def _fresh(self, name: str, others: set[str] | None = None) -> str:
        taken = {*_TAKEN, *keyword.kwlist, *self.recipe.options, *(others or ())}
        endings = ["", "_" * (name not in self.recipe.options), *range(2, len(taken))]
        names = (f"{name}{ending}" for ending in endings)
        return next(each for each in names if each not in taken and each.isidentifier())


def _is_like(option: str, other: str) -> bool:
    """Whether it is drawn, and both are arrays or both are not. None is like either."""
    is_alike = other == "None" or bool(re.search(ARRAYS, option)) == bool(re.search(ARRAYS, other))
    return is_alike and bool(re.search(_DRAWN, option))


def _is_tuple(argument: Argument) -> bool:
    is_unpacked = argument.uses(r"unpack\(X,") and not argument.uses(r"X\.\w|len\(X")
    return "array" not in argument.types and bool("tuple" in argument.types or is_unpacked)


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
