"""The builder of each form of exercise. That of the usual form is in `check_builder.py`."""

import ast
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from grader.data.source.rewriting import definitions_reached, words_in
from grader.data.values.arguments import Step, encode, seed_globals
from grader.data.values.compare import FLOOR, largest, leaves
from grader.data.values.outputs import OutputReader, as_result, outputs_of
from grader.data.values.show import kind_of
from grader.exercises.cases.builder import Builder
from grader.exercises.cases.check_builder import CheckBuilder
from grader.exercises.cases.mistakes import record_mistakes
from grader.exercises.cases.plan import AnyCheck, ExercisePlan
from grader.exercises.cases.seeded import derive_seed, draw_cases
from grader.exercises.cases.vetting import vet_kind
from grader.exercises.checks.answers import NO_ARGUMENTS, AnswerForm, Scored, is_among, sort_of
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.results import Comparison, Validation
from grader.exercises.course.exercise import Exercise, Inputs
from grader.exercises.course.forms import ChecksAlone, Form, Metric, Value, predictions_in

_ALWAYS_DEFINED = "__name__"
_ROUNDING_ERROR = 1e-13  # an answer this small may stand for 0
_FORM_ONLY = "Only the form of this answer is checked here. Grading checks whether it is right."
_NO_CHECKS = "Nothing is checked here. Grading runs this exercise's hidden checks."


def has_one_answer(exercise: Exercise) -> bool:
    """Whether every draw expects the same result, which no worked example gives away."""
    if exercise.form.is_drawn and not exercise.examples:
        return not draw_cases(exercise.inputs, "ordinary", 1, 0)[0].args
    return exercise.form.is_variable


class ChecksAloneBuilder(Builder):
    def build(self) -> ExercisePlan:
        exercise, recorder = self.exercise, self.recorder
        if exercise.validator:
            raise ValueError(f"{exercise.name} has no inputs for `accepts`; write a check")
        points = {c.name: 1.0 if c.points is None else c.points for c in exercise.checks}
        if not (self.loaded.public or any(points.values())):
            raise ValueError(f"{exercise.name} needs inputs, or a check with points above 0")
        checks, needs = [], []
        for check in exercise.checks:
            seen = len(recorder.targets)
            checks.append(self.authored(check, decisive=True))
            needs.append(recorder.targets[seen:])
        # The first target must be there for any check to run, so it is one that all need.
        candidates = (exercise.name, *recorder.targets) if needs else ()
        first = next((n for n in candidates if all(n in each for each in needs)), _ALWAYS_DEFINED)
        plan = self.new_plan(checks, first)
        plan.points, plan.note = points, "" if checks else _NO_CHECKS
        return plan


class OneAnswerBuilder(Builder):
    """For a value, or a function of no arguments. A shown plan holds nothing of that answer."""

    def build(self) -> ExercisePlan:
        exercise, name, options = self.exercise, self.exercise.name, self.exercise.form.options
        answer = self.recorder.result([])
        if not (options and answer is None):
            vet_kind(exercise, [answer])
        if options and not is_among(answer, options):
            raise ValueError(f"the reference's {name} is not one of its options")
        title = "Is one of the options." if options else "Has the form that is asked for."
        sort = "" if options else sort_of(answer)
        form = AnswerForm("answer_form", title, "sanity", [Case([], True)], sort)
        own = [(check, self.authored(check, decisive=True)) for check in exercise.checks]
        if taken := {"answer_form", "reference"} & {check.name for check in exercise.checks}:
            raise ValueError(f"{name} has two checks named {taken.pop()}; rename yours")
        plan = self.new_plan([form, *(c for each, c in own if each.is_public or not self.is_shown)])
        plan.points = {}
        if self.is_shown:
            plan.note = _FORM_ONLY if self.loaded.public else ""
            return plan
        plan.calls, plan.sizes, plan.ordinary = [NO_ARGUMENTS], [{}], 1
        plan.expected = outputs_of(answer)
        plan.mistakes = record_mistakes(self.known, self.recorder, plan.calls, general=False)
        plan.checks.append(self._verdict(answer, OutputReader(plan.expected)))
        return plan

    def _verdict(self, answer: Any, expected: OutputReader) -> AnyCheck:
        exercise, cases = self.exercise, [Case([0], True)]
        if exercise.validator:
            exercise.validator.run(answer, [])
            return Validation("reference", exercise.validator.title, "reference", cases)
        top, tolerance = largest(expected.data), exercise.tolerance
        if tolerance == exercise.usual_tolerance:
            if 0 < top < _ROUNDING_ERROR:
                raise ValueError(
                    f"{exercise.name} is {top:.1g}. Round it if it stands for 0, or else give it "
                    "a tolerance= of its own"
                )
            # A count that is off by one is wrong, however large it is.
            counts = (largest(array) for _, array in leaves(answer) if not (array % 1).any())
            tolerance = min([tolerance, *(0.25 / n for n in counts if 0 < n < 2**48)])
        floor = min(top, FLOOR) or FLOOR  # the usual one would let 0 pass for a tiny probability
        title = "Is the right answer."
        return Comparison("reference", title, "reference", cases, tolerance, floor, True)


