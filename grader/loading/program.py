"""A student's program, from which one exercise at a time is loaded."""

import builtins
import difflib
from collections.abc import Callable, Collection, Mapping
from functools import cache, partial
from typing import Any

from msgspec import Struct

from grader.loading.explaining import explain, explain_failure
from grader.loading.library import Library
from grader.loading.plan import Plan
from grader.loading.running import FAILURES, Failure, Run
from grader.loading.substitutes import with_student_keywords
from grader.loading.traits import is_plain, is_random
from grader.source.code import Code, Excerpt, Location
from grader.text import one_line


class LoadError(Exception):
    """`message` is a sentence for the student. `missing` says that nothing defines the name."""

    def __init__(self, message: str, location: Location | None = None, missing: bool = False):
        super().__init__(message)
        self.message, self.location, self.missing = message, location, missing


class Survey(Struct, frozen=True):
    reads: frozenset[str]  # the other top-level names that the exercise needs, defined or not
    plain: bool  # the needed code visibly leaves the interpreter and shared modules alone
    random: bool  # it may use the global generators
    stub: bool  # the definition does nothing
    buries_work: bool = False  # and it replaces an earlier one that does something


class Program:
    """Only `load` runs student code. `allowed` names packages beyond the standard library."""

    def __init__(self, code: Code, allowed: Collection[str], exercises: Collection[str]) -> None:
        self._library = library = Library(code, allowed, exercises)
        self._plan = cache(lambda name, replaced: Plan(library, name, replaced))
        self._definition = cache(library.definition)
        self._is_plain = cache(partial(is_plain, library))
        self._is_random = cache(partial(is_random, library))
        library.main.binders("*")  # parses now, so that no exercise is charged for it

    def survey(self, name: str) -> Survey:
        library, plan = self._library, self._plan(name, frozenset())
        reads = frozenset(
            read
            for module, names in plan.names.items()
            for read in names - {name, "__all__"}
            if module.binders(read) or not hasattr(builtins, read)
        )
        plain = all(self._is_plain(statement) for _, statement in plan)
        random = not plain or any(self._is_random(statement) for _, statement in plan)
        definition = self._definition(name)
        stub = bool(definition and definition.is_stub)
        earlier = (s for s in library.main.binders(name) if s.function and not s.is_stub)
        return Survey(reads, plain, random, stub, stub and any(earlier))

    def load(self, name: str, replace: Mapping[str, Callable[..., Any]] = {}) -> Callable[..., Any]:
        """Runs what the exercise needs in a fresh namespace, with `replace` bound there."""
        substitutes = {
            other: with_student_keywords(function, self._definition(other))
            for other, function in replace.items()
            if other != name
        }
        plan = self._plan(name, frozenset(substitutes))
        space = vars(Run(self._library, plan, substitutes).module(self._library.main))
        value: object = space.get(name)
        if callable(value):
            return value
        raise self._load_error(name, name in space, space["__builtins__"][FAILURES])

    def describe(self, error: BaseException) -> tuple[str, Location | None]:
        """What went wrong in a call, and the deepest line of the student's own code."""
        return explain(self._library.pages, error)

    def excerpt(self, name: str) -> Excerpt | None:
        found = self._definition(name)
        return found.page.excerpt(found.first, found.last, name) if found else None

    def _load_error(self, name: str, bound: bool, failures: Mapping[str, Failure]) -> LoadError:
        definition = self._definition(name)
        location = definition.page.locate(definition.first) if definition else None
        if name in failures:
            return LoadError(*explain_failure(self._library.pages, name, failures[name]))
        if bound:
            return LoadError(f"{name} is not a function once your code has run.", location)
        if definition:
            return LoadError(f"{name} is not defined once your code has run.", location)
        return self._missing(name)

    def _missing(self, name: str) -> LoadError:
        main = self._library.main
        message = f"Nothing in {one_line(main.path)} defines {name}."
        spellings = {other.lower(): other for other in sorted(main.names())}
        for close in difflib.get_close_matches(name.lower(), spellings, 1, 0.8):
            binder = main.binders(spellings[close])[-1]
            message += f" Did you mean {spellings[close]}? The name must match exactly."
            return LoadError(message, binder.page.locate(binder.first), missing=True)
        return LoadError(message, missing=True)
