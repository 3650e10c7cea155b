"""An edit, and what its maker knows about the code and the failure."""

import ast
import re
from collections.abc import Iterator
from enum import Enum
from functools import cache, cached_property
from typing import Literal, NamedTuple

from grader.protocol.trials import NUMPY, Seen
from grader.repair.definition import Definition, Line, Part, Span, Splice

# How the surveyed call fails. "edge" is wrong only on an unusual input.
Symptom = Literal["values", "form", "edge", "changed", "unknown"]
NUMERIC = ("int", "float", "array")
NP = NUMPY
RARE = 3.0  # about the least that a rare edit costs


class Kind(Enum):
    """What the student is told. No sentence gives the change itself."""

    __hash__ = object.__hash__  # an Enum's own is slow, and every edit is ranked by its kind

    OPERATOR = "Look at the operator."
    SIGN = "Look at the signs."
    BRACKETS = "Look at the brackets, and at what is done first."
    ORDER = "Look at the order."
    COMPARISON = "Look at the comparison."
    CONDITION = "Look at the condition."
    NUMBER = "Look at this number."
    VALUE = "Look at which value is used."
    FUNCTION = "Look at which function is used."
    AXIS = "Look at the axis."
    ARGUMENTS = "Look at the arguments."
    INDEX = "Look at which elements are used."
    SHAPE = "Look at the shape."
    TYPE = "Look at the type of this value."
    FACTOR = "Look at the factors."
    TERM = "Look at the terms."
    STEP = "Look at what is done with this value."
    EXTRA = "Look at whether all of this is needed."
    EXTREMES = "Look at what happens for zero, and for very large or small values."
    COPY = "Look at what is changed in place."
    ASSIGNMENT = "Look at what happens to the old value."
    INDENT = "Look at the indentation."
    POSITION = "Look at when this line runs."
    FLOW = "Look at what should happen next."
    AFTER = "Look at what should happen after this."
    EMPTY = "Look at what happens here for an empty input."


class Edit(NamedTuple):
    cost: float  # about 1 for the commonest slips, and 5 for the rarest
    kind: Kind
    splices: tuple[Splice, ...]
    focus: tuple[Span, ...]  # what the student is shown
    hole: Span | None = None


# New text for one expression, and its cost.
Rewrite = tuple[float, Kind, str]
Rewrites = Iterator[Rewrite]


class Context:
    """`functions` names those of the student's that the exercise uses."""

    def __init__(
        self, code: Definition, symptom: Symptom, uses_arrays: bool, functions: list[str]
    ) -> None:
        self.code, self.symptom = code, symptom
        self.uses_arrays, self.functions = uses_arrays, functions
        self.sizes = cache(self._sizes)
        self.settings = cache(self._settings)

    @cached_property
    def unused(self) -> set[str]:
        """A variable that nothing reads is likely to be the missing one."""
        names = [part.node for part in self.code.parts if isinstance(part.node, ast.Name)]
        bound = {name for line in self.code.lines for name in line.scope or ()}
        return bound - {name.id for name in names if isinstance(name.ctx, ast.Load)} - {"_"}

    @cached_property
    def failing_line(self) -> Line | None:
        """The one that raised an error: its value was begun, and never finished."""
        begun = (line for line in self.code.lines if line.scope is not None)
        return next(
            (ln for ln in begun if any(p.hole == p.span and not p.seen for p in ln.parts)), None
        )

    def rarity(self, name: str) -> float:
        """What using this variable adds to a cost."""
        return -0.9 if name in self.unused else 0.0

    @staticmethod
    def twins(part: Part) -> list[str]:
        """Its text with `W2` for `W1`, and the like."""
        found = re.search(r"\b([A-Za-z_]+)[12]\b", part.text)
        others = [f"{found[1]}{digit}" for digit in "12"] if found else []
        return [part.text.replace(found[0], name) for name in others if found and name != found[0]]

    @staticmethod
    def parameters(line: Line) -> list[str]:
        return [each.arg for each in line.function.args.args] if line.function else []

    def variables(self, part: Part, *kinds: str) -> list[tuple[str, Seen]]:
        """An entry such as `params["W"]` counts as one."""
        every = (*part.scope.items(), *self._entries.items())
        return [(name, seen) for name, seen in every if seen.kind in kinds]

    @cached_property
    def _entries(self) -> dict[str, Seen]:
        used = (p for p in self.code.parts if p.parent and not isinstance(p.parent.node, ast.Tuple))
        return {
            p.text: p.seen for p in used if p.seen and re.fullmatch(r"\w+\[['\"]\w+['\"]\]", p.text)
        }

    def _settings(self, line: Line) -> list[str]:
        """The variables that hold one number, those that are parameters first."""
        names = [k for k, seen in (line.scope or {}).items() if seen.kind in ("int", "float")]
        return sorted(names, key=lambda name: name not in self.parameters(line))[:8]

    def _sizes(self, line: Line) -> list[str]:
        """One expression for each length in sight."""
        found: dict[int, str] = {}
        for name, seen in (line.scope or {}).items():
            for axis, length in enumerate(seen.shape):
                found.setdefault(length, f"{name}.shape[{axis}]" if axis else f"len({name})")
        for name, seen in (line.scope or {}).items():
            if len(seen.shape) == 2:
                found.setdefault(seen.shape[0] * seen.shape[1], f"{name}.size")
        return list(found.values())[:5]


def name_called(node: ast.AST) -> str:
    """`sum` for `np.sum(x)`, `x.sum()` and `sum(x)`; empty for anything but a call."""
    function = node.func if isinstance(node, ast.Call) else None
    return getattr(function, "attr", None) or getattr(function, "id", "")


def subject(part: Part, code: Definition) -> Part | None:
    """What a call works on: `x` in `np.sum(x)` and in `x.sum()`."""
    node = part.node
    if not isinstance(node, ast.Call):
        return None
    if is_method(part, code):
        return code[node.func.value]  # type: ignore[attr-defined]
    return code[node.args[0]] if node.args else None


def is_method(part: Part, code: Definition) -> bool:
    function = getattr(part.node, "func", None)
    if not isinstance(function, ast.Attribute):
        return False
    owner = code[function.value]
    return owner.kind not in ("other", "unknown", "function") or owner.text in part.scope


def is_operand(part: Part, *operators: type[ast.operator]) -> bool:
    above = part.parent and part.parent.node
    return isinstance(above, ast.BinOp) and isinstance(above.op, operators)
