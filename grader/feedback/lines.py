"""Adds the faulty lines to results whose marks are settled."""

import warnings
from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.data.results.model import MAX_SUSPECTS, ExerciseResult, Status
from grader.data.source.blocks import Block, blocks_of
from grader.data.source.code import Code
from grader.data.values.adapters import is_compiled_by_shape, is_tensor
from grader.data.values.arguments import decode, parts_of
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.exercises.runs.live_run import LiveRun
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol import messages as m
from grader.worker.protocol.trials import Patch, Trial

if TYPE_CHECKING:
    from grader.feedback.repair.screen import ScreeningCases

# In the search's units of work.
_FOR_AN_EXERCISE, _WITH_A_NAMED_CAUSE, _FOR_A_SUBMISSION = 260_000, 130_000, 600_000
_PROVING, _PROVING_A_CALL = 2000, 40
_TENSOR_SLOWNESS, _JAX_SLOWNESS = 4, 12  # of a call, beside one with numpy
_LONGEST = 12_000  # characters of code in one search
_LEAST_SECONDS = 1  # for one request, which as a rule takes a hundredth of that


class LineFinder:
    """For one submission."""

    def __init__(self, code: Code) -> None:
        self._code = code
        self._left: float = _FOR_A_SUBMISSION

    def add_suspects(
        self,
        results: Mapping[str, ExerciseResult],
        outlines: Mapping[str, m.CodeOutline],
        shown: ExerciseRun,
        client: WorkerClient,
    ) -> None:
        """`shown` ran on the cases that feedback may come from, and so does the search."""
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
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's own, about the student's text
            self._search(result, shown, client, right)

    @cached_property
    def _blocks(self) -> dict[str, Block]:
        sources = (*self._code.helpers, self._code.main)
        return {block.filename: block for source in sources for block in blocks_of(source)}

    def _search(
        self,
        result: ExerciseResult,
        shown: ExerciseRun,
        client: WorkerClient,
        right: tuple[str, ...],
    ) -> None:
        from grader.feedback.repair.draft import first_draft
        from grader.feedback.repair.runner import Runner
        from grader.feedback.repair.screen import Screen
        from grader.feedback.repair.search import Search
        from grader.feedback.repair.suspects import repair_key, suspects_of

        key, load = shown.key, shown.load
        # Counts end the search. The clock is only for a single operation that takes very long.
        limits = replace(client.limits, cpu=max(client.limits.cpu / 2, _LEAST_SECONDS))
        worker = client.living_worker()
        worker.restart_clock(limits)
        places = worker.request(m.Locate(load, right), m.Located).places
        original = first_draft(places, self._blocks)
        if not 0 < sum(map(len, original.texts)) < _LONGEST:
            return
        watch = bool(shown.changed)

        def try_out(
            patches: list[Patch], variants: list[tuple[int, str]], places: list[int], lines: int
        ) -> m.Ran:
            trial = Trial(patches, variants, [key.plan.seed + place for place in places], lines)
            calls = [key.calls[place] for place in places] * len(variants)
            client.living_worker().restart_clock(limits)
            request = m.Run(load, calls, key.plan.seed, watch, trial=trial)
            return client.run(request, key.exercise.uses, limits)[0]

        def prove(patch: Patch) -> LiveRun:
            return LiveRun(key, client, replace(load, patch=patch))

        proof_work = sum(_PROVING_A_CALL + len(call) / 20 for call in key.calls) + _PROVING
        is_named = any(known.name == result.mistake for known in key.plan.mistakes)
        budget = min(self._left, _WITH_A_NAMED_CAUSE if is_named else _FOR_AN_EXERCISE)
        arguments = parts_of(decode(key.calls[0])) if key.calls else []
        if any(map(is_tensor, arguments)):
            budget /= (
                _JAX_SLOWNESS if any(map(is_compiled_by_shape, arguments)) else _TENSOR_SLOWNESS
            )
        runner = Runner(try_out, prove, proof_work, budget)
        try:
            repair = Search(runner, Screen(_probes(key)), shown, key.name).run(original)
        finally:
            self._left -= budget - runner.left
        if repair and len(suspects := suspects_of(original, repair, self._blocks)) <= MAX_SUSPECTS:
            # An unusual repair may take another way than the named cause, and its words mislead.
            if is_named and not repair.is_usual:
                suspects = [replace(suspect, change="") for suspect in suspects]
            # The diagnosis is about the line that raised an error, so that one comes first.
            raised = [(at.line, at.cell) for check in result.checks if (at := check.location)][:1]
            suspects.sort(key=lambda suspect: (suspect.line, suspect.cell) not in raised)
            result.suspects, result.repair = suspects, repair_key(original, repair)


@lru_cache(maxsize=64)
def _probes(key: AnswerKey) -> "ScreeningCases":
    from grader.feedback.repair.screen import ScreeningCases

    return ScreeningCases(key, key.plan, [outputs for _, outputs in key.mistakes])
