"""Drafts each exercise: its inputs, what it changes and calls, and whose gradient it is."""

import ast
import dis
import inspect
import re
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import permutations, product, takewhile
from typing import Any

import numpy as np

from grader.authoring.drafting.candidates import ARRAYS, TENSORS, Candidates, Recipe
from grader.authoring.drafting.reference import REQUIRED, Argument, ReferenceFile, code_of
from grader.authoring.drafting.trials import Trials
from grader.data.libraries import torch_objects
from grader.data.values.arguments import Step, mutable_part
from grader.data.values.calling import Calling
from grader.data.values.compare import agrees, largest, leaves
from grader.data.values.outputs import as_result
from grader.exercises.cases.gradients import numeric_result, numeric_steps
from grader.exercises.course.exercise import Function, Gradient

Calls = list[tuple[str, list[Argument]]]
_CACHE = "cache"
_NO_CACHE = """No cache that works was found ({}). Its forward pass must be in this file and \
return `out, cache`. Name that in cache_from=, and draw the arguments of both functions."""
_NO_OBJECTS = """Only data can be drawn for {}, and no objects. Take what the object holds as \
arguments and draft again, or write a check that makes one with `f.named`."""
_NO_SHAPE = """No shape is given for {}. For an array, add one to the docstring, as in \
`{}: (N, D)`, and draft again. Otherwise write its value in checks.py."""
# Calls whose result is one of several right ones, each with what to ask.
_OPEN = {
    r"\.(svd|eigh?|qr)\(": "May a vector of the result have either sign? Then add `@ex.accepts`.",
    r"\b(random|rng)\.|\.rand": "Must an answer draw the same random numbers in the same order?",
}


@dataclass
class Declaration:
    name: str
    recipe: Recipe
    options: dict[str, Any] = field(default_factory=dict)  # of `assignment.exercise`
    methods: list[str] = field(default_factory=list)  # calls on the exercise, as code
    doubts: list[str] = field(default_factory=list)  # what the author should check
    problem: str = ""  # what the author must do before it works


