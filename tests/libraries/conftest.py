from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import pytest

from grader.marking.pipeline.marking import RetryingJudge
from tests.support.grading import Grader

COURSE = Path(__file__).with_name("course")


@pytest.fixture(scope="module")
def grader(request):
    """For the assignment that the test's module names."""
    with Grader(request.module.ASSIGNMENT, COURSE) as opened:
        opened._judge = RetryingJudge(replace(opened.job, lines=False))  # slow on tensors
        yield opened


@pytest.fixture
def mark(grader):
    """One exercise's result, with this code after the reference."""

    def mark(name, code):
        return grader.mark(f"{grader.reference}\n{dedent(code)}", (name,)).exercises[0]

    return mark
