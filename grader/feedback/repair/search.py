"""Tries edits, the likeliest first, and searches on from those that bring the results nearer."""

import ast
import builtins
import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from grader.data.source.compiling import BAD_CODE
from grader.data.values.outputs import Floats
from grader.feedback.repair import screen as s
from grader.feedback.repair.blame import cleared, handicaps
from grader.feedback.repair.definition import Definition
from grader.feedback.repair.draft import EditedCode
from grader.feedback.repair.edits.catalogue import TIERS
from grader.feedback.repair.edits.edit import RARE, Context, Edit, Kind, Symptom
from grader.feedback.repair.evidence import RepairEvidence, RightValuesOn
from grader.feedback.repair.pairs import EditPairs
from grader.feedback.repair.runner import MOST_LINES, Candidate, Runner
from grader.feedback.repair.screen import Probe, Screen

MOST_EDITS, MOST_PROBES = 3, 4
_LEAST_BATCH, _FIRST_BATCH, _LARGEST_BATCH = 12, 20, 80
_AHEAD = 0.2  # how much dearer than the next tier an edit may be, to fill a batch
_USUAL = 2.15  # the cost of an edit
_FOLLOWED = 3  # edits of one batch that the search goes on from
# With arrays, a second and a third edit beyond this handicap mostly make up for the one before.
_FARTHEST = 2.6, 1.6
_BRIEF, _UNKNOWN_LINES = 100, 2000  # lines that one call runs
_BATCH_LINES = 150_000
_DRAFT_WORK, _EDIT_WORK = 3000, 5


class _Tier(NamedTuple):
    """Edits of one definition, which are made once the search has come to their cost."""

    cost: float
    make: Callable[[Context], list[Edit]]
    context: Context


@dataclass
class _Branch:
    """A draft, and its edits that are still to be tried."""

    draft: EditedCode
    handicap: float  # added to the cost of its edits
    is_surveyed: bool = False
    waiting: list[Candidate] = field(default_factory=list)  # the likeliest last
    unmade: list[_Tier] = field(default_factory=list)  # likewise
    probe: Probe | None = None  # the call to mend; None if every probe is right already
    scores: dict[Probe, float] = field(default_factory=dict)
    nearness: float = s.RIGHT  # on `probe`, finely scored
    followed: list[float] = field(default_factory=list)  # the doubt of each edit followed
    handicaps: dict[tuple[int, int], float] = field(default_factory=dict)  # of its rows
    pairs: EditPairs | None = None
    lines: int = 0
    batch: int = _FIRST_BATCH

    def waiting_at(self, place: int) -> float:
        """The rank of the first edit in line, or of the second, and so on."""
        return self.waiting[-place][0] if place <= len(self.waiting) else np.inf

    def handicap_of(self, number: int, edit: Edit) -> float | None:
        return self.handicaps.get(
            (number, self.draft.texts[number].count("\n", 0, edit.focus[0][0]))
        )

    def edited(self, candidate: Candidate) -> EditedCode:
        _, number, edit = candidate
        return self.draft.edited(number, edit._replace(handicap=self.handicap_of(number, edit)))

    @property
    def least_unmade(self) -> float:
        return self.unmade[-1].cost if self.unmade else np.inf


