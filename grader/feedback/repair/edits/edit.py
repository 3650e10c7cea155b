"""An edit, and what its maker knows about the code and the failure."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cache, cached_property
from typing import Literal, NamedTuple

from grader.feedback.repair.definition import Definition, Line, Part, Span, Splice
from grader.worker.protocol.trials import NUMPY, Seen

# How the surveyed call fails. "edge" is wrong only on an unusual input.
Symptom = Literal["values", "form", "edge", "changed", "unknown"]
NUMERIC = ("int", "float", "array")
REDUCTIONS = {
    *("sum", "mean", "max", "min", "amax", "amin", "var", "std", "prod", "norm", "argmax"),
    *("argmin", "any", "all", "median", "average", "reduce", "nansum"),
}
NP = NUMPY
RARE = 3.0  # about the least that a rare edit costs


class Kind(Enum):
    """What the student is told. No sentence gives the change itself."""

    __hash__ = object.__hash__  # an Enum's own is slow, and every edit is ranked by its kind

    OPERATOR = "Look at the operator."
    SIGN = "Look at the signs."
    NEGATION = "Look at the sign of this value."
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
    ZERO = "Look at what happens where the divisor is 0."
    COPY = "Look at what is changed in place. `.copy()` makes a value of your own."
    ASSIGNMENT = "Look at what happens to the old value."
    INDENT = "Look at the indentation."
    POSITION = "Look at when this line runs."
    FLOW = "Look at what should happen next."
    RETURN = "Look at what is returned."
    AFTER = "Look at what should happen after this."
    EMPTY = "Look at what happens here for an empty input."
    ARROW = "In Python, `<-` compares and does not assign. Use `=`."
    CALL = "This names a function, and does not call it."
    HELPS = "A change here helps, but the cause may lie on another line."
    # These come with no change to the code.
    OTHER_VALUE = "With another value here, the rest of your code was right on the inputs tried."
    NOT_KEPT = "This line works out a value, and does not keep it."
    RAISES = "On some inputs, an error is raised here."
    NO_RETURN = "Your function can end after this without returning a value."
    NOT_FINITE = "On some inputs, this turns finite numbers into `inf` or `nan`."


class Edit(NamedTuple):
    cost: float  # about 1 for the commonest slips, and 5 for the rarest
    kind: Kind
    splices: tuple[Splice, ...]
    focus: tuple[Span, ...]  # what the student is shown
    hole: Span | None = None
    handicap: float | None = None  # what the values say of its statement, once it is made


# New text for one expression, and its cost.
Rewrite = tuple[float, Kind, str]
Rewrites = Iterator[Rewrite]


@dataclass
class Context:
    code: Definition
    symptom: Symptom
    uses_arrays: bool
    functions: list[str]  # those of the student's that the exercise uses
    uses_defaults: bool  # whether one of its defaults can be at fault
    cleared: set[Part]  # those that lead to right values
    likeliest: list[Edit] = field(default_factory=list)  # the first tier, once it is made

    def __post_init__(self) -> None:
        self.sizes, self.settings = cache(self._sizes), cache(self._settings)

    @cached_property
    def mentions(self) -> dict[str, list[Part]]:
        """Of each name, whether it is read or written."""
        found = defaultdict(list)
        for part in self.code.parts:
            if isinstance(part.node, ast.Name):
                found[part.text].append(part)
        return found

    @cached_property
    def values(self) -> dict[str, Part]:
        """Of each variable that is given a value just once, that value."""
        found = {}
        for name, (first, *rest) in self.mentions.items():
            match first.line.node:
                case ast.Assign([first.node], value) if all(each.is_value for each in rest):
                    if name not in self.parameters(first.line):
                        found[name] = self.code[value]
        return found

    @cached_property
    def passed_on(self) -> dict[Part, Part]:
        """For each variable that is also read just once, that use and its value.

        A change to one does the same as a change to the other, and the value is the likelier.
        """
        uses = {name: self.mentions[name][1:] for name in self.values}
        return {each[0]: self.values[name] for name, each in uses.items() if len(each) == 1}

    @cached_property
    def unused(self) -> set[str]:
        """A variable that nothing reads is likely to be the missing one."""
        read = {name for name, parts in self.mentions.items() if any(map(_is_read, parts))}
        bound = {name for line in self.code.lines for name in line.scope or ()}
        entries = {name for name in bound if "[" in name}
        # Entries may be read all at once, so one is unused only if another is named.
        named = {name for name in entries if name in self.code.text.replace('"', "'")}
        return bound - read - (named or entries) - {"_"}

    @cached_property
    def changed_in_place(self) -> set[str]:
        return set(map(changed_by, self.code.lines))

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
    def parameters(line: Line) -> list[str]:
        return [each.arg for each in line.function.args.args] if line.function else []

    @staticmethod
    def variables(part: Part, *kinds: str) -> list[tuple[str, Seen]]:
        return [(name, seen) for name, seen in part.scope.items() if seen.kind in kinds]

    def _settings(self, line: Line) -> list[str]:
        """The variables that hold one number, those that are parameters first."""
        names = [k for k, seen in (line.scope or {}).items() if seen.kind in ("int", "float")]
        return sorted(names, key=lambda name: name not in self.parameters(line))[:8]

    def _sizes(self, line: Line) -> dict[str, int]:
        """One expression for each length in sight, first those of the arrays on that line."""
        found: dict[int, str] = {}
        scope, used = line.scope or {}, {part.text for part in line.parts}
        for name, seen in sorted(scope.items(), key=lambda item: item[0] not in used):
            for axis, length in enumerate(seen.shape):
                found.setdefault(length, f"{name}.shape[{axis}]" if axis else f"len({name})")
        for name, seen in scope.items():
            if len(seen.shape) == 2:
                found.setdefault(seen.shape[0] * seen.shape[1], f"{name}.size")
        return {text: length for length, text in [*found.items()][:5]}


def _is_read(name: Part) -> bool:
    return isinstance(getattr(name.node, "ctx", None), ast.Load)


def changed_by(line: Line) -> str:
    """The variable whose value the line may change in place, if any."""
    node = line.node
    writes = isinstance(node, ast.AugAssign | ast.Delete | ast.Expr) or (
        isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript)
    )
    return next((p.text for p in line.parts if writes and isinstance(p.node, ast.Name)), "")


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


def is_position(part: Part) -> bool:
    """Whether it stands for an index or an axis, where arithmetic has no place."""
    above = part.parent
    if above and isinstance(above.node, ast.Tuple | ast.UnaryOp):
        return is_position(above)
    match above and above.node:
        case ast.Subscript(_, index):
            return index is part.node
        case ast.Call(keywords=keywords):
            return any(k.value is part.node and k.arg in ("axis", "keepdims") for k in keywords)
    return False


def is_operand(part: Part, *operators: type[ast.operator]) -> bool:
    above = part.parent and part.parent.node
    return isinstance(above, ast.BinOp) and isinstance(above.op, operators)
