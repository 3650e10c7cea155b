"""All that a course's files import."""

from grader.data.values.arguments import Formula as formula
from grader.data.values.arguments import Step as step
from grader.data.values.compare import Failure, close
from grader.exercises.checks.exceptions import raises
from grader.exercises.course.assignment import Assignment
from grader.exercises.course.chance import likely
from grader.exercises.course.draw import Draw
from grader.exercises.course.mistakes import mistake
from grader.exercises.course.notebook_assignment import NotebookAssignment
from grader.exercises.course.pytest_suite import Pytest

__all__ = [
    "Assignment",
    "Draw",
    "Failure",
    "NotebookAssignment",
    "Pytest",
    "close",
    "formula",
    "likely",
    "mistake",
    "raises",
    "step",
]