class Search:
    def __init__(
        self,
        draft: EditedCode,
        runner: Runner,
        screen: Screen,
        right_on: RightValuesOn,
        accept: Callable[[EditedCode], bool],
    ) -> None:
        self.leads: list[EditedCode] = []  # with one edit, which brings the results nearer
        self._right_on = right_on
        self._runner, self._screen, self._accept = runner, screen, accept
        self._queue: list[tuple[float, int, _Branch]] = []
        self._turns = count()
        self._followed: set[bytes] = set()
        self._proved: set[bytes] = set()
        self._schedule(0, _Branch(draft, 0))

    def run(self, reserve: float) -> EditedCode | None:
        """Goes on until a draft passes every check, or only that much of the budget is left."""
        while self._queue and self._runner.left > reserve:
            branch = heapq.heappop(self._queue)[2]
            if not branch.is_surveyed:
                self._survey(branch)
            elif branch.unmade and branch.least_unmade <= branch.waiting_at(_LEAST_BATCH):
                self._gather(branch)
            elif repair := self._try_some(branch):
                return repair
            cost = min(branch.waiting_at(1), branch.least_unmade)
            if cost < np.inf:
                self._schedule(cost, branch)
        return None

    def _schedule(self, cost: float, branch: _Branch) -> None:
        heapq.heappush(self._queue, (branch.handicap + cost, next(self._turns), branch))

    def _survey(self, branch: _Branch) -> None:
        """Picks the call to mend, and learns what the code's variables hold in it."""
        runner, probes = self._runner, list(self._screen.probes)
        runner.left -= _DRAFT_WORK
        scored = runner.score(branch.draft.patch, probes, MOST_LINES)
        scores = branch.scores = dict(zip(probes, scored.scores[0].tolist()))
        failing = [probe for probe in probes if scores[probe] < s.RIGHT]
        steps = dict(zip(probes, scored.reply.steps))
        failing.sort(
            key=lambda p: (scores[p] == s.CHANGES_ARGUMENTS, not p.is_ordinary, steps[p] // _BRIEF)
        )
        branch.probe = next(iter(failing), None)
        try:
            evidence = RepairEvidence(
                runner, branch.draft, [branch.probe or probes[0]], self._right_on
            )
        except BAD_CODE:
            return
        codes, branch.nearness, branch.is_surveyed = evidence.codes, evidence.score, True
        if any(code.may_loop for code in codes):
            # Code that raises an error, or returns early, may run far longer once it is mended.
            ended = [steps[probe] for probe in probes if scores[probe] >= s.SHAPED]
            branch.lines = 3 * max(ended) + 100 if ended else _UNKNOWN_LINES
        for line in () if branch.probe else evidence.code_of:
            line.scope = line.scope or {}  # any line may be at fault
        kinds = {seen.kind for line in evidence.lines for seen in (line.scope or {}).values()}
        runner.uses_arrays = not kinds.isdisjoint(("array", "float"))
        symptom = _symptom(branch.probe, scores[branch.probe]) if branch.probe else "unknown"
        # Arithmetic that fails only on unusual inputs is seldom mended by adding to it.
        tiers = TIERS[:1] if symptom == "edge" and runner.uses_arrays else TIERS
        functions = _functions_called(codes)
        innocent = cleared(evidence) if symptom == "values" and runner.uses_arrays else set()
        if runner.uses_arrays and symptom == "values" and not branch.draft.edits:
            wrong, expected = evidence.scored.numbers(), failing[0].expected
            branch.pairs = EditPairs(wrong, expected) if len(wrong) == len(expected) else None
        if runner.uses_arrays and symptom in ("values", "form"):
            # One call cannot tell whether a whole number is right.
            if any(p.kind == "int" and isinstance(p.node, ast.BinOp) for p in codes[-1].parts):
                several = list(dict.fromkeys([*failing, *probes]))[:MOST_PROBES]
                evidence = RepairEvidence(runner, branch.draft, several, self._right_on)
            branch.handicaps = handicaps(evidence)
        for code in (code for code in codes if not innocent.issuperset(code.parts)):
            # An exercise's own default is at fault only if every call that fails leaves it out.
            uses_defaults = code.name != evidence.name or all(p.uses_defaults for p in failing)
            context = Context(code, symptom, runner.uses_arrays, functions, uses_defaults, innocent)
            branch.unmade += (_Tier(at, make, context) for at, make in tiers)
        branch.unmade.sort(key=lambda tier: -tier.cost)

    def _gather(self, branch: _Branch) -> None:
        _, make, context = branch.unmade.pop()
        code, failing = context.code, context.failing_line
        slowness = min(len(code.parts) / 300, 0.5)  # of compiling it anew
        first, last = failing.span if failing and not failing.blocks else (0, 0)
        cheapest: dict[object, Candidate] = {}
        for edit in make(context):
            cost, _, splices, focus, hole, _ = edit
            at = focus[0][0]
            # Among equals the later place wins, as an earlier value has more uses to upset.
            rank = cost - 0.03 * at / len(code.text) - 0.3 * (first <= at < last)
            rank += 0 if hole else slowness
            handicap = branch.handicap_of(code.number, edit) or 0
            # An unusual edit can make up for a slip on a later line, so it gets no head start.
            rank += handicap if cost < _USUAL else max(handicap, 0)
            if splices not in cheapest or rank < cheapest[splices][0]:
                cheapest[splices] = rank, code.number, edit
        self._runner.left -= _EDIT_WORK * len(cheapest)
        branch.waiting += reversed(cheapest.values())
        branch.waiting.sort(key=itemgetter(0), reverse=True)

    def _try_some(self, branch: _Branch) -> EditedCode | None:
        size = min(branch.batch, 1 + _BATCH_LINES // (branch.lines + 1))
        batch = branch.waiting[: -size - 1 : -1]
        batch = [each for each in batch if each[0] < branch.least_unmade + _AHEAD]
        del branch.waiting[-len(batch) :]
        branch.batch = min(branch.batch + _FIRST_BATCH, _LARGEST_BATCH)
        probes = [*branch.scores]
        probe = branch.probe or probes[0]
        scores, results = self._screened(branch, batch, [probe])
        hopeful = [batch[row] for row in np.flatnonzero(scores[:, 0] >= s.CHANGES_ARGUMENTS)]
        leads = list(self._nearer(branch, batch, scores[:, 0], results))
        if hopeful:
            everything = [*self._screen.probes]
            scores, outcomes = self._screened(branch, hopeful, everything)
            passing = []
            for candidate, row, outcome in zip(hopeful, scores, outcomes):
                # Many edits give one degenerate result that a validator accepts. One proof will do.
                if row.min() == s.RIGHT and not (probe.is_loose and outcome in self._proved):
                    passing.append(candidate)
                    self._proved.add(outcome)
            if repair := self._first_proved(branch, passing):
                return repair
            now = scores[:, [everything.index(each) for each in probes]]
            before = np.array([*branch.scores.values()])
            for candidate, row in zip(hopeful, now):
                was_right, is_right = before >= s.CHANGES_ARGUMENTS, row >= s.CHANGES_ARGUMENTS
                if (
                    row.min() < s.RIGHT
                    and is_right.sum() >= was_right.sum()
                    and row.sum() > before.sum()
                ):
                    lost = (was_right & ~is_right).any()
                    leads.append(
                        (0.4 + 1.2 * lost + 1.2 * (1 - is_right.mean()), candidate, row.tobytes())
                    )
        for doubt, candidate, outcome in sorted(leads, key=lambda x: x[0] + x[1][0] / 4)[
            :_FOLLOWED
        ]:
            self._follow(branch, candidate, doubt, outcome)
        return None

    def _nearer(
        self, branch: _Branch, batch: list[Candidate], scores: Floats, results: list[bytes]
    ) -> Iterator[tuple[float, Candidate, bytes]]:
        """Edits that leave the probe wrong and may yet be half of a repair, each with its doubt."""
        before, step = branch.nearness, branch.probe.step if branch.probe else 1
        for row in np.flatnonzero((scores >= s.SHAPED) & (scores < s.CHANGES_ARGUMENTS)).tolist():
            score, candidate = scores[row], batch[row]
            gain = (score - before) / step
            if before < s.SHAPED:
                yield 1.5 - 2 * (score - s.SHAPED), candidate, results[row]
            elif branch.pairs and branch.pairs.is_completed_by(results[row]):
                yield min(max(1.1 - 1.2 * gain, 0), 0.4), candidate, results[row]
            elif gain > 0.2:
                yield max(1.1 - 1.2 * gain, 0), candidate, results[row]
            elif gain > 1e-9 and candidate[0] < 2.7:
                yield 2.1 - 8 * gain, candidate, results[row]
            elif gain and candidate[0] < 1.7 and not self._runner.uses_arrays:
                yield 2.4, candidate, results[row]
        # Of the wrong form still, but it runs further, or more of its parts have the right one.
        for row in np.flatnonzero((scores > before) & (scores < s.SHAPED)).tolist():
            doubt = 1.2 if scores[row] > s.MISSHAPEN else 2.4 if scores[row] == s.MISSHAPEN else 1.8
            yield doubt, batch[row], results[row] or scores[row].tobytes()

    def _first_proved(self, branch: _Branch, candidates: list[Candidate]) -> EditedCode | None:
        while candidates and self._runner.left > 0:
            candidate, *candidates = candidates
            draft = branch.edited(candidate)
            proof = self._runner.prove(draft)
            if proof.passes and self._accept(draft):
                return draft
            known = [*self._screen.probes]
            self._screen.add_failures(proof.failures, proof.differing)
            if branch.probe:
                doubt = 1.2 if branch.probe.is_loose else 0.5
                self._follow(branch, candidate, doubt, repr(sorted(proof.differing)).encode())
            if candidates and (new := [p for p in self._screen.probes if p not in known]):
                scores, _ = self._screened(branch, candidates, new)
                candidates = [each for each, row in zip(candidates, scores) if row.min() == s.RIGHT]
        return None

    def _follow(self, branch: _Branch, candidate: Candidate, doubt: float, outcome: bytes) -> None:
        """Of edits with one outcome, only the first is followed."""
        if self._runner.uses_arrays and candidate[2].kind is Kind.EXTRA and not candidate[2].hole:
            doubt += 0.6  # what comes after a dropped statement tends to write it anew
        is_open = len(branch.draft.edits) + 1 < MOST_EDITS and candidate[2].cost < RARE
        if is_open and outcome not in self._followed:
            self._followed.add(outcome)
            rivals = sum(other < doubt + 0.2 for other in branch.followed)
            branch.followed.append(doubt)
            if not branch.draft.edits and doubt < 1:
                self.leads.append(branch.edited(candidate))
            handicap = branch.handicap + doubt + candidate[0] / 4 + 0.25 * rivals
            if not self._runner.uses_arrays or handicap < _FARTHEST[len(branch.draft.edits)]:
                self._schedule(1, _Branch(branch.edited(candidate), handicap))

    def _screened(
        self, branch: _Branch, batch: list[Candidate], probes: list[Probe]
    ) -> tuple[Floats, list[bytes]]:
        scored = self._runner.screen(branch.draft, batch, probes, branch.lines)
        rows = range(len(batch))
        return scored.scores, [scored.numbers(row).astype(np.float32).tobytes() for row in rows]


def _functions_called(codes: list[Definition]) -> list[str]:
    called = (p.node.func for code in codes for p in code.parts if isinstance(p.node, ast.Call))
    names = (each.id for each in called if isinstance(each, ast.Name))
    return [name for name in dict.fromkeys(names) if not hasattr(builtins, name)]


def _symptom(probe: Probe, score: float) -> Symptom:
    if score == s.CHANGES_ARGUMENTS:
        return "changed"
    if not probe.is_ordinary:
        return "edge"
    return "form" if score < s.SHAPED else "values"
