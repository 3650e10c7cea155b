"""Makes an assignment of a source notebook, and reports what it could not carry over."""

import math
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from grader.authoring.importing import writing
from grader.authoring.importing.draft import Draft, SourceCell
from grader.authoring.importing.landmarks import add_landmarks
from grader.authoring.importing.names import statements_of
from grader.authoring.importing.nbgrader import is_nbgrader, read_nbgrader
from grader.authoring.importing.otter import OtterReader, is_otter, is_otter_handout
from grader.authoring.importing.trial import try_out
from grader.authoring.release.packing import write_files
from grader.authoring.release.scaffold import rebuild, require_new_name
from grader.errors import UsageError
from grader.exercises.course.layout import Course, Folders
from grader.exercises.course.notebook_tests import NotebookAssignment
from grader.marking.notebook_run import NotebookRun
from grader.text import decode, one_line
from grader.worker.isolation.launcher import start_launcher
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.verify import set_up_verified

_LEAST_CPU, _TRIAL_CPU = 10, 60  # seconds, for one statement or test
_MARGIN = 10  # times the reference's time
_MEMORY = 2048
_NOT_FOR_ANSWERS = {"numpy", "otter", "nbgrader", "nose", "grader", "IPython", "ipywidgets"}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".svg")
_COPY_DATA = """\
# Puts the assignment's files beside this notebook.
import shutil

shutil.copytree("data", ".", dirs_exist_ok=True);"""


@dataclass
class Report:
    summary: str
    notes: list[str]
    files: list[Path]


def import_notebook(path: Path, name: str, course: Course, sandbox: bool = True) -> Report:
    """Leaves the course as it was if the import fails."""
    require_new_name(course, name)
    draft = _read(path)
    folders = Folders(name, course.root / "assignments" / name, course.root / "solutions" / name)
    try:
        return _import(draft, path, folders, course, sandbox)
    except BaseException:
        for side in ("assignments", "solutions"):
            shutil.rmtree(course.root / side / name, ignore_errors=True)
        raise


def _import(draft: Draft, path: Path, folders: Folders, course: Course, sandbox: bool) -> Report:
    add_landmarks(draft)
    write_files(dict(_companions(draft, path.parent)), folders.public)
    allow = _packages(draft, folders.data)
    blank = NotebookAssignment(
        "", each_cell=draft.each_cell, allow=allow, cpu=_TRIAL_CPU, memory=_MEMORY
    )
    with closing(start_launcher()) as launcher:
        data = str(folders.data) if folders.data else None
        setup = Setup(sandbox, blank.allowed, _MEMORY, data)
        set_up_verified(launcher, setup)
        slowest = try_out(draft, NotebookRun(blank, launcher, setup, blank.limits))
    for exercise in draft.exercises:
        if not exercise.kept_points:
            exercise.place.text = ""
    notes = _notes(draft)
    if not any(part.points for part in draft.questions) and not any(
        exercise.kept_points for exercise in draft.exercises
    ):
        raise UsageError("\n".join([f"Nothing with points in {path} can be carried over.", *notes]))
    options = {"allow": allow, "cpu": max(_LEAST_CPU, math.ceil(_MARGIN * slowest))}
    title = _title(draft) or folders.name
    files = {
        f"assignments/{folders.name}/checks.py": writing.checks_file(
            draft, title, options | {"memory": _MEMORY}
        ),
        f"solutions/{folders.name}/hidden.py": writing.hidden_file(draft, notes),
        f"solutions/{folders.name}/reference.ipynb": writing.reference_file(draft),
    }
    write_files({key: text.encode() for key, text in files.items()}, course.root)
    built = rebuild(course, folders.name)
    return Report(_summary(draft), notes, [*(course.root / key for key in files), *built])


def _read(path: Path) -> Draft:
    nbformat: Any = import_module("nbformat")  # slow to import, and untyped
    text = decode(path.read_bytes())
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)
        cells = notebook.cells
        for cell in cells:
            cell.source = cell.source.replace("\r\n", "\n")
        is_ours = is_otter(cells) or is_nbgrader(cells)
    except Exception as error:
        raise UsageError(f"{path} is not a Jupyter notebook.") from error
    language = notebook.metadata.get("kernelspec", {}).get("language") or "python"
    if not language.lower().startswith("python"):
        raise UsageError(f"{path} is in {one_line(language)}. Only Python can be imported.")
    if not is_ours:
        cause = "has neither nbgrader's cell metadata nor Otter's `BEGIN QUESTION`"
        if is_otter_handout(cells):
            cause = "is a version that `otter assign` made"
        raise UsageError(
            f"{path} {cause}. Name the source notebook, which holds the solutions and the tests."
        )
    draft = OtterReader().read(cells) if is_otter(cells) else read_nbgrader(cells)
    for cell in draft.cells:
        cell.handed_out()  # refuses markers that do not pair up
    return draft


