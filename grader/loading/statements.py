"""One top-level statement. What is known of it is worked out when first asked for."""

import ast
import re
import unicodedata
from functools import cached_property
from types import CodeType

from grader.loading.bytecode import Uses, operands
from grader.loading.compiling import BAD_CODE, compile_node, parse, tidy
from grader.loading.flow import Flow
from grader.loading.pages import Page

_DEFINITION = r"(?:async[ \t]+)?(?:[dD]ef|class)[ \t]+(\w+)"
DEFINITION = re.compile(rf"(?:@(?:.*\n)+?)?[ \t]*{_DEFINITION}")
_BINDING = re.compile(
    rf"^[ \t]*(?:{_DEFINITION}|(\w[\w, ]*)(?::[\w. ]+)?=(?!=)|(?:from \S+ )?import (.+))", re.M
)


class Statement:
    """Lines `first` to `last` of a page. `text` is their Python, and may hold their neighbours."""

    def __init__(self, page: Page, text: str, first: int, last: int) -> None:
        self.page, self.first, self.last = page, first, last
        self.text = text if text.isascii() else unicodedata.normalize("NFKC", text)
        self.index = 0  # its place in the module
        self.error: SyntaxError | None = None
        self.function: str | None = None  # the name, for an undecorated `def`
        self.only_as_script = False  # it stands under `if __name__ == "__main__":`

    @cached_property
    def node(self) -> ast.stmt:
        return ast.Pass()

    @cached_property
    def code(self) -> CodeType | None:
        """None when `error` says why it cannot be compiled."""
        return None

    @cached_property
    def flow(self) -> Flow:
        return Flow()

    @cached_property
    def uses(self) -> Uses:
        return Uses(self.code)

    @cached_property
    def imports(self) -> list[ast.Import | ast.ImportFrom]:
        """Every import in it, at any depth."""
        nodes = ast.walk(self.node) if self.uses.has("IMPORT_NAME") else ()
        return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]

    @property
    def is_stub(self) -> bool:
        if self.function and not self.uses.later <= {"NotImplementedError"}:
            return False  # the usual answer, told without a tree
        return isinstance(self.node, ast.FunctionDef) and all(map(_does_nothing, self.node.body))


class Parsed(Statement):
    """A statement with a tree, whose line numbers start at 1 on the page's line `base`."""

    def __init__(self, page: Page, text: str, base: int, node: ast.stmt) -> None:
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        super().__init__(page, text, base + first - 1, base + (node.end_lineno or first) - 1)
        self._node, self._base = node, base

    @cached_property
    def node(self) -> ast.stmt:
        if not isinstance(self._node, ast.Import | ast.ImportFrom):
            try:
                tidy(self._node)
            except RecursionError as error:
                self.error = as_syntax_error(error, self.text, self.first, self.first)
        return self._node

    @cached_property
    def code(self) -> CodeType | None:
        try:
            code = compile_node(ast.increment_lineno(self.node, self._base - 1), self.page.filename)
        except BAD_CODE as error:
            self.error = as_syntax_error(error, "", self.first, 1)
        return None if self.error else code

    @cached_property
    def flow(self) -> Flow:
        try:
            return Flow([self.node])
        except RecursionError:  # a very long chain of operators: take every name in it
            flow = Flow(node for node in ast.walk(self.node) if isinstance(node, ast.Name))
            flow.reads |= flow.binds
            return flow


class Compiled(Statement):
    """An ordinary `def`, which seldom needs a tree."""

    def __init__(self, page: Page, text: str, first: int, code: CodeType) -> None:
        super().__init__(page, text, first, last_line(text, first))
        self._source = text
        self.code, self.function = code, [*operands(code, "STORE_NAME")][-1]

    @cached_property
    def flow(self) -> Flow:
        flow = Flow()
        flow.binds = flow.surely = {self.function or ""}
        flow.reads, flow.calls = self.uses.now, bool(self.uses.now)  # in its defaults
        return flow

    @cached_property
    def node(self) -> ast.stmt:
        try:
            return parse(self._source)[0]
        except BAD_CODE:  # a tree may not be as deep as code that is compiled directly
            return ast.Pass()


class Broken(Statement):
    """Text that is not Python. What it was meant to bind is read off its lines."""

    def __init__(self, page: Page, text: str, first: int, error: SyntaxError) -> None:
        super().__init__(page, text, first, last_line(text, first))
        self.error, self.flow = error, Flow()
        if definition := DEFINITION.match(self.text):
            self.flow.binds = self.flow.surely = {definition[1]}
            return
        for binding in _BINDING.finditer(self.text):
            self.flow.binds.update(re.findall(r"\w+", binding[binding.lastindex or 0]))


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False


def last_line(text: str, first: int) -> int:
    return first + text.rstrip("\n").count("\n")


def as_syntax_error(error: BaseException, text: str, first: int, base: int) -> SyntaxError:
    """Any refusal of the compiler, with the page's line. The error counts 1 at line `base`."""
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
