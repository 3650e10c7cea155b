"""Builds the plan of the usual form of exercise: its checks, their cases and the batch."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

import numpy as np

from grader.data.results.model import Kind
from grader.data.values.adapters import adapter_for, is_table
from grader.data.values.arguments import Step, encode, parts_of, with_defaults
from grader.data.values.compare import (
    FLOOR,
    TOLERANCE,
    Mismatch,
    compare,
    conform,
    exact_parts,
    leaves,
)
from grader.data.values.outputs import as_result, outputs_of
from grader.exercises.cases import gradients
from grader.exercises.cases.builder import Builder
from grader.exercises.cases.float32 import allow_for_rounding
from grader.exercises.cases.mistakes import is_rare, record_mistakes
from grader.exercises.cases.plan import AnyCheck, ExercisePlan, long_calls
from grader.exercises.cases.probes import draw_probes
from grader.exercises.cases.result_names import result_names
from grader.exercises.cases.seeded import Drawn, derive_seed, draw_cases, draw_large, draw_long
from grader.exercises.cases.selection import select
from grader.exercises.cases.settled import Experiments, remarks
from grader.exercises.cases.signature import example_arguments
from grader.exercises.cases.torch_steps import WithSteps, gradient_checks, with_steps
from grader.exercises.cases.vetting import free_arguments, unvaried, vet, vet_kind, vet_results
from grader.exercises.checks.authored import Replayed
from grader.exercises.checks.check_plan import Case
from grader.exercises.checks.conduct import ArgumentsUnchanged, ResultForm, Vectorised, name_of
from grader.exercises.checks.results import Comparison, Validation
from grader.exercises.course.draw import LEADING_ZEROS, Mode
from grader.exercises.course.exercise import Check, Example, Gradient

REFERENCE_CASES = 50
_FEWEST_CASES = 25
_MOST_ROUNDS = 12  # of drawing again, in place of cases that are not settled
_BOUNDARIES = 30
_MIDDLING_CASES, _MIDDLING_SIZE = 12, 125
_ANY_FINITE = 1e6  # a tolerance
_EDGES: tuple[tuple[Mode, int, str, str], ...] = (
    ("axes", 10, "other_axes", "Right for arrays with one axis or three."),
    ("thin", 5, "shortest_axes", "Right on the shortest inputs that are allowed."),
    ("ties", LEADING_ZEROS + 1, "zeros_and_ties", "Right when the input holds zeros and ties."),
    ("bounds", 8, "boundary_settings", "Right when a setting is at the end of its range."),
    ("extreme", 7, "extreme_values", "Accurate for extreme values."),
)
_AUTOMATIC_EDGES = (
    *(edge[2] for edge in _EDGES),
    "long_axes",
    "result_form",
    "arguments_unchanged",
)
_AUTOMATIC = ("reference", "default_arguments", "exact_gradient", *_AUTOMATIC_EDGES)


class CheckBuilder(Builder):
    def build(self) -> ExercisePlan:
        recorder = self.recorder
        exercise = self.exercise = with_steps(self.exercise, recorder.function)
        vet(exercise, recorder, self.known)
        self._draw_dense_cases()
        plan = self.new_plan(self._checks())
        self._add_batch(plan)
        vet_results(exercise, plan, recorder.may_be_nan)
        plan.probes = draw_probes(exercise.inputs, recorder, self.seed)
        plan.note = exercise.kit_note
        plan.result_names = result_names(recorder.reference)
        if exercise.changes:
            plan.result_names = ["result", *exercise.changes]
        elif exercise.returns_cache:
            del plan.result_names[-1:]
        has_picks, plan.left_out = self._experiments.has_picks, dict(self._experiments.left_out)
        plan.is_calm = not (plan.left_out or self._has_boundaries or has_picks)
        plan.loophole = unvaried(exercise, recorder)
        known = [m for m in self.known if self.is_shown or m.minor or is_rare(m, recorder, plan)]
        plan.mistakes = record_mistakes(known, recorder, plan.calls, general=self.is_shown)
        if not (self.scored or has_picks):  # a wrong pick is often the right one too
            select(plan, exercise, recorder.raw_result, str(self.loaded.folders.private))
        return plan

    def public_calls(self) -> set[bytes]:
        """The calls of the kit's automatic edge checks."""
        inputs, seed = self.exercise.inputs, self.public_seed
        return {
            encode(drawn.args)
            for mode, count, _, _ in _EDGES
            for drawn in draw_cases(inputs, mode, count, derive_seed(seed, mode, ""))
        }

    def _add_batch(self, plan: ExercisePlan) -> None:
        """Ordinary calls go first: a crash or an endless loop at an edge then spares them."""
        recorded, cases = self.recorder.recorded, [c for each in plan.checks for c in each.cases]
        used = {place for case in cases for place in case.calls}
        long = long_calls(plan.checks)  # last, as they may take all the time that is left
        order = sorted(used, key=lambda n: (not recorded[n].ordinary, n in long, n))
        new_place = {old: new for new, old in enumerate(order)}
        for case in cases:
            case.calls = [new_place[old] for old in case.calls]
        batch = [recorded[old] for old in order]
        plan.calls, plan.sizes = [each.call for each in batch], [each.sizes for each in batch]
        plan.ordinary = sum(each.ordinary for each in batch)
        plan.expected = outputs_of(*(c.result if c.written is None else c.written for c in batch))

    def _draw_dense_cases(self) -> None:
        exercise, recorder = self.exercise, self.recorder
        if unknown := [name for name in exercise.skip if name not in _AUTOMATIC]:
            raise ValueError(f"skip takes some of {', '.join(_AUTOMATIC)}, and not {unknown[0]}")
        # An author's check replaces an automatic edge check of the same name.
        own = {check.name for check in exercise.checks}
        self._skipped = {*exercise.skip, *own.intersection(_AUTOMATIC_EDGES)}
        sample = self._draw("ordinary", REFERENCE_CASES - 1)
        is_calm = bool(self.scored and self.scored.is_calm)
        self._experiments = Experiments(self.loaded, exercise, recorder, sample, is_calm)
        self._has_boundaries = False
        self._dense = self._ordinary(sample)
        if len(self._dense) < _FEWEST_CASES:
            advice = " ".join(remarks(self._experiments.left_out))
            raise ValueError(f"few inputs of {exercise.name} have one right result. {advice}")
        self._dense_cases = [recorder.call(drawn, True) for drawn in self._dense]
        self._dense_gaps = {_gaps(each.result) for each in recorder.recorded}
        if "reference" not in self._skipped:
            vet_kind(exercise, [each.result for each in recorder.recorded])

    def _checks(self) -> list[AnyCheck]:
        exercise = self.exercise
        checks = [self._example(each, n) for n, each in enumerate(exercise.examples, 1)]
        checks += self._agreement()
        for number, gradient in enumerate(exercise.gradients):
            with self.loaded.authors_code(gradient.origin):
                checks.append(self._numeric_gradient(gradient, f"_{number + 1}" * bool(number)))
        checks += gradient_checks(exercise, self.recorder)
        checks += self._exact_gradient()
        checks += [self._authored(check) for check in exercise.checks if check.kind != "edge"]
        checks += self._vectorised()
        for mode, count, name, title in _EDGES:
            if name not in self._skipped and (drawn := self._edge(mode, count)):
                kinks = self._open_kinks(drawn) if mode == "ties" else []
                if smooth := [each for each in drawn if not any(each is kink for kink in kinks)]:
                    checks.append(self._values(name, title, "edge", smooth))
                checks += self._finite_at(kinks)
        checks += () if "long_axes" in self._skipped else self._long_axes()
        checks += [self._authored(check) for check in exercise.checks if check.kind == "edge"]
        checks.append(self._result_form())
        checks += self._arguments_unchanged()
        checks = [c for c in checks if isinstance(c, Replayed) or c.name not in self._skipped]
        checks = allow_for_rounding(checks, exercise, self.recorder)
        if not any(case.ordinary for check in checks for case in check.cases):
            raise ValueError(f"{exercise.name} skips reference, so it needs a check of your own")
        names = [check.name for check in checks]
        if taken := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"{exercise.name} has two checks named {taken}; rename yours")
        return checks

    def _open_kinks(self, drawn: list[Drawn]) -> list[Drawn]:
        """The cases that have no one gradient, unless the author says which to take."""
        exercise, recorder = self.exercise, self.recorder
        if exercise.kinks or exercise.ties or not (exercise.gradients and exercise.is_unique):
            return []
        return [each for each in drawn if gradients.jumps(recorder.result, each.args)]

    def _finite_at(self, kinks: list[Drawn]) -> Iterator[AnyCheck]:
        if cases := [self.recorder.call(each, False) for each in kinks]:
            title = "Gives a finite gradient at a kink, where any slope will do."
            yield Comparison("kinks", title, "edge", cases, _ANY_FINITE, 1.0)

    def _result_form(self) -> AnyCheck:
        exercise, dense, raw_result = self.exercise, self._dense, self.recorder.raw_result
        first = raw_result(dense[0].args)
        copied = outputs_of(first)
        outputs = {place: outputs_of(raw_result(dense[place].args)) for place in range(1, 25)}
        cases = [Case([n], False, expected=outputs[n]) for n in (4, 14, 24) if exercise.integers]
        reused = outputs_of(first) != copied  # a later call wrote to it
        has_tables = exercise.is_unique and any(map(is_table, parts_of([first, dense[0].args])))
        title = "Returns a new result, of the stated shape and type."
        return ResultForm("result_form", title, "edge", cases, reused, has_tables)

    def _arguments_unchanged(self) -> Iterator[AnyCheck]:
        recorder = self.recorder
        free = free_arguments(self.exercise, recorder)
        args = enumerate(self._dense[0].args)
        kept = (arg for place, arg in args if name_of(arg, place, recorder.parameters) not in free)
        if any(
            isinstance(arg, np.ndarray | list | dict | Step) or adapter_for(arg) for arg in kept
        ):
            title = f"Leaves its {'other ' * bool(self.exercise.changes)}arguments unchanged."
            yield ArgumentsUnchanged("arguments_unchanged", title, "edge", [], free)

    def _draw(self, mode: Mode, count: int, salt: str = "") -> list[Drawn]:
        return draw_cases(self.exercise.inputs, mode, count, derive_seed(self.seed, mode, salt))

    def _ordinary(self, drawn: list[Drawn]) -> list[Drawn]:
        """Replaces the cases that are not settled, as far as more rounds of drawing can."""
        more = (self._draw("ordinary", len(drawn), str(n)) for n in range(_MOST_ROUNDS))
        settled = filter(self._experiments.is_settled, chain(drawn, chain.from_iterable(more)))
        return sorted(islice(settled, len(drawn)), key=lambda each: each.size)

    def _edge(self, mode: Mode, count: int) -> list[Drawn]:
        drawn = self._draw(mode, count)
        if mode == "ties" and self._experiments.can_jump and not self.exercise.gradients:
            drawn += islice(self._boundaries({encode(each.args) for each in drawn}), _BOUNDARIES)
            drawn.sort(key=lambda each: each.size)
        return [each for each in drawn if self._experiments.is_settled(each, mode == "ties")]

    def _boundaries(self, seen: set[bytes]) -> Iterator[Drawn]:
        """Settled cases in which equal values matter. Few inputs show a slip such as < for <=."""
        experiments = self._experiments
        for turn in range(_MOST_ROUNDS // 2):
            for each in self._draw("ties", _BOUNDARIES, f"more {turn}"):
                if (call := encode(each.args)) not in seen and experiments.is_on_boundary(each):
                    seen.add(call)
                    self._has_boundaries = True
                    yield each
            if not (self._has_boundaries or self.exercise.ties):
                return

    def _large(self, elements: int, *salt: int) -> Drawn:
        seed = derive_seed(self.seed, "large", *salt)
        return draw_large(self.exercise.inputs, elements, seed, self.recorder.result)

    def _middling(self, *salt: int) -> Drawn:
        return self._large(min(self.exercise.large, _MIDDLING_SIZE), *salt)

    def _values(self, name: str, title: str, kind: Kind, drawn: list[Drawn]) -> AnyCheck:
        cases = [self.recorder.call(each, kind != "edge") for each in drawn]
        validator, tolerance = self.exercise.validator, self._experiments.tolerance
        if validator is None:
            strict = self._is_strict(cases)
            return Comparison(name, title, kind, cases, tolerance, FLOOR, strict, any_index=True)
        for each in drawn:
            self._validate(each)
        return Validation(name, title, kind, cases)

    def _is_strict(self, cases: list[Case]) -> bool:
        """None is a result if the reference gives it only at times, as a search does."""
        recorder = self.recorder
        results = (recorder.recorded[case.calls[0]].result for case in cases)
        gaps = self._dense_gaps | set(map(_gaps, results))
        return recorder.may_be_nan or (len(gaps) > 1 and not isinstance(recorder.reference, type))

    def _long_axes(self) -> Iterator[AnyCheck]:
        exercise, result = self.exercise, self.recorder.result
        seed = derive_seed(self.seed, "long")
        drawn = draw_long(exercise.inputs, exercise.large, seed, result)
        if fair := [d for d in drawn if self._is_fair(d) and self._experiments.is_settled(d)]:
            yield self._values("long_axes", "Right when one axis is long.", "edge", fair)

    def _is_fair(self, drawn: Drawn) -> bool:
        """Whether the reference copes with this case, whose sizes may be new to it."""
        result, validator = self.recorder.result(drawn.args), self.exercise.validator
        try:
            if validator:
                self._validate(drawn)
                return True
            tolerance = self.exercise.tolerance
            finite = all(np.isfinite(array).all() for _, array in leaves(result))
            return finite and gradients.well_conditioned(
                self.recorder.result, drawn.args, result, tolerance, FLOOR
            )
        except Exception:
            return False

    def _validate(self, drawn: Drawn) -> None:
        assert self.exercise.validator
        recorder = self.recorder
        args = with_defaults(drawn.args, len(recorder.parameters), recorder.defaults)
        self.exercise.validator.run(recorder.result(drawn.args), args)

    def _agreement(self) -> Iterator[AnyCheck]:
        validator = self.exercise.validator
        title = validator.title if validator else "Agrees with the reference on ordinary inputs."
        if "reference" not in self._skipped:
            size = self.exercise.large
            tries = chain([self._large(size)], (self._large(size // n**2, n) for n in range(1, 6)))
            large = list(islice(filter(self._experiments.is_settled, tries), 1))
            if self._experiments.has_picks:  # a wrong score often picks the same of a few items
                middling = (self._middling(0, n) for n in range(_MIDDLING_CASES))
                large[:0] = filter(self._experiments.is_settled, middling)
            check = self._values("reference", title, "reference", large)
            check.cases[:0] = self._dense_cases
            yield check
        if self.recorder.defaults and "default_arguments" not in self._skipped:
            # Where results jump, a wrong default often gives the right one, so more are drawn.
            salts = ["bare", "bare 1", "bare 2"][: 3 if self._experiments.can_jump else 1]
            bare = [self._bare(d) for salt in salts for d in self._draw("ordinary", 4, salt)]
            if self._experiments.can_jump:
                bare += [self._bare(self._middling(1, n)) for n in range(4)]
            drawn = sorted(filter(self._experiments.is_settled, bare), key=lambda each: each.size)
            title = "Right when the optional arguments are left out."
            yield self._values("default_arguments", title, "reference", drawn)

    def _bare(self, drawn: Drawn) -> Drawn:
        """The case without its optional arguments."""
        bare, inputs = Drawn(self.recorder.required(drawn.args), drawn.sizes), self.exercise.inputs
        return inputs.refitted(bare) if isinstance(inputs, WithSteps) else bare

    def _example(self, example: Example, number: int) -> AnyCheck:
        with self.loaded.authors_code(example.origin):
            recorder, like = self.recorder, self._dense[0].args
            args = example_arguments(example, recorder.parameters, recorder.defaults, like)
            case = recorder.call(Drawn(args, {}), False)
            result = recorder.recorded[-1].result
            gives = as_result(example.gives)
            if changes := self.exercise.changes:  # None stands for any new value
                gives = (conform(gives, result[0]), *[None] * len(changes))
            else:
                gives = conform(gives, result)
            rounding = self.exercise.usual_tolerance
            compare(result, gives, max(example.tolerance, rounding * (rounding > TOLERANCE)), 1.0)
        case.expected = outputs_of(gives)
        name = "example" if number == 1 else f"example_{number}"
        title = "Gives the worked example's value."
        tolerance = max(example.tolerance, self.exercise.tolerance)
        return Comparison(name, title, "example", [case], tolerance, 1.0, gives is None)

    def _numeric_gradient(self, gradient: Gradient, suffix: str) -> AnyCheck:
        estimate = gradients.estimator(self.loaded, self.exercise, self.recorder, gradient)
        tolerance = max(gradients.NUMERIC_TOLERANCE, self.exercise.usual_tolerance)
        cases = []
        for place, drawn in list(enumerate(self._dense))[3::4]:
            result = self.recorder.recorded[place].result
            numeric = estimate(drawn.args, result)
            # A case where the differences are off, as on a kink, would be unfair.
            try:
                compare(result, numeric, tolerance / 10, floor=1.0)
            except Mismatch as mismatch:
                gap = f"{mismatch} {mismatch.worst or ''}".strip()
                continue
            cases.append(Case([place], True, expected=outputs_of(numeric)))
            if len(cases) == 4:
                break
        else:
            raise ValueError(
                f"the reference's gradient is not what central differences give ({gap}). If it is "
                "right, list its arguments in order in wrt=, and name dout with upstream="
            )
        title = "The gradient matches central differences of the reference."
        return Comparison(f"gradient{suffix}", title, "gradient", cases, tolerance, 1.0)

    def _exact_gradient(self) -> Iterator[AnyCheck]:
        recorder = self.recorder
        cases = [
            Case([place], True)
            for place, drawn in list(enumerate(self._dense))[::4]
            if self.exercise.gradients
            and gradients.well_conditioned(
                recorder.result,
                drawn.args,
                recorder.recorded[place].result,
                gradients.EXACT_TOLERANCE,
                1.0,
            )
        ]
        if cases:
            title = "The gradient is exact, as one derived by hand is."
            tolerance = gradients.EXACT_TOLERANCE
            yield Comparison("exact_gradient", title, "gradient", cases, tolerance, 1.0)

    def _vectorised(self) -> Iterator[AnyCheck]:
        if self.exercise.must_vectorise:
            drawn = (self._large(30), self._large(5 * self.exercise.large))
            case = Case([self.recorder.call(each, False).calls[0] for each in drawn], True)
            title = "Works on whole arrays, with no Python loop over their rows or elements."
            yield Vectorised("vectorised", title, "property", [case])

    def _authored(self, check: Check) -> AnyCheck:
        decisive = not self.exercise.is_unique or "reference" in self._skipped
        return self.authored(check, decisive)


def _gaps(result: Any) -> tuple[str, ...]:
    """The places at which a result holds None."""
    return tuple(path for path, part in exact_parts(result) if part is None)
