"""Cuts a page into top-level statements, so that a syntax error stays in the one that holds it."""

import ast
import copy
import re
from collections.abc import Iterator

from grader.loading.compiling import BAD_CODE, compile_text, parse
from grader.loading.flow import Flow
from grader.loading.pages import COLAB_NOTE, Page
from grader.loading.scanner import STATEMENT_START, is_lone_string, scan
from grader.loading.statements import (
    DEFINITION,
    Broken,
    Compiled,
    Parsed,
    Statement,
    as_syntax_error,
    last_line,
)

_FIRST_CODE = re.compile(r"^[ \t]*[^\s#]", re.M)
# Where to take up again when a bracket or a quote was left open. Not at a keyword argument.
_RESUME = re.compile(STATEMENT_START.pattern + r"(?!\w+=.*,$)", re.M)
_DECORATORS = re.compile(r"@.*(?:\n@.*)*")
_RETURN = re.compile(r"^[ \t]*return\b", re.M)
_COLAB_COMMENTED = re.compile(r"^# (?=[ \t]+%)", re.M)


def split(page: Page, is_main: bool) -> list[Statement]:
    statements: list[Statement] = []
    text, first_code = page.text, _FIRST_CODE.search(page.text)
    start = first_code.start() if first_code else len(text)
    line = page.offset + 1 + text.count("\n", 0, start)
    while start < len(text):
        found, end = _next_statements(page, start, line, is_main)
        if statements and found and _lost_its_indent(statements[-1], found[-1]):
            found = [_joined(statements.pop(), found[-1])]
        statements += found
        line += text.count("\n", start, end)
        start = end
    return statements


def _next_statements(page: Page, start: int, line: int, main: bool) -> tuple[list[Statement], int]:
    text = page.text
    following = STATEMENT_START.search(text, start)
    end = following.end() if following else len(text)
    try:
        return _statements(page, text[start:end], line, main), end
    except SyntaxError:
        python, end = scan(text, start)
    if is_lone_string(python):  # Colab's Markdown, where \u and \x are no escapes
        return [], end
    if COLAB_NOTE in page.original and _COLAB_COMMENTED.search(text, start, end):
        python, _ = scan(_COLAB_COMMENTED.sub("", text[start:end]), 0)
    try:
        return _statements(page, python, line, main), end
    except SyntaxError as error:
        return _recover(page, python, start, end, line, error, main)


def _recover(
    page: Page, python: str, start: int, end: int, line: int, error: SyntaxError, main: bool
) -> tuple[list[Statement], int]:
    header = DEFINITION.match(page.text, start, end)
    opening = header or _DECORATORS.match(page.text, start, end)
    if resume := _RESUME.search(page.text, opening.end() if opening else start, end):
        end = resume.end()
        python, _ = scan(page.text[start:end], 0)
        try:
            return _statements(page, python, line, main), end
        except SyntaxError as nearer:
            error = nearer
    at = error.lineno = max(line, min(error.lineno or line, last_line(python, line)))
    if isinstance(error, IndentationError):  # a stray line need not spoil what is above it
        *lines, stray = python.split("\n", at - line)
        try:
            above = _statements(page, "\n".join(lines), line, main)
        except SyntaxError:
            above = []
        if above and (
            not header
            or DEFINITION.match(stray)
            or ("unindent" in error.msg and _returns(above[0]))
        ):
            return [*above, Broken(page, stray, at, error)], end
    return [Broken(page, python, line, error)], end


def _statements(page: Page, python: str, line: int, is_main: bool) -> list[Statement]:
    """Raises SyntaxError, with the page's own line."""
    if python.startswith("def ") and "import " not in python:
        try:
            return [Compiled(page, python, line, compile_text(python, page.filename, line))]
        except BAD_CODE as error:
            raise as_syntax_error(error, python, line, 1) from None
    try:
        nodes = parse(python)
        found: list[Statement] = [Parsed(page, python, line, n) for n in _separate(nodes, is_main)]
    except BAD_CODE as error:
        raise as_syntax_error(error, python, line, line) from None
    for statement in found:
        statement.only_as_script = is_main and page.cell is None and _is_main_guard(nodes[0])
    return found


def _separate(nodes: list[ast.stmt], is_main: bool) -> Iterator[ast.stmt]:
    """Takes apart the statements whose parts can be needed one without the other."""
    for node in nodes:
        match node:
            case ast.ImportFrom("__future__") | ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Import([_, _, *_]) | ast.ImportFrom(_, [_, _, *_]):
                yield from _each(node, "names")
            case ast.Delete():
                yield from _each(node, "targets")
            case ast.Try(body, handlers, [], []) if _only_guards_imports(body, handlers):
                for single in _separate(body, is_main):
                    guarded = ast.Try([single], copy.deepcopy(handlers), [], [])
                    yield ast.copy_location(guarded, node)
            case ast.With() if _only_quietens_imports(node):
                yield from _separate(list(filter(_is_import, node.body)), is_main)
            case ast.If() if _is_main_guard(node):
                yield from _separate(node.body if is_main else node.orelse, is_main)
            case ast.If(test, [_, _, *_] as body, []) if (
                all(map(_is_import, body)) and not Flow([test]).calls
            ):
                for single in _separate(body, is_main):
                    yield ast.copy_location(ast.If(copy.deepcopy(test), [single], []), node)
            case _:
                yield node


def _is_import(node: ast.stmt) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom)


def _only_quietens_imports(node: ast.With) -> bool:
    others = [*node.items, *(each for each in node.body if not _is_import(each))]
    flow = Flow(others)
    return flow.reads - {"DeprecationWarning", "FutureWarning"} == {"warnings"} and not flow.binds


def _is_main_guard(node: ast.stmt) -> bool:
    match node:
        case ast.If(
            ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])
            | ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")])
        ):
            return True
    return False


def _only_guards_imports(body: list[ast.stmt], handlers: list[ast.ExceptHandler]) -> bool:
    """With no fallback to choose, one missing module need not take the other imports with it."""
    if not all(map(_is_import, body)):
        return False
    tried = set(map(ast.dump, body))  # and often tried again, after a `pip install`
    fallback = [node for each in handlers for node in each.body if ast.dump(node) not in tried]
    assigned = Flow(node for node in fallback if not _is_import(node)).binds
    return not (assigned or Flow(fallback).binds & Flow(body).binds)


def _each(node: ast.stmt, field: str) -> Iterator[ast.stmt]:
    for item in getattr(node, field):
        part = copy.copy(node)
        setattr(part, field, [item])
        yield part


def _returns(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, ast.FunctionDef) and isinstance(node.body[-1], ast.Return)


def _lost_its_indent(above: Statement, statement: Statement) -> bool:
    """Whether this is the end of the function above, pushed out to the margin."""
    return bool(
        not statement.function
        and _RETURN.search(statement.text)
        and not re.search(r"\bdef\b", statement.text)
        and isinstance(above.node, ast.FunctionDef)
        and not _returns(above)
        and statement.code is None
    )


def _joined(function: Statement, rest: Statement) -> Statement:
    assert rest.error
    joined = Broken(function.page, function.text, function.first, rest.error)
    joined.last = rest.last
    return joined
