"""One top-level statement of the student's, as a tree whose nodes know their text."""

import ast
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from grader.worker.protocol.trials import NOTE, SCOPE, Place, Seen, Survey

Span = tuple[int, int]
Splice = tuple[int, int, str]

_ATOMS = (ast.Name, ast.Constant, ast.Call, ast.Attribute, ast.Subscript, ast.List, ast.ListComp)
_NOT_VALUES = (ast.Slice, ast.Starred, ast.GeneratorExp)
_NEEDS_BRACKETS = (ast.Tuple, ast.Yield, ast.YieldFrom)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_NEEDS_ITS_FRAME = re.compile(r":=|\b(yield|await|super)\b|\.__")
_VARIABLE = re.compile(r"\w+(\['\w+'\])?")  # an entry of a dict counts as one
_NUMBERS_EACH = 100_000  # so that the numbers of two definitions never meet


@dataclass(eq=False)
class Line:
    """A statement at any depth. `scope` is None unless the surveyed call reached it."""

    node: ast.stmt
    span: Span
    function: ast.FunctionDef | None
    parent: "Line | None"
    block: list["Line"]  # itself and its neighbours
    parts: list["Part"] = field(default_factory=list)  # its own expressions, outermost first
    blocks: list[list["Line"]] = field(default_factory=list)
    scope: dict[str, Seen] | None = None

    @cached_property
    def first_value(self) -> "Part | None":
        values = [part for part in self.parts if part.is_value]
        return next((part for part in values if not part.parent), values[0] if values else None)

    @property
    def head(self) -> Span:
        """Without its body."""
        ends = [part.span[1] for part in self.parts if self.blocks]
        return self.span[0], max(ends, default=self.span[1])

    @cached_property
    def written(self) -> set[str]:
        """The first name is the target, or the object whose method is called."""
        names = [part for part in self.parts if isinstance(part.node, ast.Name)]
        acts = isinstance(self.node, ast.Assign | ast.AugAssign | ast.Expr | ast.Delete)
        return {part.text for part in names if (acts and part is names[0]) or not part.is_value}

    @property
    def loops(self) -> list["Line"]:
        """Those around it, innermost first."""
        if not self.parent:
            return []
        return [self.parent] * isinstance(self.parent.node, ast.For | ast.While) + self.parent.loops


@dataclass(eq=False)
class Part:
    """An expression. `hole` is the one around it that a worker can replace without compiling."""

    node: ast.expr
    span: Span
    text: str
    line: Line
    parent: "Part | None"
    hole: Span | None
    is_value: bool  # any other expression could stand in its place
    number: int  # its own, among all the definitions of a search
    children: list["Part"] = field(default_factory=list)
    seen: Seen | None = None

    @cached_property
    def atom(self) -> str:
        """Its text, safe to use as an operand."""
        return self.text if isinstance(self.node, _ATOMS) else f"({self.text})"

    @cached_property
    def outline(self) -> str:
        """Its text without the variables, which is equal for expressions that are written alike."""
        return re.sub(r"\s|(?<![.\w])\w+(?![\w(])", "", self.text)

    @property
    def kind(self) -> str:
        return self.seen.kind if self.seen else "unknown"

    @property
    def shape(self) -> tuple[int, ...]:
        return self.seen.shape if self.seen else ()

    @cached_property
    def scope(self) -> dict[str, Seen]:
        """The variables that it can read. Not to be asked before `Definition.learn`."""
        scope = self.line.scope or {}
        for outer in self.ancestors():
            if isinstance(outer.node, _COMPREHENSIONS):
                inside = list(outer.descendants())
                bound = {p.text for p in inside if isinstance(getattr(p.node, "ctx", 0), ast.Store)}
                scope = scope | {p.text: p.seen for p in inside if p.seen and p.text in bound}
        return scope

    def ancestors(self) -> Iterator["Part"]:
        part = self.parent
        while part:
            yield part
            part = part.parent

    def descendants(self) -> Iterator["Part"]:
        for child in self.children:
            yield child
            yield from child.descendants()

    def but(self, inner: "Part", text: str) -> str:
        """Its text, with other text in the place of a part of it."""
        start, end = (offset - self.span[0] for offset in inner.span)
        return self.text[:start] + text + self.text[end:]


