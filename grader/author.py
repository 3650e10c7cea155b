"""All that a course's files import."""

from grader.checks.exceptions import raises
from grader.course.assignment import Assignment
from grader.course.chance import likely
from grader.course.draw import Draw
from grader.course.mistakes import mistake
from grader.course.notebook_tests import NotebookAssignment
from grader.values.arguments import Formula as formula
from grader.values.arguments import Step as step
from grader.values.compare import Failure, close

__all__ = [
    "Assignment",
    "Draw",
    "Failure",
    "NotebookAssignment",
    "close",
    "formula",
    "likely",
    "mistake",
    "raises",
    "step",
]