def _companions(draft: Draft, folder: Path) -> Iterator[tuple[str, bytes]]:
    """The files beside the notebook that its public or solution cells name."""

    def names(text: str, entry: Path) -> bool:
        is_module = entry.suffix == ".py" or entry.is_dir()
        if is_module and re.search(rf"(from|import) {re.escape(entry.stem)}\b", text):
            return True
        start, end = ("['\"(/]", "['\"/]") if entry.is_dir() else (r"(?<![\w-])", r"(?!\w)")
        return bool(re.search(start + re.escape(entry.name) + end, unquote(text)))

    tests = [test for exercise in draft.exercises for test in exercise.tests]
    code = [cell.text for cell in draft.cells if cell.kind == "code"]
    code += [test.run.code for test in tests if not test.is_hidden]
    prose = "\n".join(c.handed_out() for c in draft.cells if c.kind != "code")
    listed, is_beside = {Path(name).parts[0] for name in draft.files if Path(name).parts}, False
    for entry in sorted(folder.iterdir()):
        files = sorted(entry.rglob("*")) if entry.is_dir() else [entry]
        inside = {path.relative_to(folder).as_posix(): path for path in files if path.is_file()}
        inside = {
            key: path
            for key, path in inside.items()
            if not re.search(r"(^|/)\.|\.ipynb$|\.pyc$", key)
        }
        for key, path in inside.items():
            if path.suffix.lower() in _PICTURES and key in unquote(prose):
                yield key, path.read_bytes()
        if inside and (entry.name in listed or names("\n".join(code), entry)):
            is_beside |= entry.name != "data"
            for key, path in inside.items():
                yield f"data/{key.removeprefix('data/')}", path.read_bytes()
        elif user := next((test for test in tests if names(test.run.code, entry)), None):
            note = f"{entry.name} is not copied: only a hidden test names it, and data is public."
            draft.notes.append((user.cell, note))
    if is_beside:
        draft.cells.insert(0, SourceCell(0, "code", _COPY_DATA, "test"))


def _packages(draft: Draft, data: Path | None) -> list[str]:
    texts = [(cell.number, cell.text) for cell in draft.cells if cell.kind == "code"]
    texts += [(test.cell, test.run.code) for each in draft.exercises for test in each.tests]
    texts += [(0, decode(path.read_bytes())) for path in (data.rglob("*.py") if data else ())]
    own = {path.stem for path in data.iterdir()} if data else set()
    found: dict[str, int] = {}
    for number, text in texts:
        for parts in (parts for each in statements_of(text) for parts in each.imported):
            if parts[0] and parts[0] not in {*sys.stdlib_module_names, *_NOT_FOR_ANSWERS, *own}:
                found.setdefault(parts[0], number)
    faults = {package: fault for package in found if (fault := _fault_of(package))}
    for package, fault in faults.items():
        note = f"{package} {fault}, so answers and tests cannot use it."
        draft.notes.append((found[package], note))
    return sorted(found.keys() - faults.keys())


def _fault_of(package: str) -> str:
    if not find_spec(package):
        return "is not installed here"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import_module(package)
    except Exception as error:
        return f"fails to import here ({error})"
    return ""


def _title(draft: Draft) -> str:
    first = next(
        (cell for cell in draft.cells if cell.kind == "markdown" and "#" in cell.text), None
    )
    heading = re.search(r"^# +(.+)", first.text, re.MULTILINE) if first else None
    return one_line(re.sub(r"<[^>]*>|[*`]", "", heading[1])) if heading else ""


def _notes(draft: Draft) -> list[str]:
    notes = list(draft.notes)
    for exercise in draft.exercises:
        for test in (each for each in exercise.tests if each.left_out):
            kind = "A hidden test" if test.is_hidden else "A test"
            notes.append((test.cell, f"{kind} of {exercise.name} is left out. {test.left_out}"))
        if exercise.kept != exercise.tests and (lost := exercise.points - exercise.kept_points):
            note = f"{exercise.name} loses {lost:.4g} of its {exercise.points:.4g} points."
            notes.append((exercise.tests[-1].cell, note))
    ordered = sorted(dict.fromkeys(notes), key=lambda note: note[0])
    return [one_line(f"Cell {cell}: {text}" if cell else text) for cell, text in ordered]


def _summary(draft: Draft) -> str:
    tests = [test for exercise in draft.exercises for test in exercise.tests]
    kept = [test for test in tests if not test.left_out]
    by_hand = sum(question.points for question in draft.questions)
    points = sum(exercise.kept_points for exercise in draft.exercises)
    total = sum(exercise.points for exercise in draft.exercises)
    return (
        f"Carried over from {draft.format}: {len(kept)} of {len(tests)} tests "
        f"({sum(test.is_hidden for test in kept)} hidden) with {points:.4g} of {total:.4g} points, "
        f"and {len(draft.questions)} marked by hand with {by_hand:.4g}."
    )
