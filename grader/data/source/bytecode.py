"""The names that compiled code uses. Reading bytecode is far quicker than walking a tree."""

import sys
from collections.abc import Iterator
from opcode import opmap
from types import CodeType

_LOAD_GLOBAL, _EXTENDED = opmap["LOAD_GLOBAL"], opmap["EXTENDED_ARG"]
# Conditions and handlers of errors, in any version of Python. A `for` loop has neither.
_BRANCHES = {code for name, code in opmap.items() if "_IF_" in name or name == "POP_EXCEPT"}
_IS_FUNCTION = 1  # CO_OPTIMIZED


class Names:
    """The names that one top-level statement uses, also inside its functions and classes."""

    def __init__(self, code: CodeType | None = None) -> None:
        self.mentioned: set[str] = set()  # globals, attributes and imported modules
        self.read: set[str] = set()  # globals
        self.bound: set[str] = set()  # globals that it assigns or deletes as it runs
        self.bound_later: set[str] = set()  # globals that its functions assign
        self._operations = b""
        if code:
            self.bound.update(_operands(code, "STORE_NAME"), _operands(code, "DELETE_NAME"))
            self._add(code)

    @property
    def has_branches(self) -> bool:
        return not _BRANCHES.isdisjoint(self._operations)

    def has(self, operation: str) -> bool:
        return opmap[operation] in self._operations

    def _add(self, code: CodeType) -> None:
        self.mentioned.update(code.co_names)
        self._operations += code.co_code[::2]
        self.read.update(_operands(code, "LOAD_GLOBAL"))
        self.bound_later.update(_operands(code, "STORE_GLOBAL"))
        if not code.co_flags & _IS_FUNCTION:
            self.read.update(_operands(code, "LOAD_NAME"))
        for constant in code.co_consts:
            if type(constant) is CodeType:
                self._add(constant)


def _operands(code: CodeType, operation: str) -> Iterator[str]:
    """The names that `operation` is applied to, leaving nested code aside."""
    wanted, raw = opmap[operation], code.co_code
    operations = raw[::2]
    shift = wanted == _LOAD_GLOBAL and sys.version_info >= (3, 11)
    index = operations.find(wanted)
    while index >= 0:
        argument, width = raw[2 * index + 1], 1
        while width <= index and operations[index - width] == _EXTENDED:
            argument |= raw[2 * (index - width) + 1] << 8 * width
            width += 1
        yield code.co_names[argument >> shift]
        index = operations.find(wanted, index + 1)
