"""What can be seen of an exercise without running it."""

import ast

from grader.loading.library import Library
from grader.loading.statements import Statement

_PLAIN_MODULES = {
    *("numpy", "math", "cmath", "typing", "itertools", "functools", "collections", "copy"),
    *("operator", "numbers", "dataclasses", "enum", "abc", "heapq", "bisect", "random", "time"),
}
_REACHING_OUT = {
    *("setattr", "delattr", "getattr", "exec", "eval", "compile", "globals", "locals", "vars"),
    *("open", "breakpoint", "help", "exit", "quit", "input", "attrgetter", "methodcaller"),
    *("seterr", "seterrcall", "seterrobj", "setbufsize", "set_printoptions", "set_numeric_ops"),
    *("set_string_function", "set_bit_generator", "typecodes", "sctypeDict", "register", "__del__"),
    *("ctypes", "ctypeslib", "as_strided", "memmap", "save", "savez", "savez_compressed"),
    *("savetxt", "tofile", "dump", "load", "testing", "f2py", "sys", "os", "warnings", "tzset"),
    *("f_globals", "f_builtins", "f_back", "update_wrapper"),
}
_HARMLESS_DUNDERS = {
    *("__name__", "__doc__", "__init__", "__call__", "__all__"),
    *("__annotations__", "__annotate__", "__conditional_annotations__"),
}
_RANDOM = {"random", "rand", "randn"}


def is_plain(library: Library, statement: Statement) -> bool:
    uses = statement.uses
    if not uses.names.isdisjoint(_REACHING_OUT):
        return False
    if any(name[:2] == "__" for name in uses.names - uses.members - _HARMLESS_DUNDERS):
        return False
    for parts in _installed_imports(library, statement):
        if parts[0] not in _PLAIN_MODULES or not _REACHING_OUT.isdisjoint(parts):
            return False
    return not (uses.has("STORE_ATTR") or uses.has("DELETE_ATTR")) or all(
        isinstance(node.value, ast.Name) and node.value.id == "self"
        for node in ast.walk(statement.node)
        if isinstance(node, ast.Attribute) and not isinstance(node.ctx, ast.Load)
    )


def is_random(library: Library, statement: Statement) -> bool:
    imported = _installed_imports(library, statement)
    return any(not _RANDOM.isdisjoint(names) for names in (statement.uses.names, *imported))


def _installed_imports(library: Library, statement: Statement) -> list[list[str]]:
    """The dotted names, split. Any other import is refused or is a helper, judged on its own."""
    names: list[str] = []
    for node in statement.imports:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif node.module and not node.level:
            names.append(node.module)
    return [name.split(".") for name in names if library.is_installed(name)]
