"""The public checks as pytest tests, one each. Also a plugin that keeps their output short.

PYTEST_DONT_REWRITE: it holds no assert, and is imported before pytest could rewrite it.
"""

from collections.abc import Callable
from contextlib import closing
from functools import cache
from pathlib import Path

import pytest
from _pytest.terminal import TerminalReporter
from msgspec.structs import replace

from grader.data.results.model import Status, SubmissionResult
from grader.kits.student.checker import Checker
from grader.kits.student.kit import Kit
from grader.reports.plain import counted, explain, headline
from grader.text import one_line
from grader.worker.isolation.launcher import start_launcher

_SHORT = pytest.StashKey[bool]()
_FAILURE = "lossgrade failure"  # the exercise, its status and the explanation


def public_tests(test_file: str) -> Callable[..., None]:
    folder = Path(test_file).parent
    kit = Kit.open(folder)
    pairs = [(name, c.name) for name, plan in kit.plan.exercises.items() for c in plan.checks]

    @cache
    def result() -> SubmissionResult:
        with closing(start_launcher()) as launcher:
            checker = Checker(kit, launcher, shrink="all")
            return checker.check(checker.read(folder))

    @pytest.mark.parametrize(("exercise", "check"), pairs)
    def test(exercise: str, check: str, request: pytest.FixtureRequest) -> None:
        whole = next(each for each in result().exercises if each.name == exercise)
        own = next(each for each in whole.checks if each.name == check)
        if own.status is not Status.PASSED:
            shown = replace(whole, checks=[own])
            account = result().problem or explain(shown)
            request.node.user_properties.append((_FAILURE, (exercise, whole.status.label, account)))
            pytest.fail(f"{one_line(headline(shown))}\n{account}", pytrace=False)

    return test


def pytest_collection_finish(session: pytest.Session) -> None:
    """A student's own tests, `-v` or `--tb` bring pytest's usual output back."""
    option = session.config.option
    ours = all(
        getattr(getattr(item, "obj", None), "__module__", "") == __name__ for item in session.items
    )
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if reporter and session.items and ours and option.tbstyle == "auto" and option.verbose <= 0:
        session.config.stash[_SHORT] = True
        option.tbstyle, reporter.reportchars = "no", ""


def pytest_terminal_summary(terminalreporter: TerminalReporter, config: pytest.Config) -> None:
    """A line for each failing exercise, and the first failure in full."""
    failed: dict[str, list[tuple[str, str]]] = {}
    for report in terminalreporter.stats.get("failed", []):
        if found := dict(report.user_properties).get(_FAILURE):
            failed.setdefault(found[0], []).append(found[1:])
    if not failed or _SHORT not in config.stash:
        return
    width = max(map(len, failed))
    lines = [
        f"{name:{width}}  {each[0][0]:11}  {counted(len(each), 'check')}"
        for name, each in failed.items()
    ]
    first = min(failed, key=lambda name: failed[name][0][0] == Status.NOT_STARTED.label)
    for line in ["", *lines, "", f"Start with {first}:", failed[first][0][1], ""]:
        terminalreporter.write_line(line)
    terminalreporter.write_line("`pytest -v` explains every failure.")
