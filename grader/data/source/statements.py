"""One top-level statement of a student's file, compiled."""

import ast
import re
import unicodedata
from functools import cached_property
from types import CodeType

from grader.data.source.blocks import Block
from grader.data.source.bytecode import Names
from grader.data.source.code import Location
from grader.data.source.compiling import BAD_CODE, Definition, Import, parse, statements_in

_DEFINITION = r"(?:async[ \t]+)?(?:[dD]ef|class)[ \t]+(\w+)"
DEFINITION = re.compile(rf"(?:@(?:.*\n)+?)?[ \t]*{_DEFINITION}")
_BINDING = re.compile(
    rf"^[ \t]*(?:{_DEFINITION}|(\w[\w, ]*)(?::[\w. ]+)?=(?!=)|(?:from \S+ )?import (.+))", re.M
)


class Statement:
    """Lines `first` to `last` of a block. `code` is a SyntaxError where they are not Python.

    A plain `def` comes without a tree, since most never need one.
    """

    def __init__(
        self,
        block: Block,
        text: str,
        first: int,
        code: CodeType | SyntaxError,
        node: ast.stmt | None = None,
    ) -> None:
        self.block, self.text, self.first, self.code = block, text, first, code
        self.last = (node and node.end_lineno) or last_line(text, first)
        self.is_demo = False  # it stands under `if __name__ == "__main__":`
        self.is_broken = isinstance(code, SyntaxError)
        self.is_import = isinstance(node, Import)
        self.is_definition = isinstance(node, Definition | None)
        self.names = Names(code if isinstance(code, CodeType) else None)
        if isinstance(code, SyntaxError):
            self._guess_names(unicodedata.normalize("NFKC", text))
        elif node:
            self.node = node
            if any(alias.name == "*" for each in self.imports for alias in each.names):
                self.names.bound.add("*")

    @property
    def location(self) -> Location:
        return self.block.locate(self.first)

    @cached_property
    def node(self) -> ast.stmt:
        try:
            return parse(self.text)[0] if isinstance(self.code, CodeType) else ast.Pass()
        except BAD_CODE:  # a tree may not be as deep as code that is compiled directly
            return ast.Pass()

    @cached_property
    def imports(self) -> list[Import]:
        """Every import in it, at any depth."""
        nodes = statements_in(self.node) if self.names.has("IMPORT_NAME") else ()
        return [node for node in nodes if isinstance(node, Import)]

    @cached_property
    def imported(self) -> list[list[str]]:
        """What it imports, split at the dots. A relative import starts with an empty part."""
        found = []
        for node in self.imports:
            start = ""
            if isinstance(node, ast.ImportFrom):
                start = "." * bool(node.level) + (f"{node.module}." if node.module else "")
            found += [f"{start}{alias.name}".split(".") for alias in node.names]
        return found

    @cached_property
    def changed_attributes(self) -> set[str]:
        """The attributes that it assigns or deletes, on anything but `self`."""
        if not (self.names.has("STORE_ATTR") or self.names.has("DELETE_ATTR")):
            return set()
        return {
            node.attr
            for node in ast.walk(self.node)
            if isinstance(node, ast.Attribute)
            and not isinstance(node.ctx, ast.Load)
            and getattr(node.value, "id", "") != "self"
        }

    @cached_property
    def is_stub(self) -> bool:
        if not self.names.read <= {"NotImplementedError", "__name__"}:
            return False  # the usual answer, told without a tree
        return isinstance(self.node, ast.FunctionDef) and all(map(_does_nothing, self.node.body))

    @cached_property
    def is_blank(self) -> bool:
        """A stub, a class of stubs or `name = ...`. Other statements may complete the class."""
        return self.is_stub or ("node" in vars(self) and is_blank(self.node))

    @cached_property
    def is_inert(self) -> bool:
        """Running it only gives a name to a function, a class, a module or a constant."""
        has_tree = "node" in vars(self)
        return not has_tree or self.is_import or _is_inert(self.node)

    def is_same_as(self, text: str) -> bool:
        """Layout, comments and docstrings aside."""
        return essence(self.text) == essence(text) != ""

    def _guess_names(self, text: str) -> None:
        """What text that is not Python was meant to bind, so that its error can be blamed."""
        self.is_inert, definition = True, DEFINITION.match(text)
        self.is_definition = bool(definition)
        for binding in [definition] if definition else _BINDING.finditer(text):
            self.names.bound.update(re.findall(r"\w+", binding[binding.lastindex or 0]))


def essence(text: str) -> str:
    """Equal for code that differs only in layout, comments and docstrings. Empty for bad code."""
    try:
        tree = ast.Module(parse(text), [])
        for node in ast.walk(tree):
            if isinstance(node, Definition) and ast.get_docstring(node) is not None:
                del node.body[0]
        return ast.dump(tree)
    except BAD_CODE:
        return ""


def _is_inert(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(decorator_list=decorators):
            return all(ast.unparse(each) in ("staticmethod", "property") for each in decorators)
        case ast.ClassDef(decorator_list=[], keywords=[]):
            return all(map(_is_inert, node.body))
        case ast.Assign([ast.Name()], value) | ast.AnnAssign(ast.Name(), _, value) if value:
            mutable = ast.Call | ast.List | ast.Dict | ast.Set | ast.comprehension | ast.Await
            parts = () if isinstance(value, ast.Lambda) else ast.walk(value)
            return not any(isinstance(part, mutable) for part in parts)
    return _does_nothing(node)


def is_blank(node: ast.stmt) -> bool:
    """Whether it is still as `grade build` writes it."""
    match node:
        case ast.FunctionDef():
            return all(map(_does_nothing, node.body))
        case ast.ClassDef():
            body = (each for each in node.body if not isinstance(each, ast.AnnAssign))
            parts = [each for each in body if not _does_nothing(each)]
            return bool(parts) and all(map(is_blank, parts))
        case ast.Assign(value=ast.Constant(value)) | ast.AnnAssign(value=ast.Constant(value)):
            return value is ...
    return False


def _does_nothing(node: ast.stmt) -> bool:
    match node:
        case ast.Pass() | ast.Expr(ast.Constant()) | ast.Return(None | ast.Constant(None)):
            return True
        case ast.Raise(ast.Name(name) | ast.Call(ast.Name(name))):
            return name == "NotImplementedError"
    return False


def last_line(text: str, first: int) -> int:
    return first + text.rstrip("\n").count("\n")
