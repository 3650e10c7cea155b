import os
import signal
from contextlib import ExitStack
from functools import cache

import pytest

from grader.data.libraries.preload import SETTINGS
from tests.support.grading import Grader, copy_of_softmax

os.environ.update(SETTINGS | dict(os.environ))
# A run in the background ignores Ctrl-C, and so would the commands that its tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def own_environment(tmp_path_factory):
    """No test sees the user's cache or course, or writes to a real CI summary."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent  # so that cases are drawn once for all processes
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
        for name in ("LOSSGRADE_COURSE", "GITHUB_ACTIONS", "GITHUB_STEP_SUMMARY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session")
def grader_for(own_environment):
    with ExitStack() as stack:
        opened = cache(lambda *key: stack.enter_context(Grader(*key)))
        yield lambda name, root=None, lines=False: opened(name, root, 0, lines)


@pytest.fixture(scope="session")
def softmax(grader_for):
    return grader_for("softmax")


@pytest.fixture(scope="session")
def hasty_course(tmp_path_factory):
    """`softmax` with short limits, for tests that must wait for one."""
    return copy_of_softmax(tmp_path_factory.mktemp("hasty"), "cpu=0.4, wall=0.6")
