"""Runs the imported tests on the source's own solutions, and leaves out those that fail."""

import ast
import re

from msgspec.structs import replace

from grader.authoring.importing.autotests import as_asserts, as_probes
from grader.authoring.importing.draft import Draft, DraftExercise, DraftTest
from grader.authoring.importing.names import NameFinder, Own
from grader.data.results.model import Status
from grader.data.source.cell_tests import Landmarks, Test
from grader.data.source.code import Cell, Code, Source
from grader.marking.notebook_run import NotebookRun
from grader.worker.isolation.session import Outcome, SetUpFailed, Stage

_SHOWN_A_VALUE = {"eq", "ne", "lt", "le", "gt", "ge", "contains", "sub"}


def try_out(draft: Draft, run: NotebookRun) -> float:
    """Returns the CPU seconds of the slowest statement or test."""
    for exercise in draft.exercises:
        exercise.tests = [test for test in exercise.tests if _has_code(test)]
        if not exercise.tests and exercise.points:
            draft.notes.append(
                (exercise.place.number, f"{exercise.name} holds no test: no points.")
            )
    levels = dict.fromkeys(draft.exercises, Own.DATA)
    cells = tuple(Cell(cell.text, n, cell.kind) for n, cell in enumerate(draft.cells, 1))
    failing: set[str] = set()
    while True:
        NameFinder(draft, failing).fill_in(levels)
        session = run.session(
            Code(Source("reference.ipynb", cells)), 0, list(map(_landmarks, draft.exercises))
        )
        ran = list(zip(draft.exercises, session.run(list(map(_stage, draft.exercises)))))
        outcomes = [own[len(exercise.given) :] for exercise, own in ran]
        stops = [
            (stage, statement, outcome)
            for stage, (exercise, own) in enumerate(ran)
            for statement, outcome in zip(exercise.given, own)
            if outcome.status is not Status.PASSED
        ]
        if stops:
            stage, statement, outcome = stops[0]
            if not _lower(levels, draft.exercises[stage:]):
                if statement in failing:
                    raise SetUpFailed(stage, outcome.verdict.failure)
                failing.add(statement)
                levels = dict.fromkeys(draft.exercises, Own.DATA)
            continue
        failed = {
            (exercise, test): outcome
            for exercise, own in zip(draft.exercises, outcomes)
            for test, outcome in zip(exercise.kept, own)
            if outcome.status is not Status.PASSED
        }
        if not failed:
            break
        if not _lower(levels, list({exercise for exercise, _ in failed})):
            for (exercise, test), outcome in failed.items():
                test.left_out, levels[exercise] = _why(outcome), Own.DATA
    for exercise, own in zip(draft.exercises, outcomes):
        for test, outcome in zip(exercise.kept, own):
            test.run = replace(test.run, trusts=tuple(outcome.verdict.trusted))
            _note_weakness(draft, test)
            try:
                test.run = replace(test.run, code=as_asserts(test.run.code, outcome.verdict.shown))
            except ValueError as error:
                test.left_out = str(error)
    return session.slowest


def _has_code(test: DraftTest) -> bool:
    """Takes out notebook magics, and marks a test that is still not Python."""
    whole = as_probes(test.run.code)
    for code in (whole, re.sub(r"(?m)^[%!].*\n?", "", whole)):
        try:
            body = ast.parse(code).body
        except (SyntaxError, ValueError) as error:
            test.left_out = f"It is not Python ({error})."
        else:
            test.run, test.left_out = replace(test.run, code=code), ""
            texts = (isinstance(n, ast.Expr) and isinstance(n.value, ast.Constant) for n in body)
            return test.run.shows is not None or not all(texts)
    return True


def _landmarks(exercise: DraftExercise) -> Landmarks:
    return Landmarks.of(
        exercise.name, [t.run for t in exercise.kept if not t.is_hidden], exercise.before
    )


def _stage(exercise: DraftExercise) -> Stage:
    """Each given statement runs as a test does, to show which of them fails."""
    tests = [replace(test.run, trusts=None) for test in exercise.kept]
    return Stage([], [*map(Test, exercise.given), *tests])


def _lower(levels: dict[DraftExercise, Own], exercises: list[DraftExercise]) -> bool:
    """Whether any of them could take more from the student's notebook."""
    lowered = {each: Own(levels[each] - 1) for each in exercises if levels[each]}
    levels.update(lowered)
    return bool(lowered)


def _why(outcome: Outcome) -> str:
    return f"The notebook's own solution fails it here. {outcome.verdict.failure}"


def _note_weakness(draft: Draft, test: DraftTest) -> None:
    if {each.removesuffix(" own") for each in test.run.trusts or ()} & _SHOWN_A_VALUE:
        note = (
            "Carried over, but it compares an object that is not plain data, so the student's "
            "code sees the other value and decides. Compare its numbers instead."
        )
        draft.notes.append((test.cell, note))
