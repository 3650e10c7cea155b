"""Which of an assignment's public files are handed out."""

import re

from grader.exercises.course.answer_files import AnswerFiles
from grader.exercises.course.layout import Folders
from grader.exercises.course.loaded_assignment import LoadedAssignment

_TEXTS = ("checks.py", "handout.md", "experiment.py")


def built(folders: Folders) -> set[str]:
    """The files that `grade build` may write. A release makes them anew."""
    path = AnswerFiles.locate(folders.private, "reference") if folders.private else None
    package = AnswerFiles(path, ()).files if path and path.is_dir() else {}
    own = (name for name in package if not name.startswith("data/"))
    return {f"{folders.name}.py", f"{folders.name}.ipynb", *own}


def strays(loaded: LoadedAssignment) -> list[str]:
    """Files that nothing names. They stay behind, since a solved copy or a backup may be one."""
    if loaded.is_whole:
        return []
    folders = loaded.folders
    paths = {
        path.relative_to(folders.public).as_posix(): path
        for name, path in folders.files().items()
        if name.startswith("assignments/")
    }
    stubs = built(folders)
    rest = {name for name in paths if name not in stubs and not name.startswith("data/")}
    named = rest.intersection([*_TEXTS, *["conftest.py"] * bool(loaded.assignment.suite)])
    while named:
        rest -= named
        texts = (paths[name].read_bytes() for name in named if name.endswith((".py", ".md")))
        text = b"\n".join(texts).decode(errors="replace")
        named = {name for name in rest if _is_named(name, text)}
    return sorted(rest)


def _is_named(name: str, text: str) -> bool:
    imported = rf"^\s*(?:from|import)\b.*\b{re.escape(name.removesuffix('.py'))}\b"
    linked = name in text or name.replace(" ", "%20") in text
    return linked or (name.endswith(".py") and bool(re.search(imported, text, re.MULTILINE)))
