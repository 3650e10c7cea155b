from functools import partial

import pytest


@pytest.fixture(scope="session")
def grader_for(grader_for):
    return partial(grader_for, lines=True)


@pytest.fixture(scope="session")
def softmax(grader_for):
    return grader_for("softmax")
