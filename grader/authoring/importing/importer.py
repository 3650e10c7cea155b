"""Makes an assignment of a source notebook, and reports what it could not carry over."""

import filecmp
import math
import re
import shutil
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from itertools import count
from pathlib import Path
from typing import Any

from grader.authoring.importing import naming, writing
from grader.authoring.importing.companions import Companions, find_companions
from grader.authoring.importing.draft import ImportDraft, SourceCell
from grader.authoring.importing.landmarks import add_landmarks
from grader.authoring.importing.nbgrader import is_nbgrader, read_nbgrader
from grader.authoring.importing.otter import is_otter, read_otter
from grader.authoring.release.packing import write_files
from grader.authoring.release.scaffold import rebuild, require_new_name
from grader.data.source.notebooks import read_notebook
from grader.errors import UsageError
from grader.exercises.course.answer_files import authors_notebook
from grader.exercises.course.layout import Course, Folders
from grader.exercises.course.loaded_assignment import LoadedAssignment
from grader.exercises.course.notebook_assignment import NotebookAssignment
from grader.exercises.course.notebook_starter import COPY_DATA, MODULES, stub_of
from grader.exercises.course.notebook_suite import HIDDEN
from grader.exercises.suites.trial import SuiteTrial, try_suite
from grader.text import decode_source, one_line
from grader.worker.protocol.notebooks import ONLY_ITS_OUTPUT

_LEAST_CPU, _TRIAL_CPU = 10, 120  # seconds, for one cell or test
_MARGIN = 10  # times the reference's time
_ALWAYS_THERE = {"numpy", "otter", "nose", "grader", "IPython"}
_PACKAGES = {"nbgrader": "nbgrader", "otter": "otter-grader"}
_WRITTEN = ("checks.py", "data"), ("hidden.py", "reference.ipynb", HIDDEN, MODULES)


@dataclass
class Imported:
    summary: str
    notes: list[str]
    files: list[Path]


def import_notebook(path: Path, name: str, course: Course) -> Imported:
    """Updates an assignment that was imported before. If it fails, the course stays as it was."""
    folders = Folders(name, course.root / "assignments" / name, course.root / "solutions" / name)
    earlier = LoadedAssignment(folders).assignment if name in course.names else None
    if not isinstance(earlier, NotebookAssignment):
        require_new_name(course, name)
    draft, private = _read(path.resolve()), course.root / "solutions" / name
    options: dict[str, Any] = {"cpu": _TRIAL_CPU, "memory": 2048}
    if earlier:
        options |= {"total": earlier.total, "number": earlier.number or None}
    _prepare(draft, earlier, private / "reference.ipynb")
    with _replacing(folders.public, private) as kept:
        companions = find_companions(draft, path.resolve().parent)
        options["allow"] = _packages(draft, companions, earlier.allowed if earlier else ())
        _write_companions(draft, companions, folders.public, private)
        _write(draft, folders, options, [])
        trial = try_suite(LoadedAssignment(folders), course.settings.seed)
        _take_verdicts(draft, trial)
        notes = _notes(draft)
        if not any(q.points for q in draft.questions) + sum(e.kept_points for e in draft.exercises):
            raise UsageError("\n".join([f"No test in {path} can be carried over.", *notes]))
        options["cpu"] = max(_LEAST_CPU, math.ceil(_MARGIN * trial.report.longest))
        files = _write(draft, folders, options, notes) + rebuild(course, name)
    notes += _guards(draft, trial) + list(_listing(companions))
    notes += [f"The files that this import replaced are kept in {kept}."] * kept.exists()
    return Imported(_summary(draft), notes, files)


def _read(path: Path) -> ImportDraft:
    try:
        book = import_module("nbformat").from_dict(read_notebook(path.read_bytes()))
        for cell in book.cells:
            cell.metadata = cell.get("metadata") or {}
        tool = "nbgrader" if is_nbgrader(book.cells) else "otter" * is_otter(book.cells)
        language = book.setdefault("metadata", {}).get("kernelspec", {}).get("language") or "python"
    except (ValueError, TypeError, AttributeError) as error:
        raise UsageError(f"{path} is not a Jupyter notebook.") from error
    if not language.lower().startswith("python"):
        raise UsageError(f"{path} is in {one_line(language)}. Only Python can be imported.")
    if not tool:
        raise UsageError(
            f"{path} has neither nbgrader's cell metadata nor Otter's `BEGIN QUESTION`. "
            "Name the source notebook, which holds the solutions and the tests."
        )
    if not find_spec(tool):
        raise UsageError(f"To read {path}, run `pip install {_PACKAGES[tool]}` first.")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return (read_otter if tool == "otter" else read_nbgrader)(book, path)
    except UsageError:
        raise
    except Exception as error:
        cause = one_line(str(error))[:500] or type(error).__name__
        raise UsageError(f"{_PACKAGES[tool]} cannot read {path}: {cause}") from error


