"""Runs edited drafts in a worker, scores their results, and counts the work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from grader.data.values.outputs import Floats, Malformed, OutputReader
from grader.exercises.checks.check_plan import FailedCase
from grader.feedback.repair.definition import Definition, spliced
from grader.feedback.repair.draft import Draft
from grader.feedback.repair.edits.edit import Edit
from grader.feedback.repair.screen import Probe
from grader.worker.protocol import messages as m
from grader.worker.protocol.trials import Patch

# Work is counted, not timed. A unit is about a microsecond.
_CALL, _ARRAY_CALL, _EXPRESSION, _LINE, _PART, _REQUEST = 10, 45, 30, 1.3, 3, 500

Candidate = tuple[float, int, Edit]  # its rank, and the number of its definition
_Variants = list[tuple[int, str]]


class Proof(Protocol):
    differing: set[int]

    @property
    def passes(self) -> bool: ...

    @property
    def failures(self) -> list[FailedCase]: ...


class Scored(NamedTuple):
    scores: Floats  # by variant and probe
    results: OutputReader
    reply: m.Ran


@dataclass
class Runner:
    try_out: Callable[[list[Patch], _Variants, list[int], int], m.Ran]
    run_checks: Callable[[Patch], Proof]  # all that the exercise has
    proof_work: float
    left: float  # of the budget
    uses_arrays: bool = True

    def prove(self, draft: Draft) -> Proof:
        self.left -= self.proof_work
        return self.run_checks(draft.patch)

    def score(self, patch: Patch, probes: list[Probe], lines: int) -> Scored:
        return self._run([patch], [(0, "")], probes, lines)

    def screen(
        self,
        draft: Draft,
        codes: list[Definition],
        batch: list[Candidate],
        probes: list[Probe],
        lines: int,
    ) -> tuple[Floats, list[bytes]]:
        """Scores by edit and probe, and the numbers that each edit gives."""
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
        sizes = {code.place: len(code.parts) for code in codes}
        self.left -= _PART * sum(10 + sizes[patch[0][0]] for patch in patches)
        order = sorted(range(len(batch)), key=lambda row: variants[row][0])
        scores, results, _ = self._run(patches, [variants[row] for row in order], probes, lines)
        rows = np.argsort(order)
        data, offsets = results.data.astype(np.float32).tobytes(), results.offsets
        firsts = (rows * len(probes)).tolist()
        return scores[rows], [data[4 * offsets[n] : 4 * offsets[n + len(probes)]] for n in firsts]

    def _run(
        self, patches: list[Patch], variants: _Variants, probes: list[Probe], lines: int
    ) -> Scored:
        reply = self.try_out(patches, variants, [probe.place for probe in probes], lines)
        calls = len(variants) * len(probes)
        if len(results := OutputReader(reply.outputs)) != calls:
            raise Malformed
        self.left -= _REQUEST + _EXPRESSION * len(variants) + _LINE * sum(map(abs, reply.steps))
        self.left -= calls * (_ARRAY_CALL if self.uses_arrays else _CALL)
        changed = {call for call, _ in reply.changed}
        columns = [
            probe.nearness(results, range(first, calls, len(probes)), changed, len(probes) == 1)
            for first, probe in enumerate(probes)
        ]
        return Scored(np.column_stack(columns), results, reply)
