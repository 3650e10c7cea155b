from contextlib import closing

import pytest

from grader.isolation.launcher import start_launcher
from grader.student.checker import Checker, find_kit


@pytest.fixture(scope="session")
def kit(own_environment):
    return find_kit(None, "softmax")


@pytest.fixture(scope="session")
def checker(kit):
    with closing(start_launcher()) as launcher:
        yield Checker(kit, launcher, shrink="none")


@pytest.fixture(scope="session")
def check(checker):
    from grader.intake.submission import Submission
    from grader.source.code import Code

    return lambda text, *only: checker.check(Submission(Code.of_script("softmax.py", text)), only)
