"""Makes other programs out of one, whichever files and cells it is in."""

import ast
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from grader.data.source.code import Code, Source
from grader.data.source.compiling import Definition, definitions_in
from grader.data.source.modules import Module, Modules
from grader.data.source.statements import Statement


def with_definition(code: Code, name: str, text: str) -> Code:
    """`text` takes the place of the last definition of `name`, or else of its last binding."""
    modules = Modules(code)
    binders = [*modules.definitions(name)]
    binders += [each for m in modules.by_key.values() for each in m.binders.get(name, [])[::-1]]
    old = max((each for each in binders if not each.is_import), key=lambda s: s.is_definition)

    def changed(source: Source) -> Source:
        if source.path != old.block.path:
            return source
        cells = list(source.cells)
        place = [cell.number for cell in cells].index(old.block.cell)
        lines = cells[place].text.split("\n")
        lines[old.first - 1 : old.last] = [text]
        cells[place] = replace(cells[place], text="\n".join(lines))
        return Source(source.path, tuple(cells))

    return replace(code, main=changed(code.main), helpers=tuple(map(changed, code.helpers)))


def as_script(code: Code) -> str:
    """The statements of its answers and of the modules that they import, without magics."""
    modules = Modules(code)
    texts = [
        _text(statement, module, modules)
        for module in modules.in_use()
        for statement in module.statements
        if not (statement.is_demo or statement.is_broken)
    ]
    # Statements that share a line share their text.
    return "\n\n\n".join(t for t, before in zip(texts, ["", *texts]) if t and t != before) + "\n"


def definitions_reached(
    script: ast.Module, names: Iterable[str], stop_at: Collection[str] = ()
) -> list[Definition]:
    """Those functions and classes, and the ones that they name in turn, in the script's order."""
    every, found, waiting = definitions_in(script), set(), list(names)
    while waiting:
        if (name := waiting.pop()) in every and name not in found:
            found.add(name)
            named = (node.id for node in ast.walk(every[name]) if isinstance(node, ast.Name))
            waiting += [other for other in named if other not in stop_at]
    return [node for name, node in every.items() if name in found]


def words_in(trees: Iterable[ast.AST]) -> set[str]:
    """The names and attributes in some code, and texts such as the one in `float("-inf")`."""
    fields = (vars(node) for tree in trees for node in ast.walk(tree))
    words = (each.get("id") or each.get("attr") or each.get("value") for each in fields)
    return {word.lstrip("+-") for word in words if isinstance(word, str)}


def _text(statement: Statement, module: Module, modules: Modules) -> str:
    node = statement.node
    if not statement.is_import:
        return statement.text.strip()
    if not (isinstance(node, ast.ImportFrom) and modules.imported_by(statement)):
        return ast.unparse(node)
    alias = node.names[0]
    if not modules.named([alias.name]):  # the script has that name itself
        return f"{alias.asname} = {alias.name}" if alias.asname else ""
    folders = module.folder.split("/")
    parts = [*(folders[: len(folders) + 1 - node.level] if node.level else ()), node.module]
    parent = ".".join(filter(None, parts))
    return f"from {parent} " * bool(parent) + f"import {ast.unparse(alias)}"
