"""Runs edited drafts in a worker, scores their results, and counts the work."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from grader.data.source.blocks import Block
from grader.data.values.arguments import decode
from grader.data.values.outputs import Floats, Malformed, OutputReader
from grader.exercises.checks.conduct import ArgumentsUnchanged, name_of
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.live_run import LiveRun
from grader.feedback.repair.definition import spliced
from grader.feedback.repair.draft import EditedCode, first_draft
from grader.feedback.repair.edits.edit import Edit
from grader.feedback.repair.screen import Probe
from grader.worker.isolation.worker_client import WorkerClient
from grader.worker.protocol import messages as m
from grader.worker.protocol.trials import Patch, Trial

# Work is counted, not timed. A unit is about a microsecond.
_CALL, _ARRAY_CALL, _EXPRESSION, _LINE, _CHARACTER, _REQUEST = 10, 45, 30, 1.3, 0.4, 500
_PROVING, _PROVING_A_CALL = 2000, 40
_LEAST_SECONDS = 1  # for one request, which as a rule takes a hundredth of that
MOST_LINES = 20_000  # for one call of the student's own code

Candidate = tuple[float, int, Edit]  # its rank, and the number of its definition
_Variants = list[tuple[int, str]]


class VariantScores(NamedTuple):
    scores: Floats  # by variant and probe
    results: OutputReader
    reply: m.Ran
    probes: list[Probe]
    firsts: list[int]  # where the results of each variant begin

    def numbers(self, row: int = 0) -> Floats:
        """All that a variant returned."""
        first, offsets = self.firsts[row], self.results.offsets
        return self.results.data[offsets[first] : offsets[first + len(self.probes)]]

    def wrong_parts(self, row: int = 0) -> set[str]:
        """Those parts of the result that a variant gets wrong on any of the probes."""
        calls = enumerate(zip(self.probes, self.scores[row]), self.firsts[row])
        return set().union(*(p.wrong_parts(self.results[n], score) for n, (p, score) in calls))


class Runner:
    """For one exercise of one program. `left` is what remains of the budget."""

    def __init__(self, key: AnswerKey, client: WorkerClient, load: m.Load, left: float) -> None:
        self.key, self.left = key, left
        self.uses_arrays = True
        self.was_told = False  # values of the reference
        self.watched: ArgumentsUnchanged | None = None  # that check, if the answer fails it
        self.client, self._load = client, load
        # Counts end the search. The clock is only for a single operation that takes very long.
        self._limits = replace(client.limits, cpu=max(client.limits.cpu / 2, _LEAST_SECONDS))

    def locate(self, blocks: Mapping[str, Block], right: tuple[str, ...] = ()) -> EditedCode:
        """The definitions that the exercise uses, without those that the `right` ones use."""
        worker = self.client.living_worker()
        worker.restart_clock(self._limits)
        return first_draft(worker.request(m.Locate(self._load, right), m.Located).places, blocks)

    def prove(self, draft: EditedCode) -> LiveRun:
        """Runs all the checks that the exercise has."""
        self.left -= _PROVING + sum(_PROVING_A_CALL + len(call) / 20 for call in self.key.calls)
        return LiveRun(self.key, self.client, replace(self._load, patch=draft.patch))

    def score(self, patch: Patch, probes: list[Probe], lines: int, **options: Any) -> VariantScores:
        """`options` are those of a `Trial`."""
        return self._scored([patch], [(0, "")], probes, lines, **options)

    def screen(
        self,
        draft: EditedCode,
        batch: Sequence[Candidate],
        probes: list[Probe],
        lines: int,
        **options: Any,
    ) -> VariantScores:
        """Tries each edit on each probe."""
        patches: list[Patch] = []
        holes: dict[object, int] = {}
        variants = []
        for _, number, edit in batch:
            text = draft.texts[number]
            if edit.hole:
                if (number, edit.hole) not in holes:
                    holes[number, edit.hole] = len(patches)
                    patches.append(draft.with_hole(number, edit.hole))
                filling = spliced(text[: edit.hole[1]], edit.splices)[edit.hole[0] :]
                filling = f"({filling})" if "\n" in filling else filling
                variants.append((holes[number, edit.hole], filling))
            else:
                variants.append((len(patches), ""))
                patches.append(draft.with_text(number, spliced(text, edit.splices)))
        self.left -= sum(30 + _CHARACTER * len(patch[0][1]) for patch in patches)
        order = sorted(range(len(batch)), key=lambda row: variants[row][0])
        scored = self._scored(patches, [variants[row] for row in order], probes, lines, **options)
        rows = np.argsort(order)
        return scored._replace(scores=scored.scores[rows], firsts=(rows * len(probes)).tolist())

    def try_out(
        self,
        patches: list[Patch],
        variants: _Variants,
        places: list[int],
        lines: int,
        **options: Any,
    ) -> m.Ran:
        """Each variant makes the calls at those places of the batch."""
        key = self.key
        self.was_told |= "given" in options
        trial = Trial(patches, variants, [key.plan.seed + n for n in places], lines, **options)
        calls = [key.calls[place] for place in places] * len(variants)
        self.client.living_worker().restart_clock(self._limits)
        request = m.Run(self._load, calls, key.plan.seed, bool(self.watched), trial=trial)
        reply = self.client.run(request, key.exercise.uses, self._limits)[0]
        self.left -= _REQUEST + _EXPRESSION * len(variants) + _LINE * sum(map(abs, reply.steps))
        self.left -= len(calls) * (_ARRAY_CALL if self.uses_arrays else _CALL)
        return reply

    def _scored(
        self,
        patches: list[Patch],
        variants: _Variants,
        probes: list[Probe],
        lines: int,
        **options: Any,
    ) -> VariantScores:
        places = [probe.place for probe in probes]
        reply = self.try_out(patches, variants, places, lines, **options)
        calls = len(variants) * len(probes)
        if len(results := OutputReader(reply.outputs)) != calls:
            raise Malformed
        changed = self._wrongly_changed(reply, places)
        columns = [
            probe.nearness(results, range(first, calls, len(probes)), changed, len(probes) == 1)
            for first, probe in enumerate(probes)
        ]
        return VariantScores(np.column_stack(columns), results, reply, probes, [0])

    def _wrongly_changed(self, reply: m.Ran, places: list[int]) -> set[int]:
        """The calls that changed an argument which the author does not let them change."""
        if not self.watched:
            return set()
        kept = [
            [name_of(arg, n, self.key.parameters) not in self.watched.free for n, arg in args]
            for args in (enumerate(decode(self.key.calls[place])) for place in places)
        ]
        return {call for call, argument in reply.changed if kept[call % len(places)][argument]}
