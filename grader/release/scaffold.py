"""Makes courses and assignments, and rebuilds their generated files."""

import keyword
import secrets
import sys
from pathlib import Path

from grader.cases.cache import plan_for
from grader.course.layout import Course
from grader.course.load import Loaded
from grader.errors import UsageError
from grader.files import write_atomically
from grader.release.handout import generated_files

_NEW = Path(__file__).parent / "templates" / "new"
_SETTINGS = """\
format = 1

# Decides the hidden cases. Keep it secret; changing it draws other cases.
seed = {seed}

# What students are told about the hidden checks: "all", "diagnosis" or "score".
feedback = "all"
"""


def make_course(root: Path, empty: bool) -> None:
    if root.exists() and (not root.is_dir() or any(p.name[0] != "." for p in root.iterdir())):
        raise UsageError(f"{root} is not empty. Name a new folder.")
    bundled = [] if empty else list(map(Course.find().folders, Course.find().names))
    root.mkdir(mode=0o700, parents=True, exist_ok=True)
    for side in ("assignments", "solutions"):
        (root / side).mkdir()
    for folders in bundled:
        for relative, path in folders.files().items():
            (root / relative).parent.mkdir(parents=True, exist_ok=True)
            (root / relative).write_bytes(path.read_bytes())
    settings = _SETTINGS.format(seed=secrets.randbits(52))
    write_atomically(root / "course.toml", settings.encode(), mode=0o600)


def add_assignment(course: Course, name: str) -> list[Path]:
    if not (course.root / "course.toml").exists():
        raise UsageError("Make a course with `grade init DIR`, then name it with --course DIR.")
    taken = {*sys.stdlib_module_names, "numpy", "grader", "checks", "experiment", "reference"}
    if not name.isidentifier() or keyword.iskeyword(name) or name in {*taken, "hidden", "mistakes"}:
        raise UsageError(f"{name!r} cannot be a module's name. Choose one such as robust_losses.")
    if any((course.root / side / name).exists() for side in ("assignments", "solutions")):
        raise UsageError(f"The course already has an assignment named {name}.")
    written = []
    for template in sorted(_NEW.glob("*/*.txt")):
        path = course.root / template.parent.name / name / template.stem
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(template.read_text("utf-8").replace("NAME", name), "utf-8")
        written.append(path)
    rebuild(course, name)
    return written


def rebuild(course: Course, name: str) -> list[Path]:
    """Draws the cases too, so that an author's error shows now."""
    loaded = Loaded(course.folders(name))
    plan_for(loaded, course.settings.seed)
    files = {loaded.folders.public / file: text for file, text in generated_files(loaded).items()}
    for path, text in files.items():
        write_atomically(path, text.encode())
    return list(files)
