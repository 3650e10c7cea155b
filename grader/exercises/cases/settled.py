"""Finds, by experiment on the reference, the cases on which right answers may differ."""

import ast
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np

from grader.data.source.compiling import Definition
from grader.data.source.rewriting import definitions_reached, words_in
from grader.data.values.adapters import is_table, is_tensor
from grader.data.values.arguments import as_numpy, decode, encode, invoke, parts_of, with_each
from grader.data.values.compare import FLOAT32_TOLERANCE, agrees, leaves
from grader.data.values.outputs import as_result
from grader.exercises.cases.gradients import jumps
from grader.exercises.cases.recorder import Recorder
from grader.exercises.cases.seeded import Drawn
from grader.exercises.cases.variants import HOOK, Change, Hooks, Variant
from grader.exercises.course.exercise import Exercise, Function
from grader.exercises.course.loaded_assignment import LoadedAssignment

FILENAME = "<reference>"
# Besides comparisons and picks, what can turn a difference in the last digit into a large one.
_ABRUPT = {
    *("int", "astype", "long", "round", "rint", "floor", "ceil", "trunc", "sign", "unique", "set"),
    *("searchsorted", "digitize", "bucketize", "histogram", "cut", "qcut", "rank", "rankdata"),
    *("bisect", "bisect_left", "bisect_right", "solve", "inv", "pinv", "lstsq", "std", "var"),
}
_ABRUPT_OPERATORS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq, ast.FloorDiv, ast.Mod)
# How many trials a case gets: at least, and where such a change has been seen to matter.
_TRIALS: dict[Change, tuple[int, int]] = {
    "order": (2, 12),
    "apart": (1, 2),
    "stable": (1, 1),
    "rounding": (2, 6),
    "infinite": (1, 1),
}
_ROOT_OF_ZERO = (1e-5, 3e-3)  # tolerances, for float64 and float32
_REASONS = {"order": "ties", "apart": "ties", "stable": "unstable", "infinite": "nonfinite"}
_ADVICE = {
    "ties": "the order of a tie decides the result. If your docstring has a rule, add ties=True",
    "unstable": 'the reference\'s sort may not keep your rule for ties. Give it kind="stable"',
    "rounding": "the last digits of an input, or rounding, decide the result",
    "nonfinite": "the result is nan or inf. Avoid it with d.assume, or allow it: nonfinite=True",
}


def remarks(left_out: dict[str, int]) -> list[str]:
    """Tells the author why cases were left out, and what to do about it."""
    return [f"Cases are left out where {_ADVICE[reason]}." for reason in left_out]


