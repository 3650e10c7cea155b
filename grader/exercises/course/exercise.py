"""An exercise as its author declares it: inputs, points and checks. It holds no reference."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from grader.data.results.model import Kind
from grader.data.values.compare import TOLERANCE, closeness
from grader.exercises.course.draw import Draw, Mode
from grader.exercises.course.draw import Inputs as Inputs
from grader.exercises.course.forms import Form, Metric

Function = Callable[..., Any]


@dataclass(frozen=True)
class Check:
    """`function` takes the student's function and as many of the inputs as it names."""

    function: Function
    kind: Kind
    inputs: Inputs
    cases: int
    mode: Mode
    arity: int
    tolerance: float = TOLERANCE  # for `close`
    points: float | None = None

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def title(self) -> str:
        return " ".join((self.function.__doc__ or self.name.replace("_", " ")).split())

    @property
    def is_public(self) -> bool:
        return self.function.__module__.endswith(".checks")

    def run(self, subject: Function, inputs: Sequence[Any]) -> None:
        with closeness(self.tolerance):
            returned = self.function(subject, *inputs[: self.arity])
        if returned is not None:
            raise TypeError(f"{self.name} returns a value, which is ignored; use assert or close")


@dataclass(frozen=True)
class Example:
    args: tuple[Any, ...]
    gives: Any
    tolerance: float
    origin: str
    keywords: dict[str, Any]


@dataclass(frozen=True)
class Gradient:
    of: str | Function | None
    wrt: str | Sequence[str] | None
    at: Function | None
    upstream: str | None
    part: int | None
    origin: str


