"""The public checks as pytest tests, one each."""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from grader.reports.plain import explain, headline
from grader.results.model import Status, SubmissionResult
from grader.sandbox.launcher import start_launcher
from grader.student.checker import Checker
from grader.student.kit import Kit
from grader.text import one_line


def public_tests(test_file: str) -> Callable[[str, str], None]:
    folder = Path(test_file).parent
    kit = Kit.open(folder)
    pairs = [(name, c.name) for name, plan in kit.plan.exercises.items() for c in plan.checks]

    @cache
    def result() -> SubmissionResult:
        with closing(start_launcher()) as launcher:
            checker = Checker(kit, launcher, shrink="all")
            return checker.check(checker.read(folder))

    @pytest.mark.parametrize(("exercise", "check"), pairs)
    def test(exercise: str, check: str) -> None:
        whole = next(each for each in result().exercises if each.name == exercise)
        own = next(each for each in whole.checks if each.name == check)
        if own.status is not Status.PASSED:
            shown = replace(whole, checks=[own])
            account = result().problem or explain(shown)
            pytest.fail(f"{one_line(headline(shown))}\n{account}", pytrace=False)

    return test
