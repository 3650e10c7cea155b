"""Makes an assignment of a source notebook, and reports what it could not carry over."""

import re
import sys
import warnings
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from grader.authoring.importing import naming, writing
from grader.authoring.importing.companions import Companions, find_companions, possible_outputs
from grader.authoring.importing.draft import ImportDraft, SourceCell
from grader.authoring.importing.landmarks import add_landmarks
from grader.authoring.importing.nbgrader import is_nbgrader, read_nbgrader
from grader.authoring.importing.otter import is_otter, read_otter
from grader.authoring.importing.target import MEMORY, ImportTarget, passed_in, seconds_for
from grader.authoring.importing.verdicts import take_verdicts
from grader.data.source.notebooks import read_notebook
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.exercises.course.notebook_starter import COPY_DATA, MODULES, stub_of
from grader.exercises.course.suite import HIDDEN
from grader.exercises.suites.trial import SuiteTrial
from grader.text import decode_source, one_line

_ALWAYS_THERE = {"numpy", "otter", "nose", "grader", "IPython"}
_PACKAGES = {"nbgrader": "nbgrader", "otter": "otter-grader"}


def import_notebook(path: Path, name: str, course: Course) -> list[str]:
    """Returns what to tell the author. Leaves the course as it was if the import fails."""
    target, draft = ImportTarget(course, name), _read(path.resolve())
    earlier = target.earlier_notebook
    _prepare(draft, target)
    found = find_companions(draft, path.resolve().parent)
    options: dict[str, Any] = {"cpu": seconds_for(None), "memory": MEMORY}
    options |= {"total": earlier.total, "number": earlier.number or None} if earlier else {}
    options["allow"] = _packages(draft, found, earlier.allowed if earlier else ())
    trial = target.try_out(_files(draft, found, target, options))
    # A file that an earlier run of the solution left behind would pass the tests for students.
    for file, tests in possible_outputs(draft, found):
        again = target.try_out(_files(draft, found.without(file), target, options))
        if passed_in(again) >= passed_in(trial) | tests:
            found, trial = found.without(file), again
            draft.notes.append((0, f"{file} is not copied, as the solution passes without it."))
    take_verdicts(draft, trial)
    notes = _notes(draft)
    if not any(q.points for q in draft.questions) + sum(e.kept_points for e in draft.exercises):
        raise UsageError("\n".join([f"No test in {path} can be carried over.", *notes]))
    options |= {"cpu": seconds_for(trial), "solved": None if draft.is_solved else False}
    saved = target.save(_files(draft, found, target, options))
    notes += [*_guards(draft, trial), *map(one_line, _listing(found))]
    return [_summary(draft), *(f"  {note}" for note in notes), *saved]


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


def _prepare(draft: ImportDraft, target: ImportTarget) -> None:
    """Names its parts, and keeps the hints and rubrics of an earlier import."""
    if not draft.parts:
        raise UsageError("This notebook has no test, and no question to mark by hand.")
    if not any(part.points for part in draft.parts):
        draft.notes.append((0, "The source gives no points, so each exercise has 1 point here."))
        for part in draft.exercises or draft.questions:
            part.points = 1
    naming.add_names(draft, target)
    earlier = target.earlier_notebook
    for exercise in draft.exercises:
        exercise.place.text = exercise.place.handed_out = f'check("{exercise.name}")'
        if earlier and exercise.name in earlier.tested:
            exercise.hint = earlier.tested[exercise.name].hint
    for question in draft.questions:
        if earlier and (old := earlier.questions.get(question.name)):
            scale = question.points / old.points
            question.rubric = {text: points * scale for text, points in old.rubric.items()}
    add_landmarks(draft)
    naming.add_given_code(draft)


def _files(
    draft: ImportDraft, found: Companions, to: ImportTarget, options: dict[str, Any]
) -> dict[str, bytes]:
    """By their paths in the course."""
    copied = {f"{to.public}/data/{n.removeprefix('data/')}": p for n, p in found.public.items()}
    copied |= {f"{to.public}/{name}": path for name, path in found.pictures.items()}
    copied |= {f"{to.private}/{HIDDEN}/{name}": path for name, path in found.private.items()}
    is_beside = not all(name.startswith("data/") for name in found.public)
    cells = [SourceCell(0, "code", COPY_DATA, COPY_DATA)] * is_beside + draft.cells
    texts = {
        to.checks: writing.checks_file(draft, _title(draft) or to.name, options),
        to.hidden: writing.hidden_file(draft, _notes(draft)),
        f"{to.private}/reference.ipynb": writing.reference_file(cells),
        **{f"{to.private}/{MODULES}/{name}": text for name, text in found.solved.items()},
    }
    return {n: p.read_bytes() for n, p in copied.items()} | {
        n: t.encode() for n, t in texts.items()
    }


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
    yield from (f"Public: {name}" for name in sorted({*found.public, *found.pictures}))
    for name, text in found.solved.items():
        yield f"{'Public without its solutions' if stub_of(name, text) else 'Private'}: {name}"
    yield from (f"Private, and there when students' code is scored: {n}" for n in found.private)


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