class Drafter:
    def __init__(self, file: ReferenceFile) -> None:
        self._file = file
        self.found: dict[str, Any] = {
            name: getattr(file.module, name)
            for name, node in file.definitions.items()
            if ast.get_docstring(node)
        }
        self._functions = {n: f for n, f in self.found.items() if not isinstance(f, type)}
        self._stated = {name: file.arguments(f) for name, f in self._functions.items()}
        self._settled: dict[tuple[str, ...], dict[str, str]] = {}  # by the names of the arguments

    def draft(self, name: str) -> Declaration:
        """The first way of calling it that works, or else the likeliest."""
        failed = []
        libraries = [each for each in ("torch", "jax") if each in self._file.packages]
        text, order = ast.unparse(self._file.definitions[name]), ["numpy", *libraries]
        if re.search(r"torch|jnp" if "np." in text else r"(?i)tensor|torch|nn\.|F\.|jax", text):
            order.reverse()
        for library, forward in product(order, self._forwards(name)):
            declaration = self._attempt(name, forward, library)
            if not declaration.problem:
                return declaration
            failed.append(declaration)
        return failed[0]

    def _forwards(self, name: str) -> list[str]:
        """The functions whose cache it might take, those with the nearest names first."""
        if _CACHE not in (each.name for each in self._stated.get(name, ())):
            return [""]
        others = [other for other in self._functions if other != name and self._outputs(other)]
        return get_close_matches(name, others, cutoff=0) or [""]

    def _outputs(self, name: str) -> int:
        """How many results a forward pass returns before its cache. Other exercises give 0."""
        found = re.search(r"return \((.*), caches?\)", ast.unparse(self._file.definitions[name]))
        return found[1].count(",") + 1 if found and name in self._functions else 0

    def _attempt(self, name: str, forward: str, library: str) -> Declaration:
        every = self._calls(name, forward)
        # A default that is not data, such as a layer's class, stays, and so do those after it.
        calls = [(step, list(takewhile(_is_data, listed))) for step, listed in every]
        recipe, key = Candidates(calls, library).recipe, tuple(a.name for a in calls[0][1])
        lent = self._settled.get(key[len(self._stated[name]) - 1 :] if forward else key, {})
        recipe.chosen |= {n: code for n, code in lent.items() if code in recipe.options.get(n, ())}
        declaration = Declaration(name, recipe, {"cache_from": forward} if forward else {})
        trials = Trials(self._file, self._callable(name, forward), recipe)
        if forward:
            self._fit_upstream(name, forward, recipe, library)
        if not (recipe.returned and trials.settle()):
            declaration.problem = self._advice(name, calls, trials.fault)
            return declaration
        if name in self._functions:
            self._settled[key] = dict(recipe.chosen)
        self._file.calls.clear()
        declaration.options |= self._observed(every, trials)
        called = [n for n, f in self._functions.items() if code_of(f) in self._file.calls]
        declaration.options["uses"] = [each for each in called if each not in (name, forward)]
        declaration.doubts = list(self._doubts(name, calls, trials))
        declaration.options["cache"] = bool(self._outputs(name))
        is_layer = forward or torch_objects.role_of(self.found[name])
        declaration.methods = ["gradient()"] if is_layer else list(self._gradients(name, trials))
        return declaration

    def _fit_upstream(self, name: str, forward: str, recipe: Recipe, library: str) -> None:
        """Gives a backward pass's first arguments the shapes of the forward pass's results."""
        own = len(self._stated[name]) - 1
        trials = Trials(self._file, lambda *args: self.found[forward](*args[own:])[:-1], recipe)
        upstream = recipe.returned[: min(own, self._outputs(forward))]
        for variable in upstream:
            recipe.add(variable, ["None"])
        for part, variable in enumerate(upstream if trials.settle() else ()):
            with suppress(Exception):
                code = TENSORS[library].format(f"d.floats({trials.lengths(part)})")
                recipe.add(variable, [code])
                recipe.told.add(f"{variable} = {code}")

    def _doubts(self, name: str, calls: Calls, trials: Trials) -> Iterator[str]:
        guesses, every = trials.recipe.guesses(), [a for _, listed in calls for a in listed]
        arrays = {line.split()[0] for line in guesses if re.search(ARRAYS, line)}
        bare = (a.name for each in every for a in each.keys or [each] if not a.shapes)
        if names := ", ".join(dict.fromkeys(filter(arrays.__contains__, bare))):
            yield f"No shape is given for {names}. Is the one that is drawn right?"
        reals = [line for line in guesses if re.fullmatch(r"\w+ = [\w.(]*d\.floats\([^=]*", line)]
        if names := ", ".join(line.split()[0] for line in reals):
            yield f"May {names} hold any real numbers?"
        yield from (f"`{line}` is a guess." for line in guesses if line not in reals)
        if names := ", ".join(trials.idle()):
            yield f"No case tests {names}, since other values gave the same results."
        yield from (ask for call, ask in _OPEN.items() if any(a.uses(call) for a in every))
        if lines := ", ".join(map(str, self._file.unreached(name))):
            yield f"No input reached these lines of the reference: {lines}."

    def _calls(self, name: str, forward: str) -> Calls:
        if name in self._functions:
            own = [each for each in self._arguments(name) if not forward or each.name != _CACHE]
            return [("", own + (self._arguments(forward) if forward else []))]
        cls = self.found[name]
        methods = [n for n in vars(cls) if inspect.isfunction(getattr(cls, n, None))]
        # Those that set attributes come first, since the others may need them.
        methods.sort(key=lambda n: "STORE_ATTR" not in dis.Bytecode(getattr(cls, n)).dis())
        steps = {n: n for n in methods if not n.startswith("_") or n == "__call__"}
        role = torch_objects.role_of(cls)
        if role:
            steps = {"apply" if role is torch_objects.Function else "forward": "forward"}
        start = self._file.arguments(cls.__init__, cls.__doc__)
        context = f"{cls.__doc__}\n\n{cls.__init__.__doc__ if start else ''}"
        calls = [
            (step, self._file.arguments(getattr(cls, method), context))
            for step, method in steps.items()
            if hasattr(cls, method)
        ]
        # A lone method is called three times, since the object may keep state between calls.
        return [("", start), *calls * (3 if len(calls) == 1 and not role else 1)]

    def _arguments(self, name: str) -> list[Argument]:
        """One with no shape takes what another function says of a parameter of that name."""
        every = [each for listed in self._stated.values() for each in listed]
        told = {each.name: each.text for each in reversed(every) if each.shapes}
        return [
            each if each.shapes else replace(each, text=f"{each.text} {told.get(each.name, '')}")
            for each in self._stated[name]
        ]

    def _callable(self, name: str, forward: str) -> Function:
        """As grading will call it."""
        function = self.found[name]
        listed = [*inspect.signature(self._functions.get(name, lambda: 0)).parameters.values()]
        named = [each for each in listed if each.kind is not each.VAR_KEYWORD]
        keywords = tuple((n, p.name) for n, p in enumerate(named) if p.kind is p.KEYWORD_ONLY)
        has_cache, yields = bool(self._outputs(name)), inspect.isgeneratorfunction(function)
        calling = Calling(keywords, (), has_cache, yields=yields)
        if forward:
            place = [each.name for each in listed].index(_CACHE)
            calling = Calling((), (), False, forward, len(listed) - 1, place)
        return calling.wrap(function, self.found.__getitem__)

    def _observed(self, calls: Calls, trials: Trials) -> dict[str, Any]:
        """The options that say which arguments it changes, and which checks do not apply."""
        listed, changed = list(takewhile(_is_data, calls[0][1])), dict[str, None]()
        names = [each.name for each in listed] + [step for step, _ in calls[1:]]
        cases = list(map(trials.case, range(12)))
        for before in cases:
            result, _ = trials.result(after := deepcopy(before))
            for parameter, *pair in zip(names, after, before):
                now, then = (as_result(mutable_part(each)) for each in pair)
                changed |= {} if agrees(now, then, strict=True) else {parameter: None}
        skip, needed = trials.failing_edges(), sum(each.default is REQUIRED for each in listed)
        if not all(trials.runs(args[:needed] + args[len(listed) :]) for args in cases[:6]):
            skip += ["default_arguments"] * (needed < len(listed))
        varied = {a.name for c in cases for a, v in zip(listed, c) if repr(v) != repr(a.default)}
        return {
            "may_change" if result is not None else "changes": list(changed),
            "fixed": [each.name for each in calls[0][1] if each.name not in varied],
            "skip": skip,
        }

    def _gradients(self, name: str, trials: Trials) -> Iterator[str]:
        """Each part of its result that central differences of some exercise reproduce."""
        cases = [(args, trials.result(deepcopy(args))[0]) for args in map(trials.case, (2, 3, 4))]
        whole = cases[0][1]
        parts = [*range(len(whole))] if type(whole) is tuple and name in self._functions else [None]
        for part in parts:
            for options in self._pairings(name, part, cases[0][0]):
                gradient = replace(Gradient(None, None, None, None, part, ""), **options)
                with suppress(Exception), self._file.traced():
                    if all(self._reproduces(name, gradient, *case) for case in cases):
                        given = (options | {"part": part}).items()
                        listed = [f"{key}={value!r}" for key, value in given if value is not None]
                        yield f"gradient({', '.join(listed)})"
                        break

    def _pairings(self, name: str, part: int | None, args: list[Any]) -> Iterator[dict[str, Any]]:
        if name not in self._functions:
            steps = dict.fromkeys(each.name for each in args if isinstance(each, Step))
            yield from ({"of": one, "upstream": two} for one, two in permutations(steps, 2))
            return
        own = [each.name for each in self._stated[name]]
        for other, listed in self._stated.items():
            names = [each.name for each in listed]
            needed = {each.name for each in listed if each.default is REQUIRED}
            if needed <= {*own} and (other != name or part):
                upstreams = [None, *(each for each in own if each not in names)]
                for wrt, upstream in product(names, upstreams):
                    yield {"of": other if other != name else None, "wrt": wrt, "upstream": upstream}

    def _reproduces(self, name: str, gradient: Gradient, args: list[Any], result: Any) -> bool:
        if name in self._functions:
            own = [each.name for each in self._stated[name]]
            claimed = result if gradient.part is None else result[gradient.part]
            if np.shape(claimed) != np.shape(args[own.index(str(gradient.wrt))]):
                return False
            loss = self.found[str(gradient.of or name)]
            numeric = numeric_result(gradient, loss, own, args, result)
        else:
            numeric = numeric_steps(gradient, self.found[name], args, result)
        is_zero = not any(largest(array) for _, array in leaves(numeric))
        return not is_zero and agrees(result, numeric, 1e-5, 1.0)

    def _advice(self, name: str, calls: Calls, fault: str) -> str:
        every = [each for _, listed in calls for each in listed if each.default is REQUIRED]
        if not any(listed for _, listed in calls):
            return "It takes no arguments, so declare it with `lambda d: ()` as its inputs."
        if name in self._functions and any(each.name == _CACHE for each in every):
            return _NO_CACHE.format(fault)
        lacked = "".join(re.findall(r"has no attribute '(\w+)'", fault)) or "$^"
        bare = [each for each in every if not (each.shapes or each.keys)]
        advice = "Correct the reference or its shapes, or write inputs that suit it in checks.py."
        objects = (a.name for a in every if a.uses(rf"X\.{lacked}\b"))
        if not any(hasattr(kind, lacked) for kind in (str, dict)) and (names := ", ".join(objects)):
            advice = _NO_OBJECTS.format(names)
        elif names := ", ".join(a.name for a in bare if "other" in a.types):
            advice = f"Write a value for {names} in checks.py."
        elif vague := [a.name for a in bare if a.types <= {"array", "list", "tuple"}]:
            advice = _NO_SHAPE.format(", ".join(dict.fromkeys(vague)), vague[0])
        return f"No inputs that work were found. On the closest try, {fault.rstrip('.')}. {advice}"


def _is_data(argument: Argument) -> bool:
    default = argument.default
    return default is REQUIRED or isinstance(default, int | float | str | tuple | list | None)
