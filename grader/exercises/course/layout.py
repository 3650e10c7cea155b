"""Where a course keeps its files. Nothing here runs them."""

import ast
import difflib
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec

from grader.data.libraries.installed import import_name
from grader.data.results.model import Feedback
from grader.errors import AuthorError, UsageError

ENGINE = Path(__file__).parents[2]
INSTALLED_COURSE = ENGINE / "bundled"
PUBLIC_CASES = (
    "The cases of seed 0 are public. For marks that count, make a course with `grade init` and "
    "pass --course."
)


class Settings(msgspec.Struct, forbid_unknown_fields=True):
    """`course.toml`."""

    seed: int
    format: int = 1
    feedback: Feedback = "all"


@dataclass(frozen=True)
class Folders:
    """One assignment's files. A student's kit has no private folder."""

    name: str
    public: Path
    private: Path | None

    @property
    def data(self) -> Path | None:
        return self.public / "data" if (self.public / "data").is_dir() else None

    def files(self) -> dict[str, Path]:
        """Every file, by its path within a course."""
        roots = {"assignments": self.public, "solutions": self.private}
        return {
            f"{side}/{self.name}/{path.relative_to(root).as_posix()}": path
            for side, root in roots.items()
            if root
            for path in sorted(root.rglob("*"))
            if path.is_file() and not is_litter(path.relative_to(root))
        }


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def bundled(cls) -> "Course":
        root = INSTALLED_COURSE if INSTALLED_COURSE.is_dir() else ENGINE.parent
        if not (root / "solutions").is_dir():
            raise UsageError("This install has no bundled course. Name one with --course DIR.")
        return cls(root.resolve())

    @classmethod
    def find(cls, root: Path | None = None) -> "Course":
        """The course in `root`, or the bundled one."""
        if root is None:
            # Not taken unasked: a course's files run unconfined, and this may be a student's.
            here = (Path.cwd(), *Path.cwd().parents)
            if near := next((f for f in here if os.access(f / "course.toml", os.F_OK)), None):
                raise UsageError(f"You are inside a course. To use it, pass --course {near}.")
            return cls.bundled()
        if not root.is_dir():
            raise UsageError(
                f"There is no course at {root.resolve()}. Check --course or LOSSGRADE_COURSE."
            )
        if not (root / "assignments").is_dir():
            raise UsageError(f"{root} has no assignments folder. Make a course with `grade init`.")
        return cls(root.resolve())

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob("assignments/*/checks.py"))

    @property
    def settings(self) -> Settings:
        path = self.root / "course.toml"
        if not path.exists():
            return Settings(seed=0)
        try:
            settings = msgspec.toml.decode(path.read_text("utf-8-sig"), type=Settings)
        except (msgspec.DecodeError, UnicodeError) as error:
            advice = 'It holds `seed = NUMBER` and `feedback = "all"`, `"diagnosis"` or `"score"`.'
            raise AuthorError(f"{path}: {error}. {advice}") from error
        if settings.format > 1:
            raise UsageError(f"{path} is from a later lossgrade. Upgrade lossgrade to use it.")
        return settings

    def folders(self, name: str) -> Folders:
        if name not in self.names:
            near = difflib.get_close_matches(name, self.names, 1)
            advice = f"Did you mean {near[0]}?" if near else "`grade list` shows the assignments."
            raise UsageError(f"There is no assignment named {name!r}. {advice}")
        return Folders(name, self.root / "assignments" / name, self.root / "solutions" / name)


def is_litter(path: Path) -> bool:
    """Hidden files, caches and editors' backups, but not `__init__.py`."""
    if path.name.endswith(("~", "#", ".bak", ".orig", ".rej", ".swp", ".pyc")):
        return True
    parts = path.parts
    return any(p.startswith(".") or (p.startswith("__") and not p.endswith(".py")) for p in parts)


def digest(parts: Iterable[bytes]) -> str:
    hasher = hashlib.sha256()
    for part in parts:
        hasher.update(len(part).to_bytes(8, "little") + part)
    return hasher.hexdigest()[:32]


def declared_packages(folders: Folders) -> tuple[str, ...]:
    """Reads a plain `allow=[...]` from the text of checks.py, whose imports may take seconds."""
    with suppress(Exception):  # loading the file will report its faults
        if b"allow" in (text := (folders.public / "checks.py").read_bytes()):
            keywords = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.keyword))
            (given,) = (keyword.value for keyword in keywords if keyword.arg == "allow")
            return "numpy", *map(import_name, ast.literal_eval(given))
    return ()
