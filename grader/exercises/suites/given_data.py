"""The data that a notebook gives its tests, in cells which students can edit."""

import re
from contextlib import closing
from difflib import get_close_matches
from typing import Any

from msgspec.structs import replace

from grader.data.source.code import Cell, Code
from grader.exercises.suites.plan import SuitePlan
from grader.exercises.suites.runs import SuiteRuns
from grader.worker.protocol.notebooks import MAIN
from grader.worker.protocol.suites import Call

_KEPT_BYTES = 8 << 20  # of all values; the smallest are kept


def add_given_data(runs: SuiteRuns, reference: Code, handout: Code, plan: SuitePlan) -> None:
    """A value is given if the reference has it, and so has the handout under another seed."""
    names = runs.suite.names_read()
    calls = [Call(exercise, MAIN, name) for exercise in names for name in names[exercise]]
    with closing(runs.answer(handout, seed=runs.seed + 1, limits=runs.limits)) as worker:
        found = [(call, own.value) for call, own in zip(calls, worker.ask(calls)) if own.value]
    with closing(runs.answer(reference)) as worker:
        right = worker.ask([call for call, _ in found])
    # A test may read a value again, after a call of the answer has changed it.
    seen = [(c.test.partition("::")[0], c.name, r.value) for c, r in plan.calls if not c.arguments]
    room = _KEPT_BYTES
    for (call, value), reply in sorted(zip(found, right), key=lambda each: len(each[1].value)):
        values = {value, reply.value, *(v for *place, v in seen if place == [call.test, call.name])}
        if len(values) == 1 and (room := room - len(value)) >= 0:
            plan.given.setdefault(call.test, {})[call.name] = value
    solved = {cell.text for cell in reference.main.cells}
    plan.cells = {c.text: c.text in solved for c in handout.main.cells if c.kind == "code"}


def with_given_cells(code: Code, plan: SuitePlan) -> Code:
    """The student's notebook, without their edits to the cells that hold no answer."""
    handed_out: dict[Any, str] = {_tokens(text): text for text in plan.cells}

    def restored(cell: Cell) -> Cell:
        nearest = get_close_matches(_tokens(cell.text), handed_out, 1) * (cell.kind == "code")
        is_given = nearest and plan.cells[handed_out[nearest[0]]]
        return replace(cell, text=handed_out[nearest[0]]) if is_given else cell

    return replace(code, main=replace(code.main, cells=tuple(map(restored, code.main.cells))))


def _tokens(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+|\S", text)[:2000])
