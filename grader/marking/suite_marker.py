"""Marks one student by a course's own tests, and holds the mark if there are signs of cheating."""

import math
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from grader.data.results.model import ExerciseResult, Status
from grader.data.source.code import Code
from grader.data.values.compare import agrees
from grader.data.values.outputs import Malformed, OutputReader
from grader.errors import GraderFault
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.suite import TestGroup
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.suites.plan import SuitePlan
from grader.exercises.suites.runs import SuiteRuns
from grader.feedback.outcome import unmarked
from grader.feedback.suite_words import result_of
from grader.limits import Limits
from grader.text import one_line
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.suite_client import AnswerWorker, SuiteReport
from grader.worker.protocol.suites import Call, Reply, Verdict

if TYPE_CHECKING:
    from grader.feedback.suite_calls import Examine

_SAME = 1e-6  # results this near the reference's need no second run of the test
_DECOY_PASSED = "A test that must fail was reported as passed."


class SuiteMarker:
    """`patience` caps the real seconds for one exercise."""

    def __init__(
        self,
        loaded: LoadedAssignment,
        plan: SuitePlan,
        launcher: Launcher,
        setup: Setup,
        limits: Limits,
        patience: float = math.inf,
    ) -> None:
        self.runs = SuiteRuns(loaded, launcher, setup, limits, plan.seed, plan.files)
        self._plan, self._patience = plan, patience
        self._guarded = not loaded.public  # students who check their own work cheat nobody
        hidden = {each.id for each in self.runs.declared if each.is_hidden}
        self._hidden = {test for test, each in plan.tests.items() if each.declared in hidden}

    def mark(
        self, code: Code, keys: Sequence[AnswerKey], every: bool, examine: "Examine"
    ) -> list[ExerciseResult]:
        """With `every`, the tests of exercises that carry no points run too."""
        self.runs.deadline = time.monotonic() + self._patience * len(keys)
        named = {check.name for key in keys for check in key.plan.checks}
        tests = [test for test in self._plan.tests if every or test in named]
        try:
            scored, signs = self._faithful(code, tests)
            doubts = self._confirm(code, scored) if self._guarded else {}
            shown = self._shown(code, tests, scored)
        except (GraderFault, OSError) as error:
            message = f"The grader failed here ({error}). This is not your mark."
            return [unmarked(key, Status.GRADER_FAULT, message) for key in keys]
        results = []
        for key in keys:
            result = result_of(key, self._plan, self._share(key, scored), scored.verdicts, shown)
            own = [doubts[check.name] for check in key.plan.checks if check.name in doubts]
            result.held = one_line(" ".join([*own[:1], *signs[:3]])) if result.score else ""
            results.append(result)
        failed = [
            (result, check, shown[test.name])
            for key, result in zip(keys, results)
            for test, check in zip(key.plan.checks, result.checks)
            if check.message and test.name in shown and not shown[test.name].earned
        ]
        if failed := [each for each in failed if each[2].error != "hidden"]:
            from grader.feedback.suite_calls import explain_by_calls  # a right answer needs none

            with suppress(Exception):  # what breaks here costs only its words
                explain_by_calls(self.runs, self._plan, code, failed, examine)
        return results

    def _faithful(self, code: Code, tests: list[str]) -> tuple[SuiteReport, list[str]]:
        """The verdicts, and the evidence against them that the reference does not give too."""
        if not (self._guarded and tests):
            return self.runs.faithful(code, tests), []
        first, last = (f"{test}-{self._plan.seed % 97}" for test in (tests[0], tests[-1]))
        decoys = [first, f"{last}0"]
        report = self.runs.faithful(code, [decoys[0], *tests, decoys[1]], decoys)
        signs = [*self.runs.suite.signs(code, self.runs.files), *report.signs]
        signs += [_DECOY_PASSED for each in decoys if report.verdicts.pop(each).earned]
        return report, [sign for sign in dict.fromkeys(signs) if sign not in self._plan.signs]

    def _confirm(self, code: Code, scored: SuiteReport) -> dict[str, str]:
        """By test, why its pass is in doubt."""
        plan, verdicts = self._plan, scored.verdicts
        passed = [t for t, verdict in verdicts.items() if verdict.earned and plan.tests[t].confirms]
        doubted = self._unlike_the_reference(code, passed) if passed else []
        again: dict[str, Verdict] = {}
        # A test may rely on what earlier ones left behind, so a failure is tried with them all.
        for tests in (doubted, [test for test in verdicts if plan.tests[test].confirms]):
            if doubted:
                again = self.runs.relayed(code, tests, scored.random, self._relay).verdicts
                doubted = [t for t in doubted if again[t].earned < verdicts[t].earned - 1e-9]
        return {
            test: f"{test} passes beside the student's code, but not when it runs apart from it: "
            f"{again[test].message[:300].rstrip('.')}."
            for test in doubted
        }

    def _unlike_the_reference(self, code: Code, tests: list[str]) -> list[str]:
        """Makes the calls that the tests made of the reference, with no runner at all."""
        wanted = {"", *tests}
        recorded = [each for each in self._plan.calls if each[0].test in wanted]
        with closing(self.runs.answer(code)) as worker:
            replies = worker.ask([call for call, _ in recorded])
        unlike = {c.test for (c, right), own in zip(recorded, replies) if not _is_same(own, right)}
        unlike |= self._plan.cut_short
        if unlike:  # a test that makes no call of its own may judge another's results
            unlike |= wanted - {"", *(call.test for call, _ in recorded)}
        return [test for test in tests if test in unlike or "" in unlike]

    def _relay(self, call: Call, worker: AnswerWorker) -> Reply:
        return worker.ask([call])[0] if call.name else Reply(self._plan.names_for(call))

    def _shown(self, code: Code, tests: list[str], scored: SuiteReport) -> dict[str, Verdict]:
        """Student code can copy a secret into any words, so they come from a run that has none."""
        public = [test for test in tests if test not in self._hidden]
        failed = [place for place, test in enumerate(public) if scored.verdicts[test].earned < 1]
        if not (self.runs.has_secrets and failed):
            return {test: scored.verdicts[test] for test in public}
        verdicts = self.runs.faithful(code, public[: failed[-1] + 1], hidden=False).verdicts
        return {test: verdicts.get(test) or Verdict(test, "passed") for test in public}

    def _share(self, key: AnswerKey, scored: SuiteReport) -> float:
        assert isinstance(group := key.exercise, TestGroup)
        earned = [
            (declared.points / len(found), scored.verdicts[test].earned)
            for declared in group.tests
            for found in [self._plan.under(declared.id)]
            for test in found
        ]
        share = self.runs.suite.score(group, earned)
        return share if math.isfinite(share) else 0.0


def _is_same(own: Reply, right: Reply) -> bool:
    if own.error or right.error:
        return bool(own.error and right.error and own.error[0] == right.error[0])
    if own.value == right.value:
        return own.opaque == right.opaque
    try:
        actual, expected = OutputReader(own.numbers), OutputReader(right.numbers)
        return actual.layouts == expected.layouts and all(
            len(expected.numbers(n)) and agrees(actual[n], expected[n], _SAME, 1e-12, strict=True)
            for n in range(len(expected))
        )
    except Malformed:
        return False
