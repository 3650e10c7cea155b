"""A student's own checks, with the loader, judge and messages of real grading."""

import difflib
import math
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from grader.data.results.feedback import for_student
from grader.data.results.model import ExerciseResult, Identity, Status, SubmissionResult
from grader.data.source.code import Code
from grader.data.uploads.tree import Disk, Node
from grader.errors import UsageError
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.feedback.examine import Shrink
from grader.kits.student.helpers_first import helpers_first
from grader.kits.student.kit import Kit, Manifest
from grader.kits.student.syntax import Definitions
from grader.kits.student.versions import as_on_the_grader, find_gaps
from grader.marking.judge import Judge
from grader.submissions.answer import read_submission
from grader.submissions.files import read_file
from grader.submissions.submission import Submission
from grader.worker.isolation.launcher import Launcher

_YOU = Identity("you")
_EXPERIMENT = (
    "Now see your code at work: run `python experiment.py`, or the experiment's cell in the "
    "notebook. The end of the handout says what to look for."
)


def find_kit(
    file: Path | None,
    assignment: str | None = None,
    course_dir: Path | None = None,
    hidden: bool = False,
) -> Kit:
    """The kit around `file`, or else an assignment of the course. `hidden` needs the course."""
    folder = file.parent if file else Path()
    kit = None if assignment or course_dir else Kit.near(folder) or Kit.near(Path())
    if kit and not hidden:
        return kit
    try:
        course = Course.find(course_dir) if course_dir else Course.bundled()
    except UsageError:
        if course_dir:
            raise
        course = None
    if kit and not (course and _is_from(course, kit)):
        raise UsageError("A kit holds no hidden checks or solutions. Your instructor has them.")
    if not course:
        raise UsageError("No kit is here. Run this in the kit's folder.")
    if not assignment:
        stems = [file.stem] if file else [path.stem for path in sorted(folder.glob("*.*py*"))]
        stems = [kit.loaded.name] if kit else [*stems, folder.resolve().name]
        assignment = next((stem for stem in stems if stem in course.names), None)
    if not assignment:
        raise UsageError(
            "No assignment is here. Go to its folder, pass --assignment NAME, or begin one "
            "with `grade start`."
        )
    loaded = LoadedAssignment(course.folders(assignment), public=not hidden)
    seed = course.settings.seed if hidden else 0
    return Kit(loaded, plan_for(loaded, seed), Manifest(assignment))


def _is_from(course: Course, kit: Kit) -> bool:
    if kit.loaded.name not in course.names:
        return False
    own, theirs = kit.loaded.folders, course.folders(kit.loaded.name)
    return (own.public / "checks.py").read_bytes() == (theirs.public / "checks.py").read_bytes()


def hand_in_name(assignment: str) -> str:
    return f"{assignment}-hand-in.zip"


class Checker:
    """One's own code needs no confinement, but still runs apart and under the limits."""

    def __init__(
        self, kit: Kit, launcher: Launcher, shrink: Shrink = "first", first_only: bool = False
    ) -> None:
        self.loaded = kit.loaded
        self.plan = kit.plan
        self.versions = kit.versions
        self._judge = Judge(
            kit.loaded, kit.plan, launcher, sandbox=False, shrink=shrink, first_only=first_only
        )

    def read(self, path: Path) -> Submission:
        """A file, or in a folder or a zip the file that grading would pick."""
        if not (path.is_dir() or path.suffix == ".zip"):
            return read_file(path, self.loaded.spec)
        if not path.exists():
            raise UsageError(f"There is no {path}.")
        return read_submission(self.node(path), self.loaded.spec, None)

    def node(self, path: Path) -> Node:
        """The file or folder, without the zip from `grade pack`, which holds earlier work."""
        path = path.resolve()
        disk = Disk(exclude=str(path / hand_in_name(self.loaded.name)))
        return disk.node(path.name, str(path), path.is_dir())

    def check(self, submission: Submission, only: Sequence[str] = ()) -> SubmissionResult:
        """With `only`, the result also holds any failing exercise that those call."""
        names = list(self.loaded.assignment.exercises)
        for name in only:
            require_exercise(self.loaded, name)
        if submission.code is None:
            return self._judge.mark(_YOU, submission, only)
        definitions = Definitions(submission.code)
        needed = {*only, *(used for name in only for used in definitions.used_by(name))}
        result = self._judge.mark(_YOU, submission, [name for name in names if name in needed])
        exercises = self._with_the_graders_versions(submission.code, result.exercises)
        if self.loaded.public:  # with the reference at hand, the judge follows through
            exercises = helpers_first(exercises, definitions, only or names)
        # Such as that a kit can check only the form of a value.
        limits = dict.fromkeys(e.message for e in exercises if e.status is Status.PASSED)
        notes = [*result.notes, *filter(None, limits)]
        is_done = not only and all(each.status is Status.PASSED for each in exercises)
        if is_done and Path("experiment.py").exists():
            notes.append(_EXPERIMENT)
        return replace(
            for_student(replace(result, exercises=[replace(e, hint="") for e in exercises]), "all"),
            notes=notes,
            score=round(math.fsum(e.score for e in exercises), 2),
            max_score=round(math.fsum(e.max_score for e in exercises), 2),
        )

    def _with_the_graders_versions(
        self, code: Code, results: list[ExerciseResult]
    ) -> list[ExerciseResult]:
        """Fails each exercise that passes only with this machine's Python or numpy."""
        passed = [result.name for result in results if result.status is Status.PASSED]
        gaps = find_gaps(code, self.versions) if self.versions and passed else []
        if not gaps:
            return results
        broken, failed = Submission(as_on_the_grader(code, gaps)), {}
        for there in self._judge.mark(_YOU, broken, passed).exercises:
            if there.status is Status.PASSED:
                continue
            places = (there.location, *(check.location for check in there.checks))
            lines = {(place.file, place.cell, place.line) for place in places if place}
            gap = max(
                gaps, key=lambda g: (g.location.file, g.location.cell, g.location.line) in lines
            )
            checks = [replace(check, message="") for check in there.checks]
            lost = ExerciseResult(there.name, 0.0, there.max_score, Status.FAILED, None, checks)
            failed[there.name] = replace(lost, message=gap.message, location=gap.location)
        return [failed.get(result.name, result) for result in results]


def require_exercise(loaded: LoadedAssignment, name: str) -> None:
    names = list(loaded.assignment.exercises)
    if name not in names:
        near = difflib.get_close_matches(name, names, 1)
        advice = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(names)}."
        raise UsageError(f"{loaded.name} has no exercise named {name!r}. {advice}")