class Experiments:
    """`sample` are ordinary cases. `left_out` counts the cases that were refused, by reason.

    `is_calm` says that another draw met no case that the least change decides. None is tried then.
    """

    def __init__(
        self,
        loaded: LoadedAssignment,
        exercise: Exercise,
        recorder: Recorder,
        sample: list[Drawn],
        is_calm: bool = False,
    ) -> None:
        self.left_out: Counter[str] = Counter()
        self._exercise, self._recorder, self._variant = exercise, recorder, Variant()
        tree = ast.parse(loaded.source("reference"))
        definitions = definitions_reached(tree, [exercise.name, exercise.cache_from])
        self._words = words_in(definitions)
        inputs = parts_of(sample[0].args)
        in_float32 = any(getattr(as_numpy(each), "dtype", None) == np.float32 for each in inputs)
        self._tolerance = max(exercise.tolerance, FLOAT32_TOLERANCE * in_float32)
        # In a data frame, nan is a missing value.
        given = [*inputs, *parts_of(recorder.raw_result(sample[0].args))]
        has_frames = any(map(is_table, given))
        recorder.may_be_nan = exercise.nonfinite or has_frames or "nan" in self._words

        nodes = (node for each in definitions for node in ast.walk(each))
        is_abrupt = self._words & _ABRUPT or any(isinstance(n, _ABRUPT_OPERATORS) for n in nodes)
        hooks = Hooks(any(map(is_tensor, inputs)))
        hooked = [hooks.visit(each) for each in definitions]
        changes = hooks.changes | ({"rounding"} if is_abrupt or hooks.changes else set())
        self.has_picks = "order" in changes
        self._has_rule = bool(exercise.ties or exercise.kinks)
        changes -= {"apart"} if self._has_rule else {"stable"}
        if self._has_rule and not hooks.divides:
            changes.discard("order")
        self._trials: dict[Change, int] = {}
        self._result = cache(lambda call: recorder.result(decode(call)))
        self._differs = cache(self._try)
        self._function = recorder.function
        if (changes or hooks.has_roots) and exercise.is_unique:
            self._function = compiled(
                loaded, recorder, exercise.name, hooked, {HOOK: self._variant}
            )
            calls = [encode(each.args) for each in sample]
            if self._try(calls[-1], "none", 0):  # it cannot run apart from its program
                self._function = recorder.function
            tried = () if is_calm else (change for change in _TRIALS if change in changes)
            self._trials = {change: self._trials_for(change, calls) for change in tried}

    @property
    def tolerance(self) -> float:
        """The exercise's, or a looser one where half the digits are lost in ordinary cases.

        That is so for a point's distance from itself, if it is worked out as |a|² + |b|² - 2ab.
        """
        own = self._exercise.tolerance
        if self._variant.took_root_of_zero and own == self._exercise.usual_tolerance:
            return _ROOT_OF_ZERO[self._tolerance >= FLOAT32_TOLERANCE]
        return own

    @property
    def can_jump(self) -> bool:
        return bool(self._trials)

    def is_settled(self, drawn: Drawn, thorough: bool = False) -> bool:
        """`thorough` is for inputs that are full of ties."""
        reason = next(self._reasons(drawn, thorough), None)
        self.left_out.update([reason] if reason else [])
        return not reason

    def is_on_boundary(self, drawn: Drawn) -> bool:
        """Whether it is settled, though a declared rule for ties or the least change decides it."""
        call = encode(drawn.args)
        try:
            self._result(call)
        except Exception:  # the author never promised that such inputs work
            return False
        is_tied = self._exercise.ties and self._differs(call, "order", 0)
        is_close = is_tied or jumps(self._recorder.result, drawn.args)
        return bool(is_close) and self.is_settled(drawn, True)

    def _reasons(self, drawn: Drawn, thorough: bool) -> Iterator[str]:
        call = encode(drawn.args)
        if not self._is_asked_for(self._result(call), drawn.args):
            yield "nonfinite"
        for change, trials in self._trials.items():
            is_ruled = change == "order" and self._has_rule
            if is_ruled and _divides_exactly(drawn.args):
                continue
            trials = _TRIALS[change][1] if thorough and trials else trials
            if any(self._differs(call, change, trial) for trial in range(trials)):
                yield "rounding" if is_ruled else _REASONS.get(change, change)

    def _is_asked_for(self, result: Any, args: list[Any]) -> bool:
        """A nan or an inf is, if the reference names it or the inputs hold it."""
        recorder = self._recorder
        for test, named in ((np.isnan, recorder.may_be_nan), (np.isinf, "inf" in self._words)):
            if any(test(array).any() for _, array in leaves(result)):
                held = any(test(array).any() for _, array in leaves(as_result(parts_of(args))))
                recorder.may_be_nan |= held and test is np.isnan
                if not (named or held or self._exercise.nonfinite):
                    return False
        return True

    def _trials_for(self, change: Change, calls: list[bytes]) -> int:
        """None, if the change breaks the reference for nearly every input, as `0 * inf` does."""
        least, most = _TRIALS[change]
        changed = sum(any(self._differs(c, change, n) for n in range(least)) for c in calls)
        if (change != "order" or self._has_rule) and changed > 0.9 * len(calls):
            return 0
        return most if changed else least

    def _try(self, call: bytes, change: Change, trial: int) -> bool:
        """Whether the change gives another result."""
        self._variant.start(change, trial)
        args = decode(call)
        if change in ("rounding", "apart"):
            args = with_each(self._variant.given, args)
        try:
            result = as_result(invoke(self._function, args))
        except Exception:
            return change in ("none", "rounding")
        # The numbers are moved ten times as far as rounding would move them.
        tolerance = self._tolerance * (10 if change == "rounding" else 1)
        return not agrees(result, self._result(call), tolerance, strict=True)


def _divides_exactly(args: list[Any]) -> bool:
    """Whether equal costs stay equal in any formula: the values are exact, and so is 1 / rows."""
    arrays = [array for _, array in leaves(as_result(parts_of(args))) if array.ndim]
    rows = len(arrays[0]) if arrays else 1
    return rows.bit_count() == 1 and not any(np.any(array * 1024 % 1) for array in arrays)


def compiled(
    loaded: LoadedAssignment,
    recorder: Recorder,
    name: str,
    definitions: list[Definition],
    space: dict[str, Any],
) -> Function:
    """The exercise as a function of a case, with these definitions in place of the reference's."""
    for definition in definitions:
        with suppress(Exception):  # a helper that no other file can name
            found = loaded.find(definition.name)
            members = vars(found).values() if isinstance(found, type) else [found]
            scopes = (each.__globals__ for each in members if hasattr(each, "__globals__"))
            space |= next(scopes, None) or vars(sys.modules[found.__module__])
    for definition in definitions:
        with suppress(Exception):
            module = ast.fix_missing_locations(ast.Module([definition], []))
            exec(compile(module, FILENAME, "exec"), space)
    return recorder.calling.wrap(space.get(name, recorder.reference), space.__getitem__)
