"""Makes courses and assignments, and rebuilds their generated files."""

import keyword
import secrets
import sys
from pathlib import Path

from grader.authoring.release.full_marks import require_full_marks
from grader.authoring.release.handout import generated_files
from grader.authoring.release.packing import require_empty, templates, write_files
from grader.authoring.release.starter_files import given_files
from grader.authoring.release.wheel import engine_wheel
from grader.errors import AuthorError, UsageError
from grader.exercises.cases.cache import plan_for
from grader.exercises.course.layout import INSTALLED_COURSE, Course
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.files import write_atomically

_SETTINGS = """\
format = 1

# Decides the hidden cases. Keep it secret; changing it draws other cases.
seed = {seed}

# What students are told about the hidden checks: "all", "diagnosis" or "score".
feedback = "all"
"""


def make_course(root: Path, empty: bool) -> None:
    require_empty(root)
    files = templates("course") | {f"ci/{name}": data for name, data in engine_wheel().items()}
    for name in [] if empty else Course.bundled().names:
        bundled = Course.bundled().folders(name).files()
        files |= {key: path.read_bytes() for key, path in bundled.items()}
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for side in ("assignments", "solutions"):
        (root / side).mkdir()
    write_files(files, root)
    settings = _SETTINGS.format(seed=secrets.randbits(52))
    write_atomically(root / "course.toml", settings.encode(), mode=0o600)


def require_new_name(course: Course, name: str) -> None:
    if not (course.root / "course.toml").exists():
        raise UsageError("Make a course with `grade init DIR`, then name it with --course DIR.")
    taken = {*sys.stdlib_module_names, "numpy", "grader", "checks", "experiment", "reference"}
    if not name.isidentifier() or keyword.iskeyword(name) or name in {*taken, "hidden", "mistakes"}:
        raise UsageError(f"{name!r} cannot be a module's name. Choose one such as robust_losses.")
    if any((course.root / side / name).exists() for side in ("assignments", "solutions")):
        raise UsageError(f"The course already has an assignment named {name}.")


def add_assignment(course: Course, name: str, form: str = "function") -> list[Path]:
    require_new_name(course, name)
    files = _template(name, form)
    write_files(files, course.root)
    rebuild(course, name)
    return [course.root / key for key in files]


def _template(name: str, form: str) -> dict[str, bytes]:
    files = templates(f"new/{form}", name=name)
    return {key.replace("/", f"/{name}/", 1): text for key, text in files.items()}


def rebuild(course: Course, name: str) -> list[Path]:
    """Draws the cases and grades the reference too, so that an author's error shows now."""
    if course.root == INSTALLED_COURSE.resolve():
        raise UsageError("Name your own course with --course DIR. `grade init DIR` makes one.")
    try:
        return _rebuild(course, name)
    except AuthorError as error:
        kept = [
            key.rpartition("/")[2]
            for key, text in _template(name, "function").items()
            if (course.root / key).is_file() and (course.root / key).read_bytes() == text
        ]
        if not kept or {"checks.py", "reference.py"} & {*kept}:
            raise
        advice = f"These files are still the template's, so edit or delete them: {', '.join(kept)}."
        raise AuthorError(f"{str(error).rstrip('.')}. {advice}") from error


def _rebuild(course: Course, name: str) -> list[Path]:
    loaded = LoadedAssignment(course.folders(name))
    plan_for(loaded, course.settings.seed)
    files = {name: text.encode() for name, text in generated_files(loaded).items()}
    files |= given_files(loaded)
    require_full_marks(loaded, course.settings.seed)
    write_files(files, loaded.folders.public)
    return [loaded.folders.public / name for name in files]
