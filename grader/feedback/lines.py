"""Adds the faulty lines to results whose marks are settled."""

import math
import warnings
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.data.results.model import MAX_SUSPECTS, ExerciseResult, Status
from grader.data.source.blocks import Block, blocks_of
from grader.data.source.code import Code
from grader.data.values.adapters import is_compiled_by_shape, is_tensor
from grader.data.values.arguments import decode, parts_of
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.worker.isolation.reference_proxy import ReferenceProxy
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol import messages as m

if TYPE_CHECKING:
    from grader.feedback.repair.draft import EditedCode
    from grader.feedback.repair.runner import Runner

# In the search's units of work.
_FOR_AN_EXERCISE, _WITH_A_NAMED_CAUSE, _FOR_A_SUBMISSION = 220_000, 80_000, 500_000
_TENSOR_SLOWNESS, _JAX_SLOWNESS = 4, 12  # of a call, beside one with numpy
_MOST_OFFERS = 3  # of repairs to `accept`, in one search
_LONGEST = 12_000  # characters of code in one search


class LineFinder:
    """For one submission.

    The values of `reference` enter the student's worker, so it must see no scored case after
    that. `accept` judges the repaired code once it passes the exercise's own checks.
    """

    def __init__(
        self,
        code: Code,
        reference: ReferenceProxy | None = None,
        accept: Callable[[Code], bool] | None = None,
    ) -> None:
        self._code, self._reference, self._accept = code, reference, accept
        self._left: float = _FOR_A_SUBMISSION
        self._was_told = False

    def add_suspects(
        self,
        results: Mapping[str, ExerciseResult],
        outlines: Mapping[str, m.CodeOutline],
        shown: ExerciseRun,
        client: WorkerClient,
    ) -> None:
        """`shown` ran on the cases that feedback may come from, and so does the search."""
        from grader.feedback.repair.runner import Runner

        key, result = shown.key, results[shown.key.name]
        if self._left <= 0 or result.status in (Status.NOT_STARTED, Status.GRADER_FAULT):
            return
        # For an answer that is one value, the repair would give it away.
        if key.plan.by_points or shown.unloadable or shown.passes:
            return
        right = tuple(
            name
            for name, other in results.items()
            if other.status is Status.PASSED
            and name in outlines[key.name].reads
            and key.name not in outlines[name].reads
        )
        allowed = _WITH_A_NAMED_CAUSE if _is_named(result, key) else _FOR_AN_EXERCISE
        budget = min(self._left, allowed) / _slowness(key)
        runner = Runner(key, client, shown.load, budget)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's own, about the student's text
            try:
                original = runner.locate(self._blocks, right)
                if 0 < sum(map(len, original.texts)) < _LONGEST:
                    self._search(result, shown, runner, original)
            finally:
                self._left -= budget - runner.left
                self._was_told |= runner.was_told

    @cached_property
    def _blocks(self) -> dict[str, Block]:
        return _blocks_of(self._code)

    def _search(
        self, result: ExerciseResult, shown: ExerciseRun, runner: "Runner", original: "EditedCode"
    ) -> None:
        from grader.feedback.repair.inquiry import Inquiry
        from grader.feedback.repair.suspects import repair_key, suspects_of

        self._offers = _MOST_OFFERS
        reference = partial(_started, self._reference, shown) if self._reference else None
        found = Inquiry(runner, shown, self._blocks, reference).run(original, self._is_accepted)
        suspects = suspects_of(original, found.draft, self._blocks, found.is_repair)
        if not 0 < len(suspects) <= MAX_SUSPECTS:
            result.trace = "\n".join([*self._trace(result, shown, runner), *found.notes])
            return
        # An unusual repair may take another way than the named cause, and its words mislead.
        if found.is_repair and _is_named(result, shown.key) and not found.draft.is_usual:
            suspects = [replace(suspect, change="") for suspect in suspects]
        # The diagnosis is about the line that raised an error, so that one comes first.
        raised = [(at.line, at.cell) for check in result.checks if (at := check.location)][:1]
        first, *rest = sorted(suspects, key=lambda each: (each.line, each.cell) not in raised)
        result.suspects = [replace(first, change=" ".join([first.change, *found.notes])), *rest]
        result.repair = repair_key(original, found.draft) if found.is_repair else None

    def _is_accepted(self, draft: "EditedCode") -> bool:
        if not self._accept:
            return True
        self._offers -= 1
        return self._offers >= 0 and self._accept(draft.applied_to(self._code, self._blocks))

    def _trace(self, result: ExerciseResult, shown: ExerciseRun, runner: "Runner") -> list[str]:
        """On the first input that the report shows. That of a property may have been shrunk."""
        from grader.feedback.repair.trace import trace

        check, calls = result.first_failure, shown.key.calls
        if not (check and check.counterexample) or check.kind == "property":
            return []
        call = next((each.call for each in shown.examples if each.check.name == check.name), None)
        if call not in calls:
            return []
        if self._was_told or runner.was_told:
            runner.client.close()  # so that no value of the reference's can get into the trace
        return trace(runner, calls.index(call), self._blocks)


def _started(reference: ReferenceProxy, shown: ExerciseRun) -> tuple["Runner", "EditedCode"]:
    from grader.feedback.repair.runner import Runner

    load = replace(shown.load, depth=m.Depth.SLICE, answered=(), forbidden=())
    reference.client.deadline = math.inf  # each request has its own limit
    runner = Runner(shown.key, reference.client, load, math.inf)
    return runner, runner.locate(_blocks_of(reference.code))


def _blocks_of(code: Code) -> dict[str, Block]:
    sources = (*code.helpers, code.main)
    return {block.filename: block for source in sources for block in blocks_of(source)}


def _is_named(result: ExerciseResult, key: AnswerKey) -> bool:
    return any(known.name == result.mistake for known in key.plan.mistakes)


def _slowness(key: AnswerKey) -> int:
    arguments = parts_of(decode(key.calls[0])) if key.calls else []
    if any(map(is_compiled_by_shape, arguments)):
        return _JAX_SLOWNESS
    return _TENSOR_SLOWNESS if any(map(is_tensor, arguments)) else 1
