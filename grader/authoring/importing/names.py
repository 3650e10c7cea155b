"""Works out which names a test takes from the student, and which it can make for itself.

The less that it takes, the less a student can change. So imports, given functions and given data
are made again on the tests' side, wherever they do not depend on an answer.
"""

import ast
import builtins
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum

from msgspec.structs import replace

from grader.authoring.importing.draft import Draft, DraftExercise, DraftTest
from grader.data.source.code import Cell, Code, Source
from grader.data.source.modules import Modules
from grader.data.source.statements import Statement

_ALWAYS_THERE = {*vars(builtins), "display", "__name__", "__annotations__"}
_BY_TEXT = {"globals", "locals", "vars", "dir", "eval"}


class Own(IntEnum):
    """How much the tests' side makes for itself."""

    IMPORTS = 0
    FUNCTIONS = 1
    DATA = 2


@dataclass(eq=False)
class _Entry:
    statement: Statement
    is_answer: bool = False
    test: DraftTest | None = None


def statements_of(text: str) -> list[Statement]:
    return Modules(Code(Source("notebook.ipynb", (Cell(text, 1),)))).main.statements


class NameFinder:
    """`failing` holds the given statements that the tests' side cannot run."""

    def __init__(self, draft: Draft, failing: Collection[str] = ()) -> None:
        self._draft = draft
        self._entries: list[_Entry] = []  # every statement, in the order in which it runs
        self._starts: dict[DraftExercise, int] = {}
        places = {exercise.place: exercise for exercise in draft.exercises}
        for cell in draft.cells:
            if exercise := places.get(cell):
                self._starts[exercise] = len(self._entries)
                for test in exercise.kept:
                    self._entries += [_Entry(s, test=test) for s in statements_of(test.run.code)]
            elif cell.kind == "code" and cell.role != "test":
                working = (each for each in statements_of(cell.text) if _text(each) not in failing)
                self._entries += [_Entry(each, cell.role == "answer") for each in working]
        # The globals that the notebook's functions use. A test that binds one means to reach them.
        self._shared = {
            name
            for entry in self._entries
            if draft.tests_share_names and not entry.test and entry.statement.is_definition
            for name in entry.statement.names.read
        }

    def fill_in(self, levels: dict[DraftExercise, Own]) -> None:
        """Sets each test's `reads` and `sets`, and each exercise's given code."""
        given: set[int] = set()
        for exercise in self._draft.exercises:
            for test in exercise.kept:
                for level in range(levels[exercise], -1, -1):
                    reads, needed = self._needs(test, Own(level))
                    if reads:  # or else it would test the given code alone
                        break
                given |= needed
                test.run = replace(test.run, reads=tuple(sorted(reads)), sets=self._sets(test))
        for exercise, start in self._starts.items():
            own = sorted(place for place in given if place < start)
            exercise.given = [_text(self._entries[place].statement) for place in own]
            given.difference_update(own)

    def _sets(self, test: DraftTest) -> tuple[str, ...]:
        own = [entry.statement for entry in self._entries if entry.test is test]
        bound = {name for each in own if not each.is_import for name in each.names.bound}
        return tuple(sorted(bound & self._shared | _patched(test)))

    def _needs(self, test: DraftTest, level: Own) -> tuple[set[str], set[int]]:
        """The student's names that it reads, and the places of the given statements it needs."""
        places = [n for n, entry in enumerate(self._entries) if entry.test is test]
        pending, bound = [*_patched(test)], set[str]()
        for statement in (self._entries[n].statement for n in places):
            loop = statement.node.target if isinstance(statement.node, ast.For) else ast.Pass()
            bound |= {node.id for node in ast.walk(loop) if isinstance(node, ast.Name)}
            pending += statement.names.read - bound
            bound |= statement.names.bound
        if _BY_TEXT.intersection(pending):
            known = {name for entry in self._entries for name in entry.statement.names.bound}
            pending += known.intersection(_texts(test))
        reads, needed, seen = set[str](), set[int](), set[str]()
        while pending:
            if (name := pending.pop()) in seen:
                continue
            seen.add(name)
            place = self._binder(name, places[0], test)
            if place is None:
                needed |= self._stars(places[0])
                stars = self._stars(places[-1])
                if not (stars or name in _ALWAYS_THERE or name in bound) or name in _patched(test):
                    reads.add(name)
                continue
            entry = self._entries[place]
            is_function = isinstance(entry.statement.node, ast.FunctionDef)
            # The figures that an answer draws are in its own pyplot.
            draws = not entry.test and ["matplotlib", "pyplot"] in entry.statement.imported
            if draws or name in self._sets(test) or self._is_changed(name, place, places[0]):
                reads.add(name)
            elif entry.test and not entry.statement.is_import:
                pending += entry.statement.names.read if entry.statement.is_definition else ()
            elif is_function and level >= Own.FUNCTIONS and self._is_plain_function(place):
                needed.add(place)
                pending += entry.statement.names.read
            elif (sources := self._sources(place, level)) is not None:
                needed |= sources
            else:
                reads.add(name)
        return reads, needed

    def _binder(self, name: str, before: int, test: DraftTest | None = None) -> int | None:
        """The statement that last bound it, as this test sees the notebook."""
        of_a_test = None
        for place in reversed(range(before)):
            entry = self._entries[place]
            if name not in entry.statement.names.bound | entry.statement.names.bound_later:
                continue
            if not entry.test:
                return place
            is_unseen = entry.test.is_hidden and not (test and test.is_hidden)
            if (name in self._shared or is_unseen) and not entry.statement.is_import:
                continue
            if self._draft.tests_share_names:
                return place
            of_a_test = place if of_a_test is None else of_a_test
        return of_a_test

    def _stars(self, before: int) -> set[int]:
        entries = enumerate(self._entries[:before])
        return {n for n, each in entries if "*" in each.statement.names.bound}

    def _is_plain_function(self, place: int) -> bool:
        """Given, and defined without a default or a decorator that needs another name."""
        entry = self._entries[place]
        at_once = set(getattr(entry.statement.code, "co_names", ())) & entry.statement.names.read
        return not (entry.is_answer or entry.statement.names.bound_later or at_once - _ALWAYS_THERE)

    def _sources(self, place: int, level: Own) -> set[int] | None:
        """The statements that make this one's value, or None if an answer may play a part."""
        entry = self._entries[place]
        if entry.statement.is_import:
            return {place}
        if entry.test:
            return None
        # The student's code makes objects of its own copy of a class.
        if level < Own.DATA or entry.is_answer or isinstance(entry.statement.node, ast.ClassDef):
            return None
        found = {place}
        for name in entry.statement.names.read - _ALWAYS_THERE:
            earlier = self._binder(name, place)
            if earlier is None:
                found |= (stars := self._stars(place))
                if not (stars or name in entry.statement.names.bound):
                    return None
            elif (
                self._is_changed(name, earlier, place)
                or (more := self._sources(earlier, level)) is None
            ):
                return None
            else:
                found |= more
        return None if "random" in entry.statement.names.mentioned else found

    def _is_changed(self, name: str, start: int, end: int) -> bool:
        """Whether the notebook may change its value in place between those statements."""
        if self._entries[start].statement.is_import:
            return False
        return any(
            name in map(_root, _changed_by(node, entry.is_answer))
            for entry in self._entries[start + 1 : end]
            if not (entry.test or entry.statement.is_definition)
            and name in entry.statement.names.read
            for node in ast.walk(entry.statement.node)
        )


def _changed_by(node: ast.AST, is_answer: bool) -> list[ast.expr]:
    """A call whose result is not kept may well be there to change something."""
    match node:
        case (
            ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del())
        ):
            return [node]
        case ast.Expr(ast.Call(function, args)) if _root(function) != "print":
            owner = [function] if isinstance(function, ast.Attribute) else []
            return [*owner, *(args if is_answer else ())]
    return []


def _root(node: ast.expr) -> str:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return node.id if isinstance(node, ast.Name) else ""


def _texts(test: DraftTest) -> set[str]:
    constants = (n for n in ast.walk(ast.parse(test.run.code)) if isinstance(n, ast.Constant))
    return {node.value for node in constants if isinstance(node.value, str)}


def _patched(test: DraftTest) -> set[str]:
    """As in `mock.patch("__main__.name")`."""
    names = (text.removeprefix("__main__.") for text in _texts(test) if text[:9] == "__main__.")
    return set(filter(str.isidentifier, names))


def _text(statement: Statement) -> str:
    try:
        is_whole = len(ast.parse(statement.text).body) == 1
    except SyntaxError:
        is_whole = False
    return statement.text.strip() if is_whole else ast.unparse(statement.node)
