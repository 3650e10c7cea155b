"""The first screen, the failures of one exercise, and adjustments for many students."""

from collections import Counter

from flask import Blueprint, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from grader.data.results.decisions import LineRemark, Remark
from grader.errors import UsageError
from grader.reports.review.answers import group_answers, progress
from grader.reports.review.context import context

blueprint = Blueprint("overview", __name__)
_GROUPS_ON_A_PAGE = 25


@blueprint.get("/")
def home() -> str:
    snapshot = context().snapshot
    questions = {name: group_answers(snapshot, name) for name in snapshot.outline.questions}
    return render_template(
        "overview.html",
        progress={name: progress(groups) for name, groups in questions.items()},
        left={name: sum(not g.is_done for g in groups) for name, groups in questions.items()},
        flagged=[s for s in snapshot.students.values() if snapshot.marks[s.id].attention],
        awaiting=sum(bool(mark.awaiting) for mark in snapshot.marks.values()),
    )


@blueprint.get("/exercise/<name>")
def exercise(name: str) -> str:
    snapshot = context().snapshot
    if name not in snapshot.outline.exercises:
        raise UsageError(f"{name} is no longer an exercise of this assignment.")
    groups = snapshot.failures.get(name, [])
    first = max(0, request.args.get("first", 0, int))
    return render_template(
        "exercise.html", name=name, groups=groups, first=first, last=first + _GROUPS_ON_A_PAGE
    )


@blueprint.post("/adjust")
def adjust() -> ResponseReturnValue:
    form, snapshot = request.form, context().snapshot
    students = (
        None if form.get("everyone") else list(map(snapshot.student, form.getlist("student")))
    )
    editor = context().editor
    if students and len(students) == 1 and "group" not in form:
        editor.on_screen = students
    editor.adjust(students, form["exercise"], form["kind"], form.get("points", ""), form["reason"])
    return back()


@blueprint.post("/take-back")
def take_back() -> ResponseReturnValue:
    context().editor.take_back(request.form["change"])
    return back()


@blueprint.post("/names")
def names() -> ResponseReturnValue:
    context().marker.hide_names(request.form["hide"] == "yes")
    return back()


@blueprint.get("/comments")
def comments() -> list[str]:
    """Those to reuse: this question's first, and then the commonest."""
    journal, question = context().snapshot.hand.journal, request.args.get("question", "")
    keys = {change.key for change in journal.changes.values()}
    made = [each for each in map(journal.value, keys) if isinstance(each, Remark | LineRemark)]
    uses = Counter(each.text for each in made)
    here = {each.text for each in made if getattr(each, "question", "") == question}
    return sorted(uses, key=lambda text: (text not in here, -uses[text], text))


def back() -> ResponseReturnValue:
    """To the screen that the form was on."""
    own = (request.referrer or "").startswith(request.url_root)
    return redirect(request.referrer if own else url_for("overview.home"), 303)
