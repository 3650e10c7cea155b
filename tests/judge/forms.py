"""Grades a small assignment as grading does, and as its kit does."""

from contextlib import closing, contextmanager

import msgspec
import pytest

from grader.errors import AuthorError
from grader.exercises.cases.cache import plan_for
from grader.exercises.cases.draw_plan import draw_exercises
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import GradingJob, RetryingJudge
from tests.support.grading import Grader, write

HEAD = """\
import numpy as np
from grader.author import Assignment, close, mistake, raises, step
"""


class Both(Grader):
    def one(self, name, code="", kit=False):
        """The result of one exercise, with `code` added to the reference."""
        judge = self._judge
        self._judge = self.kit_judge if kit else judge
        try:
            (result,) = self.mark(f"{self.reference}\n{code}", (name,)).exercises
        finally:
            self._judge = judge
        return result


def course(folder, reference, checks, **private):
    from textwrap import dedent

    files = {
        "solutions/hw/reference.py": "import numpy as np\n" + dedent(reference),
        "assignments/hw/checks.py": HEAD + 'assignment = Assignment("Forms")\n' + dedent(checks),
    }
    for name, text in private.items():
        files[f"solutions/hw/{name}.py"] = HEAD + "from . import checks\n" + dedent(text)
    return write(folder, files)


@contextmanager
def opened(folder, reference, checks, **private):
    with Both("hw", course(folder, reference, checks, **private)) as grader:
        public = LoadedAssignment(grader.loaded.folders, public=True)
        grader.kit = plan_for(public, 0)
        with closing(RetryingJudge(GradingJob(public, grader.kit))) as grader.kit_judge:
            yield grader


def refusal(folder, reference, checks, **private):
    with pytest.raises(AuthorError) as caught:
        folders = Course.find(course(folder, reference, checks, **private)).folders("hw")
        draw_exercises(LoadedAssignment(folders), 1, feedback=False)
    return str(caught.value)


def share(result):
    return round(result.score / result.max_score, 2)


def failing(result):
    return [check.name for check in result.checks if check.message]


def text_of(result):
    return msgspec.json.encode(result).decode()
