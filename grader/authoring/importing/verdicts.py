"""Decides which of a notebook's tests count, from how they fare on its own solution."""

import ast
import re
from itertools import dropwhile, takewhile

from grader.authoring.importing.draft import DraftExercise, ImportDraft, SourceCell
from grader.authoring.importing.naming import statements_of
from grader.errors import UsageError
from grader.exercises.suites.trial import SuiteTrial
from grader.worker.protocol.notebooks import ONLY_ITS_OUTPUT

_STEPS = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Expr | ast.Raise
_GAP = re.compile(r"(.*= |return )?\.\.\.|raise NotImplementedError.*")
_EMPTY = re.compile(r"""(.*= |return )?None|return|['"].*['"]""")
_WRONG_RESULT = ("", "AssertionError", ONLY_ITS_OUTPUT)  # as `Verdict.error`
_RUN_AGAIN = " If the saved output is old, run the notebook again, save it, and import it again."


def take_verdicts(draft: ImportDraft, trial: SuiteTrial) -> None:
    """A test that the source's own solution fails has no points, unless it has no solution."""
    if draft.by_id.keys() - trial.report.verdicts.keys():
        raise UsageError(f"The notebook could not be run to its end. {trial.report.problem}")
    verdicts = {test: trial.report.verdicts[id] for id, test in draft.by_id.items()}
    failed = {t: v for t, v in verdicts.items() if v.earned < 1 and v.error != ONLY_ITS_OUTPUT}
    solved = {test for each in draft.exercises if _is_solved(draft, each) for test in each.tests}
    gaps = [test for test, verdict in failed.items() if verdict.error == "NotImplementedError"]
    has_markers = any(cell.text != cell.handed_out for cell in draft.cells)
    lacks_files = any(each.error.endswith("NotFoundError") for each in list(failed.values())[:1])
    looks_blank = not has_markers or all(failed.keys() & each.tests for each in draft.exercises)
    gaps += [test for test in failed if looks_blank and not lacks_files and test not in solved]
    if gaps:
        draft.is_solved = False
        note = (
            "The source has no whole solution. So its tests are kept untried, no pass can be "
            f"confirmed, and feedback names no faulty line. {failed[gaps[0]].message}"
        )
        draft.notes.append((gaps[0].cell, note))
        # Any other error may come from an unsolved answer that a solved one uses.
        verdicts = {t: v for t, v in verdicts.items() if t in solved and v.error in _WRONG_RESULT}
    elif not has_markers:
        draft.notes.append((0, "No solution is marked, so students get every cell as it is."))
    for test, verdict in verdicts.items():
        if verdict.error == ONLY_ITS_OUTPUT:
            test.options["lenient"] = True
            note = f"{draft.tool} would fail the solution for its output. That is forgiven here."
            draft.notes.append((test.cell, f"{note} {verdict.message}"))
        elif verdict.earned < 1:
            test.left_out = verdict.message or "It was not reached."
            test.left_out += _RUN_AGAIN * (draft.tool == "Otter" and not verdict.error)
    for exercise in draft.exercises:
        if not exercise.kept_points:
            exercise.place.text = ""


def _is_solved(draft: ImportDraft, exercise: DraftExercise) -> bool:
    """Whether the nearest answers above it have a solution that does something, and no gap."""
    above = reversed(draft.cells[: draft.cells.index(exercise.place)])
    near = takewhile(lambda c: c.role != "check", dropwhile(lambda c: c.role != "answer", above))
    cells = [cell for cell in near if cell.is_solution]
    steps = _steps(cells, False)
    own = steps - _steps([cell for cell in cells if cell.text != cell.handed_out], True)
    return not (all(map(_EMPTY.fullmatch, own)) or any(map(_GAP.fullmatch, steps)))


def _steps(cells: list[SourceCell], handed_out: bool) -> set[str]:
    tops = (each.node for cell in cells for each in statements_of(cell, handed_out))
    return {ast.unparse(node) for top in tops for node in ast.walk(top) if isinstance(node, _STEPS)}
