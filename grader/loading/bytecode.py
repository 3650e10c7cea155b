"""What compiled code refers to. Far cheaper than walking a tree, and the scopes are exact."""

import sys
from collections.abc import Iterator
from opcode import opmap
from types import CodeType

_LOAD_GLOBAL, _EXTENDED = opmap["LOAD_GLOBAL"], opmap["EXTENDED_ARG"]
_IS_FUNCTION = 1  # CO_OPTIMIZED
_COMPREHENSIONS = {"<listcomp>", "<setcomp>", "<dictcomp>", "<genexpr>"}


class Uses:
    """The names in one compiled top-level statement."""

    def __init__(self, code: CodeType | None) -> None:
        self.names: set[str] = set()  # globals, attributes and imported modules
        self.now: set[str] = set()  # globals that it may read as it runs
        self.later: set[str] = set()  # globals that its functions read when called
        self.writes: set[str] = set()  # globals that its functions bind when called
        self.members: set[str] = set()  # what its class bodies define
        self._operations = b""
        if code:
            self._add(code, nested=False, deferred=False)

    def has(self, operation: str) -> bool:
        return opmap[operation] in self._operations

    def _add(self, code: CodeType, nested: bool, deferred: bool) -> None:
        is_function = bool(code.co_flags & _IS_FUNCTION)
        deferred = deferred or (is_function and code.co_name not in _COMPREHENSIONS)
        self.names.update(code.co_names)
        self._operations += code.co_code[::2]
        reads = self.later if deferred else self.now
        reads.update(operands(code, "LOAD_GLOBAL" if is_function else "LOAD_NAME"))
        if deferred:
            self.writes.update(operands(code, "STORE_GLOBAL"))
        if nested and not is_function:
            self.members.update(operands(code, "STORE_NAME"))
        for constant in code.co_consts:
            if type(constant) is CodeType:
                self._add(constant, True, deferred)


def operands(code: CodeType, operation: str) -> Iterator[str]:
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
