"""Marks a student's notebook by the assignment's own tests.

Hidden tests have fixed inputs, which student code could copy into anything that it controls. So
the run that is scored tells only pass or fail, and all words come from a run of the public tests.
"""

import math
import re
import time
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from grader.data.results.model import CheckResult, ExerciseResult, Status
from grader.data.source.cell_tests import Landmarks
from grader.data.source.code import Cell, Code, Source
from grader.errors import GraderFault
from grader.exercises.course.notebook_tests import CellTest, NotebookAssignment, TestedExercise
from grader.exercises.runs.answer_key import AnswerKey
from grader.feedback.outcome import unmarked
from grader.limits import Limits
from grader.text import one_line, printable
from grader.worker.isolation.launcher import Launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.session import Outcome, Session, Stage
from grader.worker.protocol.session import Begin

_HIDDEN = "This hidden test fails. What it does cannot be shown."
_ALL_HIDDEN = "All its tests are hidden, so nothing was checked."
_ONLY_WHEN_SCORED = "This test failed for the mark, but passed when run again to show why."


class NotebookRun:
    """`patience` caps the real seconds for one exercise."""

    def __init__(
        self,
        assignment: NotebookAssignment,
        launcher: Launcher,
        setup: Setup,
        limits: Limits,
        patience: float = math.inf,
    ) -> None:
        self._assignment, self._launcher, self._limits = assignment, launcher, limits
        self._patience, self._tested = patience, list(assignment.tested.values())
        tests = [test for each in self._tested for test in each.tests]
        self._has_secrets = any(test.is_hidden or "rand" in test.run.code for test in tests)
        self._setup, data = setup, Path(setup.data or "")
        scripts = sorted(data.rglob("*.py")) if setup.data else []
        self._modules = {
            path.relative_to(data).as_posix(): path.read_text("utf-8-sig", "replace")
            for path in scripts
        }

    @cached_property
    def _for_tests(self) -> Launcher:
        launcher = self._launcher.sibling()
        launcher.set_up(self._setup)
        return launcher

    def session(
        self, code: Code, seed: int, landmarks: list[Landmarks], deadline: float = math.inf
    ) -> Session:
        """The assignment's own modules stand beside the notebook, in place of a student's copy."""
        assignment, folder = self._assignment, code.main.path[: code.main.path.rfind("/") + 1]
        own = [Source(folder + path, (Cell(text),)) for path, text in self._modules.items()]
        paths = {each.path for each in own}
        helpers = (*(each for each in code.helpers if each.path not in paths), *own)
        begin = Begin(
            replace(code, helpers=helpers),
            assignment.allowed,
            self._limits.output,
            seed,
            landmarks,
            assignment.each_cell,
        )
        return Session((self._launcher, self._for_tests), begin, self._limits, deadline)

    def mark(self, code: Code, keys: Sequence[AnswerKey]) -> list[ExerciseResult]:
        deadline = time.monotonic() + self._patience * len(keys)
        seed, names = keys[0].plan.seed, {key.name for key in keys}
        marks = [each.landmarks for each in self._tested]
        try:
            scored = shown = self._outcomes(
                self.session(code, seed, marks, deadline), names, hidden=True
            )
            if self._has_secrets:
                to_explain = {
                    each.name
                    for each in self._tested
                    if each.name in names
                    and any(
                        scored[each.name, test.name].status is not Status.PASSED
                        for test in _public(each)
                    )
                }
                session = self.session(code, 0, marks, deadline)
                shown = self._outcomes(session, to_explain, hidden=False) if to_explain else {}
        except (GraderFault, OSError) as error:
            message = f"The grader failed here ({error}). This is not your mark."
            return [unmarked(key, Status.GRADER_FAULT, message) for key in keys]
        return [_result(key, scored, shown) for key in keys]

    def _outcomes(
        self, session: Session, names: set[str], hidden: bool
    ) -> dict[tuple[str, str], Outcome]:
        """Earlier exercises' tests run too, since later ones may use what they define."""
        tested = self._tested
        tested = tested[: 1 + max(n for n, each in enumerate(tested) if each.name in names)]
        chosen = [each.tests if hidden else _public(each) for each in tested]
        stages = [Stage(e.set_up, [t.run for t in tests]) for e, tests in zip(tested, chosen)]
        return {
            (exercise.name, test.name): outcome
            for exercise, tests, outcomes in zip(tested, chosen, session.run(stages))
            for test, outcome in zip(tests, outcomes)
        }


def _public(exercise: TestedExercise) -> list[CellTest]:
    return [test for test in exercise.tests if not test.is_hidden]


def _result(
    key: AnswerKey, scored: dict[tuple[str, str], Outcome], shown: dict[tuple[str, str], Outcome]
) -> ExerciseResult:
    exercise = key.exercise
    assert isinstance(exercise, TestedExercise)
    passed = [scored[key.name, test.name].status is Status.PASSED for test in exercise.tests]
    score = round(key.points * exercise.share(passed), 2)
    result = ExerciseResult(key.name, score, key.points, Status.PASSED, None, [])
    result.message = "" if exercise.tests else _ALL_HIDDEN
    for test, ok in zip(exercise.tests, passed):
        check = CheckResult(test.name, "sanity", Status.PASSED, "", test.title)
        result.checks.append(check)
        if ok:
            continue
        outcome = None if test.is_hidden else shown[key.name, test.name]
        if outcome is None or outcome.status is Status.PASSED:
            check.status, check.message = Status.FAILED, _ONLY_WHEN_SCORED if outcome else _HIDDEN
        else:
            verdict = outcome.verdict
            check.status, check.location = outcome.status, verdict.location
            check.message = one_line(f"{verdict.failure[:1000]} {test.advice}".strip())
            result.output = result.output or printable(verdict.printed)
            if verdict.raised == "NotImplementedError" and not score:
                result.status, result.location = Status.NOT_STARTED, verdict.location
                blank = re.search(r"\w{1,80} is still `\.\.\.`\.", verdict.failure[:1000])
                result.message = blank[0] if blank else "It still raises NotImplementedError."
        if result.status is Status.PASSED:
            result.status, result.hint = check.status, exercise.first_hint
    if result.status is Status.NOT_STARTED and not all(passed):
        return unmarked(key, result.status, result.message, result.location)
    return result