def _prepare(draft: ImportDraft, earlier: Any, reference: Path) -> None:
    """Names its parts, and keeps the names, hints and rubrics of an earlier import."""
    if not draft.parts:
        raise UsageError("This notebook has no test, and no question to mark by hand.")
    if not any(part.points for part in draft.parts):
        draft.notes.append((0, "The source gives no points, so each exercise has 1 point here."))
        for part in draft.exercises or draft.questions:
            part.points = 1
    names = {}
    if earlier:
        names = {p.key: n for p in draft.parts if earlier.declares(n := naming.as_word(p.key))}
        names = authors_notebook(reference)["metadata"].get(writing.NAMES, names)
    naming.add_names(draft, dict(names))
    for exercise in draft.exercises:
        exercise.place.text = exercise.place.handed_out = f'check("{exercise.name}")'
        if earlier and exercise.name in earlier.tested:
            exercise.hint = earlier.tested[exercise.name].hint
    for question in draft.questions if earlier else ():
        if old := earlier.questions.get(question.name):
            scale = question.points / old.points
            question.rubric = {text: points * scale for text, points in old.rubric.items()}
    add_landmarks(draft)
    naming.add_given_code(draft)


@contextmanager
def _replacing(*roots: Path) -> Iterator[Path]:
    """Moves aside what an import writes. It comes back on a failure, and is kept if changed."""
    new = [root for root in roots if not root.exists()]
    kept = next(p for k in count(1) if not (p := roots[1] / ".replaced" / str(k)).exists())
    paths = [root / name for root, names in zip(roots, _WRITTEN) for name in names]
    for path in filter(Path.exists, paths):
        kept.mkdir(parents=True, exist_ok=True)
        path.rename(kept / path.name)
    try:
        yield kept
    except BaseException:
        for path in [*paths, *new]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
            if path in paths and (kept / path.name).exists():
                (kept / path.name).rename(path)
        raise
    finally:
        for path in paths:
            for old in [*sorted((kept / path.name).rglob("*"), reverse=True), kept / path.name]:
                now = path.parent / old.relative_to(kept)
                if old.is_file() and now.is_file() and filecmp.cmp(old, now, shallow=False):
                    old.unlink()
        if not any(each.is_file() for each in kept.rglob("*")):
            shutil.rmtree(kept, ignore_errors=True)


def _write_companions(draft: ImportDraft, found: Companions, public: Path, private: Path) -> None:
    places = {public / "data" / name.removeprefix("data/"): p for name, p in found.public.items()}
    places |= {public / name: path for name, path in found.pictures.items()}
    places |= {private / HIDDEN / name: path for name, path in found.private.items()}
    for place, path in places.items():
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, place)
    write_files({name: text.encode() for name, text in found.solved.items()}, private / MODULES)
    if not all(name.startswith("data/") for name in found.public):
        draft.cells.insert(0, SourceCell(0, "code", COPY_DATA, COPY_DATA))


def _write(
    draft: ImportDraft, folders: Folders, options: dict[str, Any], notes: list[str]
) -> list[Path]:
    assert folders.private
    options = options | ({} if draft.is_solved else {"solved": False})
    files = {
        folders.public / "checks.py": writing.checks_file(
            draft, _title(draft) or folders.name, options
        ),
        folders.private / "hidden.py": writing.hidden_file(draft, notes),
        folders.private / "reference.ipynb": writing.reference_file(draft),
    }
    for path, text in files.items():
        write_files({path.name: text.encode()}, path.parent)
    return list(files)


def _take_verdicts(draft: ImportDraft, trial: SuiteTrial) -> None:
    """A test that the source's own solution fails has no points, unless there is no solution."""
    if draft.by_id.keys() - trial.report.verdicts.keys():
        raise UsageError(f"The notebook could not be run to its end. {trial.report.problem}")
    verdicts = {test: trial.report.verdicts[id] for id, test in draft.by_id.items()}
    failed = {t: v for t, v in verdicts.items() if v.earned < 1 and v.error != ONLY_ITS_OUTPUT}
    unwritten = [test for test, verdict in failed.items() if verdict.error == "NotImplementedError"]
    has_markers = any(cell.text != cell.handed_out for cell in draft.cells)
    lacks_files = any(each.error.endswith("NotFoundError") for each in list(failed.values())[:1])
    looks_blank = not has_markers or all(failed.keys() & each.tests for each in draft.exercises)
    if unwritten or (failed and looks_blank and not lacks_files):
        draft.is_solved, first = False, [*unwritten, *failed][0]
        note = (
            "The source has no whole solution. So its tests are kept untried, no pass can be "
            f"confirmed, and feedback names no faulty line. {failed[first].message}"
        )
        draft.notes.append((first.cell, note))
        return
    if not has_markers:
        draft.notes.append((0, "No solution is marked, so students get every cell as it is."))
    for test, verdict in verdicts.items():
        if verdict.error == ONLY_ITS_OUTPUT:
            test.options["lenient"] = True
            note = f"{draft.tool} would fail the solution for its output. That is forgiven here."
            draft.notes.append((test.cell, f"{note} {verdict.message}"))
        elif verdict.earned < 1:
            test.left_out = verdict.message or "It was not reached."
    for exercise in draft.exercises:
        if not exercise.kept_points:
            exercise.place.text = ""


