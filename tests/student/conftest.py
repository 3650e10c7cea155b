from contextlib import closing

import pytest

from grader.kits.student.checker import Checker, find_kit
from grader.worker.isolation.launcher import start_launcher


@pytest.fixture(scope="session")
def kit(own_environment):
    return find_kit(None, "softmax")


@pytest.fixture(scope="session")
def checker(kit):
    with closing(start_launcher()) as launcher:
        yield Checker(kit, launcher, shrink="none")


@pytest.fixture(scope="session")
def check(checker):
    from grader.data.source.code import Code
    from grader.submissions.submission import Submission

    return lambda text, *only: checker.check(Submission(Code.of_script("softmax.py", text)), only)
