"""The public checks, with the loader, judge and messages of real grading."""

import difflib
from collections.abc import Sequence
from pathlib import Path

from grader.cases.cache import plan_for
from grader.course.layout import Course
from grader.course.loaded_assignment import LoadedAssignment
from grader.errors import UsageError
from grader.intake.classes import read_class
from grader.intake.files import read_file
from grader.intake.submission import Submission
from grader.judge.examine import Shrink
from grader.judge.judge import Judge
from grader.results.model import Identity, SubmissionResult
from grader.sandbox.launcher import Launcher
from grader.student.kit import Kit, Manifest


def find_kit(
    file: Path | None, assignment: str | None = None, course_dir: Path | None = None
) -> Kit:
    """The kit around `file`, or else the public half of an assignment in the course."""
    folder = file.parent if file else Path()
    if not (assignment or course_dir) and (kit := Kit.near(folder) or Kit.near(Path())):
        return kit
    try:
        course = Course.find(course_dir) if course_dir else Course.bundled()
    except UsageError:
        if course_dir:
            raise
        course = None
    if course and not assignment:
        stems = [file.stem] if file else [path.stem for path in sorted(folder.glob("*.*py*"))]
        assignment = next((stem for stem in stems if stem in course.names), None)
    if not (course and assignment):
        other_way = ", or pass --assignment NAME" if course else ""
        raise UsageError(f"No kit is here. Run this in the kit's folder{other_way}.")
    loaded = LoadedAssignment(course.folders(assignment), public=True)
    return Kit(loaded, plan_for(loaded, 0), Manifest(assignment))


class Checker:
    """One's own code needs no confinement, but still runs apart and under the limits."""

    def __init__(self, kit: Kit, launcher: Launcher, shrink: Shrink = "first") -> None:
        self.loaded = kit.loaded
        self._judge = Judge(kit.loaded, kit.plan, launcher, sandbox=False, shrink=shrink)

    def read(self, path: Path) -> Submission:
        """A file, or in a folder the file that grading would pick."""
        if not path.is_dir():
            return read_file(path, self.loaded.spec)
        return read_class([path], self.loaded.spec, mode="single").entries[0].read()

    def check(self, submission: Submission, only: Sequence[str] = ()) -> SubmissionResult:
        for name in only:
            require_exercise(self.loaded, name)
        return self._judge.mark(Identity("you"), submission, only)


def require_exercise(loaded: LoadedAssignment, name: str) -> None:
    names = list(loaded.assignment.exercises)
    if name not in names:
        near = difflib.get_close_matches(name, names, 1)
        advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(names)}."
        raise UsageError(f"{loaded.name} has no exercise named {name!r}. {advice}")
