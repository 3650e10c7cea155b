"""Small programs for the loader's tests, which grade them in real workers."""

import atexit
import tempfile
from functools import cache
from pathlib import Path

from grader.data.results.model import Identity, Status
from grader.data.source.code import Cell, Code, Source
from grader.exercises.cases.draw_plan import draw_exercises
from grader.exercises.cases.plan import Plan
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.marking.pipeline.marking import GradingJob, RetryingJudge, Task
from grader.submissions.submission import Submission
from tests.support.grading import write

FOREVER = "def forever(*args):\n    while True: args = ()\n"
NAMES = ("f", "before", "after", "user", "softmax")
_COURSE = {
    "solutions/hw/reference.py": "".join(f"def {name}():\n    return 7\n" for name in NAMES),
    "assignments/hw/checks.py": f"""
        from grader.author import Assignment
        assignment = Assignment("Sevens", cpu=0.4, wall=0.4)
        for name in {NAMES}:
            assignment.exercise(name, lambda d: ())""",
    "assignments/hw/data/given.txt": "7",
}


@cache
def _judge():
    """Every exercise must return 7. A public plan would check only the form of the answer."""
    folder = tempfile.TemporaryDirectory()
    loaded = LoadedAssignment(Course(write(Path(folder.name), _COURSE)).folders("hw"), public=False)
    judge = RetryingJudge(GradingJob(loaded, Plan("", "", *draw_exercises(loaded, 0))))
    atexit.register(folder.cleanup)
    atexit.register(judge.close)
    return judge


def script(text, helpers=None, data=None, path="hw.py"):
    files = tuple(Source(name, (Cell(body),)) for name, body in (helpers or {}).items())
    return Code(Source(path, (Cell(text),)), files, data or {})


def notebook(*cells):
    numbered = [c if isinstance(c, Cell) else Cell(c, n) for n, c in enumerate(cells, 1)]
    return Code(Source("hw.ipynb", tuple(numbered)))


def whole(code, name="f"):
    return _judge().mark(Task(Identity("s"), Submission(code), (name,)))


def marked(code, name="f"):
    return whole(code, name).exercises[0]


def result(code, name="f"):
    """7 for a right answer, and otherwise the reason."""
    found = marked(code, name)
    return 7 if found.status is Status.PASSED else found.reason or found.status


def failure(code, name="f"):
    """The message and the place, whether loading or calling fails."""
    found = marked(code, name)
    assert found.status is not Status.PASSED
    told = found if found.message else found.first_failure
    return told.message, told.location