def _packages(draft: ImportDraft, found: Companions, earlier: tuple[str, ...]) -> list[str]:
    files = found.public | found.private
    texts = [(cell.number, cell.text) for cell in draft.cells if cell.kind == "code"]
    texts += [(test.cell, re.sub(r"(?m)^(>>>|\.\.\.) ", "", test.code)) for test in draft.tests]
    texts += [(0, decode_source(p.read_bytes())) for p in files.values() if p.suffix == ".py"]
    texts += [(0, text) for text in found.solved.values()]
    own = {Path(part).stem for name in (*files, *found.solved) for part in Path(name).parts}
    known = {"", *sys.stdlib_module_names, *_ALWAYS_THERE, *own}
    wanted = dict.fromkeys(earlier, 0)
    for number, text in texts[::-1]:
        wanted |= {p[0]: number for each in naming.statements_in(text) for p in each.imported}
    faults = {package: _fault_of(package) for package in wanted.keys() - known}
    for package, fault in sorted(faults.items()):
        note = f"{package} {fault}, so answers and tests cannot use it."
        draft.notes += [(wanted[package], note)] * bool(fault)
    return sorted(package for package, fault in faults.items() if not fault)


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


def _title(draft: ImportDraft) -> str:
    texts = (cell.handed_out for cell in draft.cells if cell.kind == "markdown")
    heading = re.search(r"^# +(.+)", next((t for t in texts if "#" in t), ""), re.MULTILINE)
    return one_line(re.sub(r"<[^>]*>|[*`]", "", heading[1])) if heading else ""


def _notes(draft: ImportDraft) -> list[str]:
    notes = list(draft.notes)
    for exercise in draft.exercises:
        for test in [each for each in exercise.tests if each.left_out]:
            kind = "a hidden test" if test.is_hidden else "a test"
            notes.append(
                (test.cell, f"The solution fails {kind} of {exercise.name}. {test.left_out}")
            )
        if (lost := exercise.points - exercise.kept_points) > 1e-9:
            note = f"{exercise.name} loses {lost:.4g} of its {exercise.points:.4g} points."
            notes.append((exercise.tests[-1].cell, note))
    if unscored := ", ".join(each.name for each in draft.exercises if not each.points):
        notes.append((0, f"These have 0 points, so students get no result for them: {unscored}."))
    ordered = sorted(dict.fromkeys(notes), key=lambda note: note[0])
    return [one_line(f"Cell {cell}: {text}" if cell else text) for cell, text in ordered]


def _guards(draft: ImportDraft, trial: SuiteTrial) -> list[str]:
    """How well each exercise is guarded against a student who tampers with its tests."""
    why = {id.partition("::")[0]: reason for id, reason in trial.unconfirmed.items()}
    names = [each.name for each in draft.exercises if each.kept_points and draft.is_solved]
    confirmed = ", ".join(name for name in names if name not in why)
    notes = [f"Confirmed apart from the student's code: {confirmed}."] * bool(confirmed)
    return notes + [f"{n} is only watched for tampering: {why[n]}." for n in names if n in why]


def _listing(found: Companions) -> Iterator[str]:
    for name in sorted({*found.public, *found.pictures}):
        yield one_line(f"Public: {name}")
    for name, text in found.solved.items():
        is_stub = stub_of(name, text)
        yield one_line(f"Public without its solutions: {name}" if is_stub else f"Private: {name}")
    for name in found.private:
        yield one_line(f"Private, and there when students' code is scored: {name}")


def _summary(draft: ImportDraft) -> str:
    kept = [test for test in draft.tests if not test.left_out]
    by_hand = sum(question.points for question in draft.questions)
    points = sum(exercise.kept_points for exercise in draft.exercises)
    total = sum(exercise.points for exercise in draft.exercises)
    return (
        f"Carried over from {draft.tool}: {len(kept)} of {len(draft.tests)} tests "
        f"({sum(test.is_hidden for test in kept)} hidden) with {points:.4g} of {total:.4g} points, "
        f"and {len(draft.questions)} marked by hand with {by_hand:.4g}."
    )
