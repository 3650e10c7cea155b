"""Starter code: the reference's own files, with their solutions taken out."""

import ast
import re
from functools import cached_property

from msgspec.structs import replace

from grader.data.source.code import Cell, Code, Source
from grader.data.source.compiling import parse
from grader.data.source.modules import Modules
from grader.data.source.slicing import Slice
from grader.data.source.statements import Statement
from grader.errors import AuthorError
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.markers import Region, regions_in

_PROMPT = "# YOUR CODE HERE"
_CODE_LINE = re.compile(r"([ \t]*)[^\s#]")


class Starter:
    def __init__(self, reference: AnswerFiles) -> None:
        self.reference = reference
        self.solutions: list[tuple[str, str]] = []  # the place and text of all that was taken out
        self._holes: set[tuple[str, int | None, int]] = set()  # their files, cells and lines
        self.sources = {path: self._stub(source) for path, source in reference.sources.items()}

    @cached_property
    def code(self) -> Code:
        """The stubs as a submission."""
        right = self.reference.code
        main, *helpers = (self.sources[each.path] for each in (right.main, *right.helpers))
        code = replace(right, main=main, helpers=tuple(helpers))
        stubs, wanted = Modules(code), {*self.reference.exercises, *self.answers}
        if code.package:  # a name inside a solution is not for students to see
            homes = code.package.homes.items()
            shown = {n: path for n, path in homes if n in wanted or any(stubs.definitions(n))}
            code = replace(code, package=replace(code.package, homes=shown))
        starters = {
            name: stub.text
            for name in self.answers
            if any(map(self._has_hole, self._modules.definitions(name)))
            and (stub := next(stubs.definitions(name), None))
        }
        return replace(code, starters=starters)

    @cached_property
    def answers(self) -> list[str]:
        """The names that students are to define, by which their file is recognised.

        Those are the exercises, unless some exercise is only a name for a group of checks.
        """
        exercises = list(self.reference.exercises)
        if all(any(self._modules.definitions(name)) for name in exercises):
            return exercises
        modules = self._modules.answers or [self._modules.main]
        holes = [s for m in modules for s in m.statements if self._has_hole(s) and not s.is_import]
        stubs = "\n".join(cell.text for each in self.sources.values() for cell in each.cells)
        shown = set(re.findall(r"\w+", stubs))
        return sorted({name for each in holes for name in each.names.bound} & shown) or exercises

    def vet(self) -> None:
        """Refuses a stub that holds an answer, or that is no longer Python."""
        exercises, modules = self.reference.exercises, self._modules
        for name in exercises:
            if not (definition := next(modules.definitions(name), None)):
                continue
            own = Slice(modules, [name], set(exercises) - {name}).statements
            if not definition.is_definition:  # a solution may fill a list that is given
                own |= {s for s in modules.home_of(name)[0].statements if name in s.names.read}
            if not any(map(self._has_hole, own)):
                raise AuthorError(
                    f"{self.reference.folder}/{definition.location}: students would be given the "
                    f"answer to {name}. Put it between ### BEGIN SOLUTION and ### END SOLUTION."
                )
        for path, source in self.reference.sources.items():
            both = map(_statements, (source, self.sources[path]))
            before, after = ([each for each in found if each.is_broken] for found in both)
            if before and path.endswith(".py"):
                raise AuthorError(f"{self.reference.folder}/{_fault(before[0])}")
            if len(after) > len(before):
                raise AuthorError(
                    f"{self.reference.folder}/{path}: `{after[-1].location.text}` is not Python "
                    "without its solution. Put the markers around whole statements."
                )

    @cached_property
    def _modules(self) -> Modules:
        return Modules(self.reference.code)

    def _has_hole(self, statement: Statement) -> bool:
        block, lines = statement.block, range(statement.first, statement.last + 1)
        return any((block.path, block.cell, line) in self._holes for line in lines)

    def _stub(self, source: Source) -> Source:
        cells = (replace(cell, text=self._cell(source.path, cell)) for cell in source.cells)
        return Source(source.path, tuple(cells))

    def _cell(self, path: str, cell: Cell) -> str:
        place = f"{self.reference.folder}/{path}" + f", cell {cell.number}" * bool(cell.number)
        if not (regions := regions_in(cell.text, place, cell.kind == "code")):
            return cell.text
        lines = cell.text.split("\n")
        statements = _statements(Source(path, (cell,)))
        for region in reversed(regions):
            inside = lines[region.first : region.last - 1]
            self.solutions.append((f"{place}, line {region.first}", "\n".join(inside)))
            self._holes |= {(path, cell.number, n) for n in range(region.first, region.last)}
            if not region.is_solution:
                blank = []
            elif cell.kind == "code":
                blank = self._blank(region, lines, statements)
            else:
                blank = ["YOUR ANSWER HERE"]
            lines[region.first - 1 : region.last] = blank
        return "\n".join(lines)

    def _blank(self, region: Region, lines: list[str], statements: list[Statement]) -> list[str]:
        """A solution's stand-in. It raises only inside a function, so that the file still runs."""
        numbers = range(region.first + 1, region.last)
        line = next((n for n in numbers if _CODE_LINE.match(lines[n - 1])), region.first)
        text = lines[line - 1]
        indent = text[: len(text) - len(text.lstrip())]
        if any(_is_in_function(each, line) for each in statements):
            return [indent + _PROMPT, f"{indent}raise NotImplementedError"]
        if indent:
            return [indent + _PROMPT, f"{indent}pass"]
        binders = {
            name: each
            for each in statements
            if each.first in numbers
            for name in self.reference.exercises
            if name in each.names.bound
        }
        return [_PROMPT, *(_unanswered(name, each) for name, each in binders.items())]


def _statements(source: Source) -> list[Statement]:
    """A file's statements, with those that `%%writefile` puts in other files."""
    modules = Modules(Code(source)).by_key.values()
    return [each for module in modules for each in module.statements]


def _fault(statement: Statement) -> str:
    assert isinstance(error := statement.code, SyntaxError)
    return f"{statement.block.locate(error.lineno or statement.first)}: {error.msg}"


def _is_in_function(statement: Statement, line: int) -> bool:
    if isinstance(statement.node, ast.FunctionDef):  # its tree may count lines from itself
        return statement.first < line <= statement.last
    functions = (node for node in ast.walk(statement.node) if isinstance(node, ast.FunctionDef))
    return any(node.lineno < line <= (node.end_lineno or 0) for node in functions)


def _unanswered(name: str, statement: Statement) -> str:
    """The stub of an exercise that lies wholly inside a solution."""
    if isinstance(statement.node, ast.ClassDef):
        return f"class {name}:\n    pass"
    if isinstance(statement.node, ast.FunctionDef):
        function = next(n for n in parse(statement.text) if isinstance(n, ast.FunctionDef))
        return f"def {name}({ast.unparse(function.args)}):\n    raise NotImplementedError"
    return f"{name} = ..."
