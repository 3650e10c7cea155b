"""Sets up a term or next year's copy of one, and releases its solutions."""

import os
import secrets
import shutil
from datetime import date, datetime, timedelta, timezone
from pathlib import Path

import tomlkit

from grader.authoring.release.packing import require_empty, templates, write_files, write_release
from grader.data.results.database import NAME
from grader.data.tables.table import read_text
from grader.errors import UsageError
from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.layout import Course
from grader.files import write_atomically
from grader.gradebook.book import marked_assignments, some_of
from grader.gradebook.deadline import read_settings
from grader.gradebook.folder import DEADLINE, ROSTER
from grader.gradebook.roster import read_roster, roster_as_csv
from grader.gradebook.term.settings import TERM, Term

_ASSIGNMENT = '[assignments.{key}]\n# due = "2027-03-02 23:59"\ncategory = "assignments"\n'


def make_term(root: Path, course: Course | None, roster: Path | None) -> list[str]:
    """Results folders that are in `root` already join the term. Returns the assignments."""
    names = [path.parent.name for path in sorted(root.glob(f"*/{NAME}"))]
    names = list(dict.fromkeys(names + (course.names if course else [])))
    files = templates(
        "term",
        title=tomlkit.string(root.resolve().name).as_string(),
        course=tomlkit.string(_relative(course.root, root) if course else "").as_string(),
        assignments="\n".join(_ASSIGNMENT.format(key=tomlkit.key(n).as_string()) for n in names),
    )
    if roster and read_roster(roster).people:
        files[ROSTER] = roster_as_csv(roster)
    if (root / NAME).exists():
        raise UsageError(f"{root} holds one assignment's results. Name the folder above it.")
    if taken := [name for name in (TERM, *[ROSTER] * bool(roster)) if (root / name).exists()]:
        raise UsageError(f"{root / taken[0]} exists already, and is never overwritten.")
    write_files({name: data for name, data in files.items() if not (root / name).exists()}, root)
    return names


def copy_for_next_year(term: Term, root: Path, first_due: date | None) -> timedelta:
    """No student, result or address on a course site is copied. Returns how far dates moved."""
    require_empty(root)
    course = Course.find(term.course) if term.course else None
    if course and root.resolve().is_relative_to(course.root):
        raise UsageError(f"{root} is inside the course that is copied. Choose another place.")
    dues = {name: rule.due for name, rule in term.deadlines.items() if rule.due}
    shift = first_due - min(dues.values()).date() if first_due and dues else timedelta(weeks=52)
    document = tomlkit.parse(read_text(term.root / TERM))
    document.pop("site", None)
    document["title"] = root.resolve().name
    earlier = (term.root, *(term.root / each for each in term.settings.earlier))
    document["earlier"] = [_relative(each, root) for each in earlier]
    for name, table in document.get("assignments", {}).items():
        table.pop("site_id", None)
        table.update({k: v for k, (v, _) in read_settings(term.root / name / DEADLINE).items()})
        if due := dues.get(name):
            offset = "" if "time_zone" in document or "time_zone" in table else " %z"
            moved = due.astimezone(term.deadlines[name].time_zone) + shift
            table["due"] = f"{moved:%Y-%m-%d %H:%M{offset}}"
    if course:
        document["course"] = "course"
        _copy_course(course, root / "course")
    blank = templates("term")
    write_files(blank | {TERM: tomlkit.dumps(document).encode()}, root)
    return shift


def release_solutions(term: Term, name: str, course: Course, out: Path, anyway: bool) -> list[str]:
    """Only the reference goes out. The hidden checks and known mistakes stay private."""
    if name not in term.deadlines:
        raise UsageError(f"{name!r} is none of the assignments: {', '.join(term.deadlines)}.")
    if not anyway and (cause := _why_too_early(term, name)):
        raise UsageError(f"{cause} To release the solutions all the same, add --anyway.")
    private = course.folders(name).private
    if not (path := private and AnswerFiles.locate(private, "reference")):
        raise UsageError(f"{name} has no solution in {private}.")
    files = {key: file.read_bytes() for key, file in AnswerFiles(path, ()).files.items()}
    write_release(files, out)
    return list(files)


def _why_too_early(term: Term, name: str) -> str:
    now, due = datetime.now(timezone.utc), term.deadlines[name].due
    if not due or now < due:
        return f"{name} is due on {due:%Y-%m-%d %H:%M}." if due else f"{name} has no due date."
    still = [
        mark.identity.student
        for mark in marked_assignments(term)[name].marks
        if mark.in_term and not mark.excused
        if (now < until if (until := mark.in_term.free_until) else mark.missing)
    ]
    return f"These may still hand in {name} with no penalty: {some_of(still)}." if still else ""


def _copy_course(course: Course, root: Path) -> None:
    root.mkdir(mode=0o700, parents=True)
    for part in ("assignments", "solutions", "ci", ".github", ".gitlab-ci.yml", ".gitignore"):
        if (course.root / part).is_dir():
            litter = shutil.ignore_patterns("__pycache__", "students.txt")
            shutil.copytree(course.root / part, root / part, ignore=litter)
        elif (course.root / part).exists():
            shutil.copy(course.root / part, root)
    path = course.root / "course.toml"
    settings = tomlkit.parse(read_text(path) if path.exists() else "")
    settings["seed"] = secrets.randbits(52)
    write_atomically(root / path.name, tomlkit.dumps(settings).encode(), mode=0o600)


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path.resolve(), start.resolve())).as_posix()
