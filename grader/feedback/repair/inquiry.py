"""Looks for the faulty lines of one exercise: by edits first, and then by values."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache, partial

from grader.data.source.blocks import Block
from grader.data.values.outputs import Malformed, Raised
from grader.exercises.checks.conduct import ArgumentsUnchanged
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.runs.exercise_run import ExerciseRun
from grader.feedback.repair import screen as s
from grader.feedback.repair.clues import clues, findings, right_up_to
from grader.feedback.repair.definition import Line
from grader.feedback.repair.draft import EditedCode
from grader.feedback.repair.edits.edit import Edit, Kind
from grader.feedback.repair.evidence import RepairEvidence
from grader.feedback.repair.right_values import Reference, ValueRecorder
from grader.feedback.repair.runner import MOST_LINES, Runner, VariantScores
from grader.feedback.repair.screen import Screen, ScreeningCases
from grader.feedback.repair.search import MOST_PROBES, Search
from grader.worker.isolation.supervisor import Stopped

_AFTER_VALUES = 0.55  # the share of the budget
_MOST_LEADS = 3


@dataclass
class Found:
    """The draft's edits mark the lines. Unless `is_repair`, they need not mend the code."""

    draft: EditedCode
    is_repair: bool = False
    notes: list[str] = field(default_factory=list)


class Inquiry:
    def __init__(
        self,
        runner: Runner,
        shown: ExerciseRun,
        blocks: Mapping[str, Block],
        reference: Reference | None,
    ) -> None:
        self._runner, self._shown, self._blocks = runner, shown, blocks
        cases, recorder = _shared(shown.key)
        self._right_on = partial(recorder.on, reference)
        self._screen = Screen(cases)
        self._screen.add_failures(shown.failures, shown.differing)
        checks = (failure.check for failure in shown.failures)
        runner.watched = next((c for c in checks if isinstance(c, ArgumentsUnchanged)), None)

    def run(self, original: EditedCode, accept: Callable[[EditedCode], bool]) -> Found:
        if not self._screen.probes:
            return Found(original)
        search = Search(original, self._runner, self._screen, self._right_on, accept)
        # Most repairs are found early, and the values cost less than the rest of the search.
        for reserve in (self._runner.left * _AFTER_VALUES, 0):
            with suppress(Stopped, Malformed):  # an edit may make one operation take very long
                if repair := search.run(reserve):
                    return Found(repair, True)
            found = self._by_values(*self._partly_mended(original, search.leads))
            if not all(edit.splices for _, edit in found.draft.edits):
                break
        return found

    def _partly_mended(
        self, original: EditedCode, leads: list[EditedCode]
    ) -> tuple[EditedCode, VariantScores]:
        """The edit, if any, that mends a part of the result or all the ordinary inputs."""
        probes = self._screen.probes
        ordinary = sum(probe.is_ordinary for probe in probes)  # those come first

        def wrong_parts(scored: VariantScores) -> set[str]:
            return scored._replace(probes=probes[:ordinary]).wrong_parts()

        best = original, self._runner.score((), probes, MOST_LINES)
        # Whatever gets past an error may leave some part right, so there all must be.
        wrong = wrong_parts(best[1]) if best[1].scores[0, 0] >= s.MISSHAPEN else {""}
        for lead in leads[:_MOST_LEADS] if wrong else ():
            scored = self._runner.score(lead.patch, probes, MOST_LINES)
            # To skip most of the code may leave some part right too.
            is_skipping = 2 * sum(scored.reply.steps) < sum(best[1].reply.steps)
            if (left := wrong_parts(scored)) < wrong and not is_skipping:
                best, wrong = (lead, scored), left
        return best

    def _by_values(self, draft: EditedCode, scored: VariantScores) -> Found:
        scores = zip(scored.probes, scored.scores[0])
        failing = [probe for probe, score in scores if score < s.CHANGES_ARGUMENTS]
        if not failing:
            return Found(draft)
        ordinary = [probe for probe in failing if probe.is_ordinary]
        probes = list(dict.fromkeys([failing[0], *ordinary[-1:], *scored.probes]))[:MOST_PROBES]
        evidence = RepairEvidence(self._runner, draft, probes, self._right_on)
        found = Found(evidence.draft, notes=list(findings(evidence)))
        raising = None if evidence.draft.edits else self._raising_line(evidence)
        marks = clues(self._runner, evidence, raising)
        for clue in marks:
            # That sentence speaks of one place alone.
            is_shared = clue.kind is Kind.OTHER_VALUE and marks[1:]
            mark = Edit(0, Kind.HELPS if is_shared else clue.kind, (), (clue.span,))
            found.draft = found.draft.edited(evidence.code_of[clue.line].number, mark)
        if not found.draft.edits and (line := right_up_to(evidence)):
            filename, first, _ = evidence.code_of[line].place
            at = self._blocks[filename].locate(first + (line.node.end_lineno or 1) - 1)
            if line.function and line.function.name == evidence.name:
                found.notes.append(f"No fault was found in your values up to line {at.line}.")
        return found

    def _raising_line(self, evidence: RepairEvidence) -> Line | None:
        place, results = evidence.scored.probes[0].place, self._shown.results
        error = results[place] if place < len(results) else None
        # A variable that has no value yet should have got one on another line.
        if not isinstance(error, Raised) or error.kind == "UnboundLocalError":
            return None
        for line in reversed(evidence.code_of):
            filename, first, _ = evidence.code_of[line].place
            rows = range(line.node.lineno, (line.node.end_lineno or 0) + 1)
            places = (self._blocks[filename].locate(first + row - 1) for row in rows)
            if error.location and str(error.location) in map(str, places):
                return line
        return None


@lru_cache(maxsize=64)
def _shared(key: AnswerKey) -> tuple[ScreeningCases, ValueRecorder]:
    """What a class shares."""
    cases = ScreeningCases(key, key.plan)
    return cases, ValueRecorder(Screen(cases).probes[:MOST_PROBES])
