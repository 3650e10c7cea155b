"""The history of changes, undoing them, and settling conflicts between merged copies."""

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.reports.review import history
from grader.reports.review.context import context
from grader.reports.review.screens.overview import back

blueprint = Blueprint("changes", __name__)
_STEPS_ON_A_PAGE = 100


@blueprint.get("/history")
def steps() -> str:
    journal, first = context().snapshot.hand.journal, max(0, request.args.get("first", 0, int))
    return render_template(
        "history.html",
        steps=history.newest_first(journal),
        first=first,
        last=first + _STEPS_ON_A_PAGE,
        undone=history.undone_steps(journal),
        conflicts=history.conflicts(journal),
    )


@blueprint.post("/undo")
def undo() -> ResponseReturnValue:
    """The given step, or else the marker's last, after which its answer is shown again."""
    snapshot = context().snapshot
    journal, chosen = snapshot.hand.journal, request.form.get("step")
    step = chosen or history.last_to_undo(journal, context().marker.name)
    context().editor.undo(step)
    kind, student, *rest = journal.steps[step][0].key
    is_answer = kind in ("mark", "remark") and rest[0] in snapshot.outline.questions
    if chosen or not is_answer or student not in snapshot.students:
        return back()
    at = snapshot.students[student].handle
    return redirect(url_for("questions.question", name=rest[0], at=at, step=step), 303)


@blueprint.post("/choose")
def choose() -> ResponseReturnValue:
    context().editor.choose(request.form["change"].split())
    return back()