class Definition:
    """`number` sets it apart from the other definitions of one search."""

    def __init__(self, number: int, place: Place, text: str) -> None:
        self.number, self.place, self.text = number, place, text
        self._tree = ast.parse(text)
        self.name: str = getattr(self._tree.body[0], "name", "")
        self._rows = text.split("\n")
        self._starts = [0, *accumulate(len(row) + 1 for row in self._rows)]
        self._is_ascii = text.isascii()
        self.lines: list[Line] = []
        self.parts: list[Part] = []
        self._part_of: dict[ast.AST, Part] = {}
        self._add_block(self._tree.body, None, None)

    def __getitem__(self, node: ast.AST) -> Part:
        return self._part_of[node]

    @cached_property
    def may_loop(self) -> bool:
        own = {line.function.name for line in self.lines if line.function}
        return any(isinstance(line.node, ast.For | ast.While) for line in self.lines) or any(
            isinstance(part.node, _COMPREHENSIONS) or part.text in own for part in self.parts
        )

    @cached_property
    def never_read(self) -> dict[str, Line]:
        """The variables that are given a value and never used."""
        names = Counter(each.id for each in ast.walk(self._tree) if isinstance(each, ast.Name))
        assigning = (ln for ln in self.lines if ln.function and isinstance(ln.node, ast.Assign))
        return {line.parts[0].text: line for line in assigning if names[line.parts[0].text] == 1}

    def surveyed_text(self) -> str:
        """With calls that record what each variable and expression holds."""
        marks: list[tuple[int, int, int, str]] = []
        firsts = {line.first_value for line in self.lines}
        for part in self.parts:
            if part.line.function and part.is_value:
                number = part.number
                # Brackets are slow to compile, so there are only those that are needed.
                before, after = f"{NOTE}({number}, ", ")"
                if self.text[part.span[0] - 1].isalnum():  # as in `return-x`
                    before = f" {before}"
                if isinstance(part.node, _NEEDS_BRACKETS):
                    before, after = f"{before}(", "))"
                if part in firsts:
                    before, after = f"({SCOPE}({number}) or {before}", f"{after})"
                marks += (part.span[0], 1, number, before), (part.span[1], 0, -number, after)
        return spliced(self.text, [(at, at, text) for at, _, _, text in sorted(marks)])

    def learn(self, survey: Survey) -> None:
        for part in self.parts:
            part.seen = survey.values.get(part.number)
            if (scope := survey.scopes.get(part.number)) is not None:
                part.line.scope = {k: v for k, v in scope.items() if _VARIABLE.fullmatch(k)}
        for line in self.lines:
            if not line.function:
                line.scope = {}
            elif not line.first_value:  # such as `break`
                before = line.block[: line.block.index(line)]
                line.scope = (before[-1] if before else line.parent or line).scope

    def row_start(self, offset: int) -> int:
        return self.text.rfind("\n", 0, offset) + 1

    def row_end(self, offset: int) -> int:
        """Just after the newline."""
        return self.text.find("\n", offset) + 1 or len(self.text)

    def _span(self, node: ast.stmt | ast.expr) -> Span:
        first, last = node.lineno - 1, (node.end_lineno or 1) - 1
        start, end = node.col_offset, node.end_col_offset or 0
        if not self._is_ascii:  # columns count bytes
            start = len(self._rows[first].encode()[:start].decode())
            end = len(self._rows[last].encode()[:end].decode())
        return self._starts[first] + start, self._starts[last] + end

    def _add_block(
        self, nodes: list[ast.stmt], function: ast.FunctionDef | None, parent: Line | None
    ) -> list[Line]:
        block: list[Line] = []
        for node in nodes:
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                continue
            line = Line(node, self._span(node), function, parent, block)
            block.append(line)
            self.lines.append(line)
            for expression in _expressions(node):
                self._add_part(expression, line, None)
            inner = node if isinstance(node, ast.FunctionDef) else function
            handlers = [handler.body for handler in getattr(node, "handlers", ())]
            for body in (getattr(node, "body", []), *handlers, getattr(node, "orelse", [])):
                if lines := self._add_block(body, inner, line):
                    line.blocks.append(lines)
        return block

    def _add_part(self, node: ast.expr, line: Line, parent: Part | None) -> None:
        span = self._span(node)
        hole, above = (parent.hole, parent.node) if parent else (None, None)
        text = self.text[span[0] : span[1]]
        number = self.number * _NUMBERS_EACH + len(self.parts)
        part = Part(node, span, text, line, parent, hole, _is_value(node, above), number)
        if parent:
            parent.children.append(part)
        elif line.function and part.is_value and not _NEEDS_ITS_FRAME.search(part.text):
            part.hole = span
        self.parts.append(part)
        line.parts.append(part)
        self._part_of[node] = part
        for child in () if isinstance(node, ast.JoinedStr) else _expressions(node):
            self._add_part(child, line, part)


def spliced(text: str, splices: list[Splice] | tuple[Splice, ...]) -> str:
    """The splices are in order, and do not overlap."""
    pieces, position = list[str](), 0
    for start, end, new in splices:
        pieces += text[position:start], new
        position = end
    return "".join(pieces) + text[position:]


def _is_value(node: ast.expr, above: ast.expr | None) -> bool:
    return not (
        isinstance(node, _NOT_VALUES)
        or type(getattr(node, "ctx", None)) in (ast.Store, ast.Del)
        or (isinstance(node, ast.Tuple) and any(isinstance(e, ast.Slice) for e in node.elts))
        or (isinstance(above, ast.Call) and above.func is node)
    )


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Those directly inside it."""
    if isinstance(node, ast.FunctionDef):
        yield from filter(None, (*node.args.defaults, *node.args.kw_defaults))
    elif not isinstance(node, ast.ClassDef | ast.Raise | ast.Name | ast.Constant):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr) and child is not getattr(node, "annotation", None):
                yield child
            elif isinstance(child, ast.keyword | ast.comprehension):
                yield from _expressions(child)
