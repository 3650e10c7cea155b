"""Packs what grading needs of a student's work, and nothing else."""

import io
import re
import zipfile
from pathlib import Path
from urllib.parse import quote

import numpy as np
from msgspec.structs import replace

from grader.data.results.model import Status, SubmissionResult
from grader.data.source.code import Code
from grader.data.uploads.names import KIT_FILES
from grader.errors import UsageError
from grader.files import write_atomically
from grader.kits.student.checker import Checker, hand_in_name
from grader.kits.student.kit import KIT_DATA
from grader.submissions.companions import imported_paths
from grader.submissions.keeping import read_files
from grader.submissions.questions import find_answers
from grader.submissions.submission import Submission

_STRING = re.compile(r"""['"]([^'"\n]+)(?=['"])""")


def with_helpers_noted(
    result: SubmissionResult, submission: Submission, pack: str
) -> SubmissionResult:
    """Says in time that the answer's file alone is not enough. `pack` is the way to pack."""
    code = submission.code
    needed = _needed(code)[1:] if code and not code.package else []
    if not (names := ", ".join(path for path in needed if not path.startswith("data/"))):
        return result
    note = f"Your answer uses {names}, so grading needs that too."
    note += f" Hand in the zip that {pack} makes."
    return replace(result, notes=[*result.notes, note])


def pack(checker: Checker, path: Path) -> tuple[SubmissionResult, list[str]]:
    """Writes the zip beside the work. Returns its own result, and what to tell the student."""
    if path.suffix == ".zip":
        raise UsageError(f"{path} is a zip already. `grade check {path}` checks it.")
    submission, folder = checker.read(path), path if path.is_dir() else path.parent
    if submission.code is None and checker.loaded.assignment.exercises:
        raise UsageError(f"Nothing was packed. {submission.problem}")
    code, out = submission.code, folder / hand_in_name(checker.loaded.name)

    def write(paths: list[str]) -> tuple[SubmissionResult, list[str], list[str]]:
        files = {name: _content(name, code, folder) for name in paths} if code else {}
        unanswered = _add_answers(checker, folder, files)
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        write_atomically(out, content.getvalue())
        return checker.check(checker.read(out)), list(files), unanswered

    result, files, unanswered = write(_needed(code) if code else [])
    # The code may build a file's name, in which case only running it shows what it needs.
    if code and result.score < result.max_score and checker.check(submission).score > result.score:
        result, files, unanswered = write([*_needed(code), *_own_files(code)])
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
    return [name for name, answer in answers.items() if not (answer.passages or answer.attachments)]


def _needed(code: Code) -> list[str]:
    """The answer first, then the files that it imports or names."""
    paths, sources = imported_paths(code), {each.path: each for each in (code.main, *code.helpers)}
    others = _own_files(code)
    for path in paths:
        text = "\n".join(cell.text for cell in sources[path].cells) if path in sources else ""
        strings = {
            word for each in _STRING.findall(text) for word in (each, *re.split(r"[/\\]", each))
        }
        paths += [other for other in others if other not in paths and _spellings(other) & strings]
    return paths


def _spellings(path: str) -> set[str]:
    name = path.rpartition("/")[2]
    return {name, path.removesuffix(".py").replace("/", ".")}


def _own_files(code: Code) -> list[str]:
    """The student's own files: not the kit's, nor the other form of the stub."""
    stem = code.main.path.rpartition(".")[0]
    kits = {*KIT_FILES, *KIT_DATA, "README.md", "handout.md", f"{stem}.py", f"{stem}.ipynb"}
    paths = (*(helper.path for helper in code.helpers), *code.data)
    return [
        path for path in paths if path not in kits and not path.endswith((".whl", "-hand-in.zip"))
    ]


def _content(path: str, code: Code, folder: Path) -> bytes:
    """The file as it was saved. One that was found under another name goes in as it was read."""
    if (folder / path).is_file():
        return (folder / path).read_bytes()
    if path in code.data:
        return code.data[path]
    (source,) = (each for each in (code.main, *code.helpers) if each.path == path)
    return "\n".join(cell.text for cell in source.cells if cell.kind == "code").encode()