class MetricBuilder(Builder):
    """Feedback comes from the kit's own data, and the mark from other data."""

    def build(self) -> ExercisePlan:
        exercise, metric = self.exercise, self.exercise.form
        assert isinstance(metric, Metric)
        if exercise.checks or exercise.validator:
            raise ValueError(f"{exercise.name} is a metric, which takes no other checks")
        *args, labels = public = _data(metric.data, self.public_seed)
        if self.is_shown:
            self.seed = self.public_seed
        else:
            if self.loaded.folders.data and not metric.held_out:
                raise ValueError(
                    f"students can read data/, so the labels of {exercise.name} must not come from "
                    "there. Name the data to grade on in hidden.py, with `held_out`"
                )
            *args, labels = _data(metric.held_out or metric.data, self.seed)
            _vet_held_out(exercise, args, labels, public)
        call, plan = encode(args), self.new_plan([])
        plan.points = {"score": 1.0}
        plan.loophole = "" if self.is_shown else self._look_up(metric.held_out or metric.data)
        seed_globals(plan.seed + 1)  # as for a worker's first call after its batch
        result, labels = predictions_in(self.recorder.result(args), call), np.asarray(labels)
        if not (isinstance(result, np.ndarray | tuple) and len(result)):
            raise TypeError(f"{exercise.name} must predict an array, but gives {kind_of(result)}")
        value = metric.measure(result, as_result(labels))
        if metric.share(value) < 1:
            data = "public" if self.is_shown else "held-out"
            raise ValueError(
                f"the reference's {metric.name} on the {data} data is {value:.4g}. {metric.goal()}"
            )
        case = Case([], True, call, outputs_of(labels, result))
        plan.checks = [Scored("score", "Predicts the held-out labels well.", "reference", [case])]
        return plan

    def _look_up(self, data: Inputs) -> str:
        """What to tell the author, if the data comes from a table that students can load too."""
        module = "hidden" if data.__module__.endswith(".hidden") else "checks"
        tree = ast.parse(self.loaded.source(module))
        constants = [node for node in tree.body if isinstance(node, ast.Assign)]
        used = words_in([*constants, *definitions_reached(tree, [data.__name__])])
        for package in {name.partition(".")[0] for name in self.loaded.assignment.allowed}:
            offered = dir(sys.modules.get(f"{package}.datasets"))
            if loaders := sorted(name for name in used.intersection(offered) if "load_" in name):
                return (
                    f"an answer to {self.exercise.name} could look its labels up with {loaders[0]},"
                    f" as {package} is allowed. Give it other data in hidden.py, with `held_out`."
                )
        return ""


BUILDERS: dict[type[Form], type[Builder]] = {
    Form: CheckBuilder,
    ChecksAlone: ChecksAloneBuilder,
    Value: OneAnswerBuilder,
    Metric: MetricBuilder,
}


def _data(data: Inputs, seed: int) -> list[Any]:
    args = draw_cases(data, "ordinary", 1, derive_seed(seed, "data"))[0].args
    if len(args) < 2 or isinstance(args[-1], Step):
        raise TypeError("a metric's data must be its arguments and, last, the held-out labels")
    return args


def _vet_held_out(exercise: Exercise, args: list[Any], labels: Any, public: list[Any]) -> None:
    """The held-out inputs are the last argument with a row for each label."""
    tables = [_rows(each) for each in _given(args)]
    held_out = next((rows for rows in reversed(tables) if len(rows) == len(labels)), [])
    known = {row for each in _given(public[:-1]) for row in _rows(each)}
    # Rows that repeat, as those of a few categories do, would be shared by any two samples.
    distinct = set(held_out)
    if len(distinct) > 0.9 * len(held_out) and len(distinct & known) > len(distinct) / 2:
        raise ValueError(
            f"the kit's data holds the held-out inputs of {exercise.name}, so students have their "
            "labels. Give it other data in hidden.py, with `held_out`"
        )


def _given(args: Sequence[Any]) -> Iterator[Any]:
    for arg in args:
        yield from arg.args if isinstance(arg, Step) else [arg]


def _rows(table: Any) -> list[str]:
    try:
        return [repr(row) for row in np.asarray(table).tolist()] if np.ndim(table) else []
    except (TypeError, ValueError, RuntimeError):  # rows of several lengths, or not a table
        return list(map(repr, table)) if isinstance(table, list | tuple) else []
