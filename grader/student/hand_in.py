"""Packs what grading needs of a student's work, and nothing else."""

import io
import zipfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
from msgspec.structs import replace

from grader.errors import UsageError
from grader.files import write_atomically
from grader.intake.companions import imported_paths
from grader.intake.keeping import read_files
from grader.intake.names import KIT_FILES
from grader.intake.questions import find_answers
from grader.intake.submission import Submission
from grader.results.model import Status, SubmissionResult
from grader.source.code import Source
from grader.student.checker import Checker, hand_in_name


def with_helpers_noted(
    result: SubmissionResult, submission: Submission, pack: str
) -> SubmissionResult:
    """Says in time that the answer's file alone is not enough. `pack` is the way to pack."""
    code = submission.code
    if not (names := ", ".join(imported_paths(code)[1:]) if code and code.helpers else ""):
        return result
    note = f"Your answer imports {names}, so grading needs that too."
    note += f" Hand in the zip that {pack} makes."
    return replace(result, notes=[*result.notes, note])


def pack(checker: Checker, path: Path) -> tuple[SubmissionResult, list[str]]:
    """Writes the zip beside the work. Returns its own result, and what to tell the student."""
    if path.suffix == ".zip":
        raise UsageError(f"{path} is a zip already. `grade check {path}` checks it.")
    submission, folder = checker.read(path), path if path.is_dir() else path.parent
    if submission.code is None and checker.loaded.assignment.exercises:
        raise UsageError(f"Nothing was packed. {submission.problem}")
    sources = (submission.code.main, *submission.code.helpers) if submission.code else ()
    used = imported_paths(submission.code) if submission.code else []
    files = {source.path: _content(source, folder) for source in sources if source.path in used}
    unanswered = _add_answers(checker, folder, files)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    out = folder / hand_in_name(checker.loaded.name)
    write_atomically(out, content.getvalue())
    result = checker.check(checker.read(out))
    result.notes = list(dict.fromkeys([*submission.notes, *result.notes]))
    lines = [f"Hand in {out.resolve()}", f"It holds {', '.join(files)}."]
    lines += [f"It has no answer to the question {name} yet." for name in unanswered]
    if any(each.status is not Status.PASSED for each in result.exercises):
        lines.append("Not all of it passes, so it would lose marks.")
    if checker.versions and checker.versions.numpy.split(".")[0] != np.__version__.split(".")[0]:
        lines.append(
            f"Grading uses numpy {checker.versions.numpy}, and a few functions behave differently "
            f"in your {np.__version__}. To be sure, install that version and pack again."
        )
    return result, [*lines, "Pack again after any change."]


def _add_answers(checker: Checker, folder: Path, files: dict[str, bytes]) -> list[str]:
    """Adds the files that answer the written questions. Returns the questions without an answer."""
    questions = list(checker.loaded.assignment.questions.values())
    if not questions:
        return []
    graded = next(iter(files), "")
    found = read_files(checker.node(folder), graded, None).contents
    handout = found.get("handout.md", b"")
    own = {
        path: data
        for path, data in found.items()
        if path not in KIT_FILES
        and not path.startswith("data/")
        and f"]({quote(path)}".encode() not in handout  # one of its pictures
    }
    answers = find_answers(questions, own, graded)
    for answer in answers.values():
        needed = [*[answer.file] * bool(answer.passages), *answer.attachments]
        files.update({path: own[path] for path in needed})
    return [name for name, answer in answers.items() if not answer.digest]


def _content(source: Source, folder: Path) -> bytes:
    """The file as it was saved. A module found under another name goes in as plain code."""
    if (folder / source.path).is_file():
        return (folder / source.path).read_bytes()
    return "\n".join(cell.text for cell in source.cells if cell.kind == "code").encode()
