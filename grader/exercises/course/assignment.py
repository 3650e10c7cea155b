"""An assignment as its author declares it."""

import math
from collections.abc import Mapping, Sequence
from inspect import cleandoc, signature
from typing import Any, get_args

from msgspec.structs import replace

from grader.data.libraries.installed import import_name, install_name
from grader.data.results.outline import AnswerKind, Question
from grader.data.values.compare import FLOAT32_TOLERANCE, TOLERANCE
from grader.exercises.course.exercise import Exercise, Function, Inputs, caller, no_inputs
from grader.exercises.course.forms import ChecksAlone, Form, Metric, Value
from grader.exercises.course.pytest_suite import Pytest
from grader.exercises.course.suite import DeclaredTest, Suite, TestGroup, is_private
from grader.limits import Limits

_DEFAULT = Limits()


class Assignment:
    """`number` orders the course. `allow` names packages that answers may use beside numpy.

    The points are scaled to add up to `total`. With None, they count as they are written.
    """

    def __init__(
        self,
        title: str,
        *,
        total: float | None = 100,
        number: int = 0,
        allow: Sequence[str] = (),
        cpu: float | None = None,
        wall: float | None = None,
        memory: int = _DEFAULT.memory,
        output: int = _DEFAULT.output,
        suite: Suite | None = None,
    ) -> None:
        if isinstance(allow, str):
            raise TypeError(f"allow takes a list, as in allow=[{allow!r}]")
        self.allowed = ("numpy", *map(import_name, allow))
        tops = {name.partition(".")[0] for name in self.allowed}
        # Any answer may then pass through float32, the usual type of these libraries.
        self._tolerance = FLOAT32_TOLERANCE if tops & {"torch", "jax"} else TOLERANCE
        if cpu is None:  # JAX compiles each operation for each new shape
            cpu = _DEFAULT.cpu * (15 if "jax" in tops else 1)
        if min(cpu, wall or 1, memory) <= 0:
            raise ValueError("limits must be positive")
        if total is not None and not 0 < total < math.inf:
            raise ValueError(f"total must be a number above 0, or None, not {total}")
        self.title, self.total = title, total
        self.number = number
        self.limits = Limits(cpu, wall or max(_DEFAULT.wall, 2 * cpu), memory, output)
        self.suite = suite
        self.groups: dict[str, TestGroup] = {}  # with those of 0 points, whose tests run too
        self._declared: dict[str, Exercise] = {}
        self._questions: dict[str, Question] = {}
        self._weights: dict[str, float] = {}

    def exercise(
        self,
        name: str,
        inputs: Inputs | None = None,
        *,
        points: float = 1,
        hint: str | Sequence[str] = "",
        uses: Sequence[str] = (),
        tolerance: float | None = None,
        large: int = 1000,
        changes: Sequence[str] = (),
        may_change: Sequence[str] = (),
        cache_from: str = "",
        cache: bool = False,
        skip: Sequence[str] = (),
        forbid: Sequence[str] = (),
        ties: str | bool = False,
        kinks: str | bool = False,
        integers: bool = False,
        nonfinite: bool = False,
        fixed: Sequence[str] = (),
    ) -> Exercise:
        """Declares the reference called `name` as an exercise.

        `points` are scaled to the assignment's total; 0 drops the exercise. `uses` names earlier
        exercises that an answer may call without paying twice for a slip in them. `large` is the
        number of elements in the largest case. An answer must change the arguments in `changes`,
        and is free to change those in `may_change`. A backward pass gets its cache from the
        student's own function `cache_from`. With `cache`, the last result is a cache, which is not
        compared. `skip` names automatic checks to leave out.
        `forbid` names library functions and classes that an answer may not call.

        `ties` and `kinks` give a rule that answers must follow, as a sentence for the stub.
        `integers` refuses floats where the reference returns integers. `nonfinite` scores cases
        whose result is nan or inf. `fixed` names optional parameters that no case need vary.

        Without `inputs` there are no automatic checks, and `name` need not be a function.
        """
        lists = {"uses": uses, "changes": changes, "may_change": may_change, "skip": skip}
        for option, value in (*lists.items(), ("forbid", forbid), ("fixed", fixed)):
            _require_list(option, value)
        if inputs is not None and not (callable(inputs) and _takes_one_argument(inputs)):
            raise TypeError(
                "after the name, give the inputs function itself, without calling it. It takes "
                "one argument, as in `def inputs(d):`"
            )
        if not inputs and (changes or may_change or cache_from or skip):
            raise ValueError(f"{name} has no inputs, and so no automatic checks to adjust")
        if forward := self._declared.get(cache_from):
            forward.returns_cache, uses = True, [*uses, cache_from]
        tolerance = self._tolerance if tolerance is None else tolerance
        exercise = Exercise(name, inputs or no_inputs, points, hint, (), tolerance, large, caller())
        exercise.form, exercise.returns_cache = Form() if inputs else ChecksAlone(), cache
        exercise.changes, exercise.may_change = tuple(changes), tuple(may_change)
        exercise.cache_from, exercise.skip = cache_from, tuple(skip)
        exercise.forbid, exercise.fixed = tuple(forbid), tuple(fixed)
        exercise.ties, exercise.kinks = ties or False, kinks or False
        exercise.integers, exercise.nonfinite = integers, nonfinite
        return self._add(exercise, uses)

    def value(
        self,
        name: str,
        *,
        points: float = 1,
        hint: str | Sequence[str] = "",
        uses: Sequence[str] = (),
        tolerance: float | None = None,
        options: Sequence[Any] = (),
    ) -> Exercise:
        """Declares the variable `name` as an exercise. With `options`, it is a choice."""
        _require_list("options", options)
        tolerance = self._tolerance if tolerance is None else tolerance
        exercise = Exercise(name, no_inputs, points, hint, tolerance=tolerance, origin=caller())
        exercise.form = Value(tuple(options))
        return self._add(exercise, uses)

    def metric(
        self,
        name: str,
        data: Inputs,
        score: Function,
        curve: Mapping[float, float],
        *,
        points: float = 1,
        hint: str | Sequence[str] = "",
        uses: Sequence[str] = (),
    ) -> Exercise:
        """Declares an exercise that earns marks by how well it predicts.

        `data(d)` returns its arguments and, last, the labels of the held-out inputs.
        `score(labels, predictions)` gives a number, which `curve` turns into a share of the marks.
        """
        exercise = Exercise(name, lambda d: data(d)[:-1], points, hint, origin=caller())
        exercise.form = Metric(data, score, curve)
        return self._add(exercise, uses)

    def tests(
        self, name: str, *ids: str, points: float = 1, hint: str | Sequence[str] = ""
    ) -> TestGroup:
        """Declares an exercise that is marked by tests of the course's own.

        For pytest, an id names a file, a class or a test, as in "test_layers.py::test_relu". The
        ids share the points equally, and so do the tests under one id.
        """
        self._weigh(name, points)
        self.suite = self.suite or Pytest()
        group = TestGroup(name, no_inputs, points, hint, origin=caller(), form=ChecksAlone())
        group.tests = [DeclaredTest(each, 1, is_hidden=is_private(group.origin)) for each in ids]
        self._declared[name] = self.groups[name] = group
        return group

    def question(
        self,
        name: str,
        prompt: str = "",
        *,
        points: float = 1,
        rubric: Mapping[str, float] | None = None,
        answer: AnswerKind = "text",
        after: str = "",
        until: str = "",
        placeholder: str = "",
    ) -> None:
        """Declares a question that is marked by hand, in `grade review`.

        `points` are weighted together with the exercises'. `rubric` gives each item's points in
        the same units; a negative item is a deduction. `answer` is "text" (Markdown), "code"
        (with its plots) or "file" (a PDF or an image). In a notebook that `grade build` did not
        write, the answer lies between the texts `after` and `until`, and `placeholder` is the
        text that students are to replace.
        """
        if not name.isidentifier():
            raise ValueError(f"a question's name is one word, such as why_shift, not {name!r}")
        if answer not in get_args(AnswerKind):
            raise ValueError(f'answer is "text", "code" or "file", not {answer!r}')
        self._weigh(name, points)
        self._questions[name] = Question(
            name, cleandoc(prompt), float(points), {}, answer, after, until, placeholder
        )
        self.rubric(name, rubric or {})

    def rubric(self, question: str, items: Mapping[str, float]) -> None:
        """Gives a question its rubric. Call it in hidden.py to keep the rubric out of the kit."""
        if question not in self._questions:
            raise ValueError(f"{question} is not a question")
        if not isinstance(items, Mapping):
            raise TypeError('a rubric is a dict, as in {"Uses the chain rule": 1}')
        declared = self._questions[question]
        rubric = {str(text): float(points) for text, points in items.items()}
        for text, points in rubric.items():
            if declared.points and not abs(points) <= declared.points:
                raise ValueError(
                    f"{text!r} is worth {points:g}, but {question} has {declared.points:g} points"
                )
        self._questions[question] = replace(declared, rubric=rubric)

    @property
    def packages(self) -> list[str]:
        """What must be installed beside numpy."""
        tops = {name.partition(".")[0] for name in self.allowed} - {"numpy"}
        return sorted(map(install_name, tops))

    @property
    def forbidden(self) -> tuple[str, ...]:
        """What any exercise forbids."""
        return tuple(sorted({name for each in self._declared.values() for name in each.forbid}))

    def declares(self, name: str) -> bool:
        """True also for a question, and for what was dropped."""
        return name in self._weights

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {name: exercise for name, exercise in self._declared.items() if exercise.points}

    @property
    def drawn(self) -> dict[str, Exercise]:
        """The exercises that are not marked by the course's own tests."""
        return {name: each for name, each in self.exercises.items() if name not in self.groups}

    @property
    def questions(self) -> dict[str, Question]:
        return {name: question for name, question in self._questions.items() if question.points}

    @property
    def dropped(self) -> list[str]:
        return [name for name, points in self._weights.items() if not points]

    @property
    def shares(self) -> dict[str, float]:
        """Each exercise's and question's share of the total, in hundredths that add up exactly."""
        total = sum(self._weights.values())
        shares, weight, given = {}, 0.0, 0.0
        for name, points in self._weights.items():
            if points:
                weight += points
                shares[name] = round((self.total or total) * weight / total - given, 2)
                given += shares[name]
        return shares

    @property
    def points(self) -> dict[str, float]:
        """The shares of the exercises alone."""
        return {name: share for name, share in self.shares.items() if name in self._declared}

    def _add(self, exercise: Exercise, uses: Sequence[str]) -> Exercise:
        name, exercise.usual_tolerance = exercise.name, self._tolerance
        _require_list("uses", uses)
        self._weigh(name, exercise.points)
        # Only earlier names, so prerequisites can form no cycle.
        if unknown := [other for other in uses if other not in self._declared]:
            raise ValueError(f"{name} uses {unknown[0]}, which is not an earlier exercise")
        for other in map(self._declared.__getitem__, uses):
            if not other.form.is_drawn:
                raise ValueError(f"{name} uses {other.name}, but only calls can be answered")
        if late := [each.name for each in self._declared.values() if each.cache_from == name]:
            raise ValueError(f"declare {name} before {late[0]}, which takes its cache")
        indirect = (further for other in uses for further in self._declared[other].uses)
        exercise.uses = tuple(dict.fromkeys([*uses, *indirect]))
        pairs = ((self._declared[other].cache_from, other) for other in exercise.uses)
        exercise.pairs = [pair for pair in pairs if pair[0] in exercise.uses]
        self._declared[name] = exercise
        return exercise

    def _weigh(self, name: str, points: float) -> None:
        if not isinstance(name, str):
            raise TypeError('give the name first and in quotes, as in exercise("huber", inputs)')
        if name in self._weights:
            raise ValueError(f"{name} is declared twice")
        if not math.isfinite(points):
            raise ValueError(f"points must be a finite number, not {points}")
        if points < 0:
            raise ValueError("points cannot be negative")
        self._weights[name] = points


def _takes_one_argument(function: Function) -> bool:
    try:
        return bool(signature(function).bind(None))
    except TypeError:
        return False


def _require_list(option: str, value: Sequence[Any]) -> None:
    if isinstance(value, str):
        raise TypeError(f"{option} takes a list, as in {option}=[{value!r}]")
