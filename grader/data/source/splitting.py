"""Cuts a block into top-level statements, so that a syntax error spoils only one of them."""

import ast
import re
from collections.abc import Iterator

from grader.data.source.blocks import COLAB_NOTE, Block
from grader.data.source.compiling import (
    BAD_CODE,
    compile_node,
    compile_text,
    first_line,
    parse,
    single_imports,
)
from grader.data.source.scanner import STATEMENT_START, is_lone_string, scan
from grader.data.source.statements import DEFINITION, Statement, last_line

_FIRST_CODE = re.compile(r"^[ \t]*[^\s#]", re.M)
# Where to go on when a bracket or a quote was left open. Not at a keyword argument.
_RESUME = re.compile(STATEMENT_START.pattern + r"(?!\w+=.*,$)", re.M)
_DECORATORS = re.compile(r"@.*(?:\n@.*)*")
_RETURN = re.compile(r"^[ \t]*return\b", re.M)
_COLAB_COMMENTED = re.compile(r"^# (?=[ \t]+%)", re.M)


def split(block: Block) -> list[Statement]:
    statements: list[Statement] = []
    text, first_code = block.text, _FIRST_CODE.search(block.text)
    start = first_code.start() if first_code else len(text)
    line = block.offset + 1 + text.count("\n", 0, start)
    while start < len(text):
        found, end = _next_statements(block, start, line)
        if statements and found and _lost_its_indent(statements[-1], found[-1]):
            function, rest = statements.pop(), found[-1]
            found = [Statement(block, function.text, function.first, rest.code)]
            found[0].last = rest.last
        statements += found
        line += text.count("\n", start, end)
        start = end
    return statements


def _next_statements(block: Block, start: int, line: int) -> tuple[list[Statement], int]:
    """The statements that begin at `start`, and the position at which they end."""
    text = block.text
    following = STATEMENT_START.search(text, start)
    end = following.end() if following else len(text)
    try:
        return _compiled(block, text[start:end], line), end
    except SyntaxError:
        python, end = scan(text, start)
    if is_lone_string(python):  # Colab's Markdown, where \u and \x are no escapes
        return [], end
    if COLAB_NOTE in block.original and _COLAB_COMMENTED.search(text, start, end):
        python, _ = scan(_COLAB_COMMENTED.sub("", text[start:end]), 0)
    try:
        return _compiled(block, python, line), end
    except SyntaxError as error:
        return _recover(block, python, start, end, line, error)


def _recover(
    block: Block, python: str, start: int, end: int, line: int, error: SyntaxError
) -> tuple[list[Statement], int]:
    """Confines a syntax error to as few lines as possible."""
    header = DEFINITION.match(block.text, start, end)
    opening = header or _DECORATORS.match(block.text, start, end)
    if resume := _RESUME.search(block.text, opening.end() if opening else start, end):
        end = resume.end()
        python, _ = scan(block.text[start:end], 0)
        try:
            return _compiled(block, python, line), end
        except SyntaxError as nearer:
            error = nearer
    at = error.lineno = max(line, min(error.lineno or line, last_line(python, line)))
    if isinstance(error, IndentationError):  # a stray line need not spoil what is above it
        *lines, stray = python.split("\n", at - line)
        try:
            above = _compiled(block, "\n".join(lines), line)
        except SyntaxError:
            above = []
        if above and (
            not header
            or DEFINITION.match(stray)
            or ("unindent" in error.msg and _returns(above[0]))
        ):
            return [*above, Statement(block, stray, at, error)], end
    return [Statement(block, python, line, error)], end


def _compiled(block: Block, python: str, line: int) -> list[Statement]:
    """Raises SyntaxError, with the block's own line."""
    base = 1  # the block's line that the compiler counts as 1
    try:
        if python.startswith("def ") and "import " not in python:
            return [Statement(block, python, line, compile_text(python, block.filename, line))]
        base = line
        nodes = [ast.increment_lineno(node, line - 1) for node in parse(python)]
        base, statements = 1, []
        for node in _separate(nodes):
            code = compile_node(node, block.filename)
            statements.append(Statement(block, python, first_line(node), code, node))
            statements[-1].is_demo = _is_main_guard(nodes[0])
        return statements
    except BAD_CODE as error:
        raise _as_syntax_error(error, python, line, base) from None


def _separate(nodes: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Takes apart the statements whose parts should fail one without the other."""
    for node in nodes:
        match node:
            case ast.ImportFrom("__future__") | ast.Expr(ast.Constant()) | ast.Pass():
                pass
            case ast.Import() | ast.ImportFrom():
                yield from single_imports(node)
            case ast.If() if _is_main_guard(node):
                yield from _separate(node.body)
            case _:
                yield node


def _is_main_guard(node: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(node, ast.If) and not node.orelse and ast.unparse(node.test) in tests


def _returns(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, ast.FunctionDef) and isinstance(node.body[-1], ast.Return)


def _lost_its_indent(above: Statement, statement: Statement) -> bool:
    """Whether this is the end of the function above, pushed out to the margin."""
    return bool(
        statement.is_broken
        and _RETURN.search(statement.text)
        and not re.search(r"\bdef\b", statement.text)
        and isinstance(above.node, ast.FunctionDef)
        and not _returns(above)
    )


def _as_syntax_error(error: BaseException, text: str, first: int, base: int) -> SyntaxError:
    if unreadable := re.search("[\0\ud800-\udfff]", text):
        found = SyntaxError(f"invalid character U+{ord(unreadable[0]):04X}")
        found.lineno = first + text.count("\n", 0, unreadable.start())
    elif isinstance(error, SyntaxError):
        message = re.sub(r"(?<=line )\d+", lambda line: str(int(line[0]) + base - 1), error.msg)
        found = type(error)(message)
        found.lineno = (error.lineno + base - 1) if error.lineno else first
    else:
        found = SyntaxError("this code is nested too deeply")
        found.lineno = first
    return found
