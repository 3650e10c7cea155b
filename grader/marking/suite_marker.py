"""Marks one student by a course's own tests, and holds the mark if there are signs of cheating."""

import math
import time
from collections import defaultdict
from collections.abc import Collection, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.data.results.model import ExerciseResult, Status
from grader.data.source.code import Code
from grader.data.values.compare import agrees
from grader.data.values.outputs import Malformed, OutputReader
from grader.errors import GraderFault
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.suite import TestGroup
from grader.exercises.runs.answer_key import AnswerKey
from grader.exercises.suites.given_data import with_given_cells
from grader.exercises.suites.plan import SuitePlan
from grader.exercises.suites.runs import SuiteRuns
from grader.feedback.outcome import unmarked
from grader.feedback.suite_words import result_of
from grader.limits import Limits
from grader.text import one_line
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.suite_client import AnswerWorker, SuiteReport
from grader.worker.protocol.notebooks import MAIN
from grader.worker.protocol.suites import Call, Reply, Verdict

if TYPE_CHECKING:
    from grader.feedback.suite_calls import Examine

_Given = dict[str, dict[str, bytes]]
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
        passed = [test for test, verdict in verdicts.items() if verdict.earned]
        doubted, changed = self._unlike_the_reference(code, passed)
        # An honest student may change a setting. Their answer then passes with the author's too.
        versions = [code, with_given_cells(code, plan)] if changed else [code]
        again: dict[str, Verdict] = {}

        def failing(tests: list[str], report: SuiteReport) -> list[str]:
            again.update({test: report.verdicts[test] for test in tests})
            return [test for test in tests if again[test].earned < verdicts[test].earned - 1e-9]

        # A test may rely on what earlier ones left behind, so a failure is tried with them all.
        for own, tests in [(code, doubted), *((each, list(verdicts)) for each in versions)]:
            if doubted:
                report = self.runs.relayed(own, tests, scored.random, self._relay, given=plan.given)
                doubted = failing(doubted, report)
        watched = [t for t in passed if not plan.tests[t].confirms and _exercise(t) in changed]
        for own in versions:
            if watched:
                watched = failing(watched, self.runs.faithful(own, list(verdicts), given=changed))
        return {t: _doubt(again[t], changed.get(_exercise(t), {})) for t in doubted + watched}

    def _unlike_the_reference(self, code: Code, passed: list[str]) -> tuple[list[str], _Given]:
        """Makes the calls that the tests made of the reference, with no runner at all.

        Returns the tests whose results differ, and the given values that the student has changed.
        """
        plan = self._plan
        tests = [test for test in passed if plan.tests[test].confirms]
        wanted = {"", *tests} if tests else set()
        recorded = [each for each in plan.calls if each[0].test in wanted]
        order = {name: n for n, name in enumerate(dict.fromkeys(map(_exercise, passed)))}
        given = [
            (Call(e, MAIN, n), Reply(v)) for e in order for n, v in plan.given.get(e, {}).items()
        ]
        if given:  # a notebook only runs forwards
            recorded = sorted(given + recorded, key=lambda each: order[_exercise(each[0].test)])
        if not (tests or given):
            return [], {}
        with closing(self.runs.answer(code)) as worker:
            replies = worker.ask([call for call, _ in recorded])
        unlike, changed = set(plan.cut_short), defaultdict[str, dict[str, bytes]](dict)
        for (call, right), own in zip(recorded, replies):
            if call.test in plan.given and own.value != right.value:
                changed[call.test][call.name] = right.value
            elif not _is_same(own, right):
                unlike.add(call.test)
        if unlike:  # a test that makes no call of its own may judge another's results
            unlike |= wanted - {"", *(call.test for call, _ in recorded)}
        return [t for t in tests if unlike & {t, ""} or _exercise(t) in changed], dict(changed)

    def _relay(self, call: Call, worker: AnswerWorker) -> Reply:
        if not call.name:
            return Reply(self._plan.names_for(call))
        if call.name in self._plan.objects:
            return worker.ask([call])[0]
        # Where the reference gives plain data, an object of the student's gets no say in the test.
        (reply,) = worker.ask([replace(call, converts=True, keep_as="")])
        return replace(reply, has_handles=False)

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


def _exercise(test: str) -> str:
    """For a notebook's test."""
    return test.partition("::")[0]


def _doubt(again: Verdict, changed: Collection[str]) -> str:
    how = "beside the student's code, but not when it runs apart from it"
    if changed:
        how = f"with the student's own {', '.join(sorted(changed))}, but not with what was given"
    return f"{again.test} passes {how}: {again.message[:300].rstrip('.')}."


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