@dataclass
class Exercise:
    name: str
    inputs: Inputs
    points: float
    hint: str | Sequence[str] = ""
    uses: tuple[str, ...] = ()
    tolerance: float = TOLERANCE
    large: int = 1000
    origin: str = ""
    examples: list[Example] = field(default_factory=list)
    gradients: list[Gradient] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    validator: Check | None = None
    kit_note: str = ""  # for a student whose answer passes checks that prove little
    must_vectorise: bool = False
    changes: tuple[str, ...] = ()
    may_change: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    forbid: tuple[str, ...] = ()
    # Each rule is a sentence for the stub, or True where the docstring states it.
    ties: str | bool = False
    kinks: str | bool = False
    integers: bool = False
    nonfinite: bool = False
    fixed: tuple[str, ...] = ()
    usual_tolerance: float = TOLERANCE  # the assignment's default, which `close` has too
    cache_from: str = ""
    returns_cache: bool = False
    form: Form = field(default_factory=Form)
    pairs: list[tuple[str, str]] = field(default_factory=list)  # of `uses`, that share a cache

    def __post_init__(self) -> None:
        for name in ("points", "tolerance", "large"):
            if isinstance(value := getattr(self, name), str) or not 0 <= value < math.inf:
                raise ValueError(f"{name} must be a number of 0 or more, not {value!r}")
        steps = [self.hint] if isinstance(self.hint, str) else self.hint
        self.hints = tuple(filter(None, steps))  # from gentle to direct
        self.first_hint = self.hints[0] if self.hints else ""

    @property
    def is_unique(self) -> bool:
        """Whether every right answer gives the result that the reference does."""
        return self.validator is None

    def stated_rules(self) -> list[str]:
        """What the stub must tell students."""
        integers = self.integers and "Return integers, not floats."
        return [rule for rule in (self.ties, self.kinks, integers) if isinstance(rule, str)]

    def with_partners(self, answered: tuple[str, ...]) -> tuple[str, ...]:
        """A forward and a backward pass are answered together, as one reads the other's cache."""
        names = dict.fromkeys(answered)
        for pair in self.pairs * 2:  # twice, as a forward pass may have several backward passes
            names |= dict.fromkeys(pair if names.keys() & pair else ())
        return tuple(names)

    def held_out(self, data: Inputs) -> Inputs:
        """In hidden.py: gives a metric the data on which it is graded."""
        if not isinstance(self.form, Metric):
            raise ValueError(f"{self.name} is not a metric")
        self.form.held_out = data
        return data

    def example(self, *args: Any, gives: Any, tol: float = TOLERANCE, **named: Any) -> "Exercise":
        """A worked value. Lists become arrays of the type that the inputs have."""
        if not 0 <= tol < math.inf:
            raise ValueError(f"tol must be a number of 0 or more, not {tol}")
        self.examples.append(Example(args, gives, tol, caller(), named))
        return self

    def gradient(
        self,
        of: str | Function | None = None,
        *,
        wrt: str | Sequence[str] | None = None,
        at: Function | None = None,
        upstream: str | None = None,
        part: int | None = None,
    ) -> "Exercise":
        """Checks the result against central differences of the reference named `of`.

        Without `of`, the exercise returns `(loss, gradient)`. `wrt` names the arguments of `of`
        that vary, by default its first. `upstream` names the argument that weighs its output.
        `at` maps this exercise's arguments to those of `of`, where their names do not.
        `part` is the gradient's place in a longer result.
        """
        self.gradients.append(Gradient(of, wrt, at, upstream, part, caller()))
        return self

    def vectorised(self) -> "Exercise":
        """Requires that a large input runs hardly more steps of Python than a small one."""
        self.must_vectorise = True
        return self

    def accepts(self, function: Function) -> Function:
        """For answers that are not unique: `function(result, *inputs)` replaces the comparison."""
        self.validator = self._check(function, "reference", None, 0, "ordinary")
        return function

    def property(self, function: Function | None = None, **options: Any) -> Function:
        """An invariant, on dense inputs and on inputs from Hypothesis."""
        return self._declare("property", function, **options)

    def sanity(self, function: Function | None = None, **options: Any) -> Function:
        """A known value or behaviour."""
        return self._declare("sanity", function, **options)

    def edge(self, function: Function | None = None, **options: Any) -> Function:
        """Behaviour on unusual inputs. Failing only these costs little."""
        return self._declare("edge", function, **options)

    def _declare(
        self,
        kind: Kind,
        function: Function | None,
        inputs: Inputs | None = None,
        cases: int = 4,
        mode: Mode = "ordinary",
        points: float | None = None,
    ) -> Function:
        if points is not None and not 0 <= points < math.inf:
            raise ValueError(f"points must be a number of 0 or more, not {points}")

        def add(function: Function) -> Function:
            check = self._check(function, kind, inputs, cases, mode)
            self.checks.append(replace(check, points=points))
            return function

        return add(function) if function else add

    def _check(
        self, function: Function, kind: Kind, inputs: Inputs | None, cases: int, mode: Mode
    ) -> Check:
        code = function.__code__
        arity = 99 if code.co_flags & inspect.CO_VARARGS else code.co_argcount - 1
        if arity < 0:
            raise TypeError(f"{function.__name__} must take the function to check first")
        if arity and cases and not (inputs or self.form.is_drawn):
            raise TypeError(f"{function.__name__} takes inputs, so give it inputs=")
        return Check(
            function, kind, inputs or self.inputs, cases, mode, arity, self.usual_tolerance
        )


def no_inputs(d: Draw) -> tuple[()]:
    return ()


def caller() -> str:
    """The author's line that made the declaration."""
    frame = inspect.currentframe()
    assert frame and frame.f_back and frame.f_back.f_back
    return f"{frame.f_back.f_back.f_code.co_filename}, line {frame.f_back.f_back.f_lineno}"


def origin_of(function: Function) -> str:
    """The file and line of a function, or of a class's first method."""
    parts = vars(function).values() if isinstance(function, type) else [function]
    codes = (part.__code__ for part in parts if hasattr(part, "__code__"))
    return next((f"{c.co_filename}, line {c.co_firstlineno}" for c in codes), function.__name__)
