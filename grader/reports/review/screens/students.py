"""The list of students, and one student's marks and files."""

from io import BytesIO

from flask import Blueprint, Response, render_template, request, send_file
from flask.typing import ResponseReturnValue

from grader.data.results.attempt import Attempt, KeptFile
from grader.data.source.code import Location
from grader.errors import UsageError
from grader.reports.plain import faulty_lines
from grader.reports.publish import StudentPages
from grader.reports.review.context import context
from grader.reports.review.documents import DocumentBlock, media_type, untitled
from grader.reports.review.folder import Student
from grader.reports.review.screens.overview import back
from grader.text import one_line

blueprint = Blueprint("students", __name__)


@blueprint.get("/students")
def everyone() -> str:
    return render_template("students.html", students=_in_order())


def _in_order() -> list[Student]:
    return sorted(context().snapshot.students.values(), key=lambda s: context().label(s).casefold())


@blueprint.get("/student/<handle>")
def student(handle: str) -> str:
    who, order = context().snapshot.student(handle), _in_order()
    attempt, result = context().store.attempt(who.id), context().store.get(who.id)
    index, is_cut = request.args.get("file", 0, int), False
    blocks: list[DocumentBlock] = []
    file = _file(attempt, index) if attempt and attempt.files else None
    if attempt and file and not media_type(file):
        blocks, is_cut = context().documents(who, attempt).whole(file)
    mark, place = context().snapshot.marks[who.id], order.index(who)
    in_file = [each for each in mark.comments if file and each.location.file == file.path]
    lines = {(block.cell, n) for block in blocks for n in range(1, len(block.lines) + 1)}
    placed = {
        spot: each
        for each in in_file
        if (spot := (each.location.cell, each.location.line)) in lines and not each.outdated
    }
    faults = (at for each in (result.exercises if result else ()) for at in faulty_lines(each))
    return render_template(
        "student.html",
        student=who,
        mark=mark,
        graded={each.name: each for each in result.exercises} if result else {},
        attempt=attempt,
        index=index,
        blocks=blocks,
        is_cut=is_cut,
        placed=placed,
        faulty={(at.cell, at.line) for at in faults if file and at.file == file.path},
        neighbours=(order[place - 1], order[(place + 1) % len(order)]),
    )


@blueprint.get("/student/<handle>/file/<int:index>")
def download(handle: str, index: int) -> Response:
    """Only images and PDFs are shown. The browser is given no other file as a page."""
    attempt = context().store.attempt(context().snapshot.student(handle).id) or Attempt()
    file = _file(attempt, index)
    kind = media_type(file)
    content = context().store.content(file)
    if kind == "application/pdf" and context().marker.hides_names:
        content = untitled(content)
    response = send_file(
        BytesIO(content),
        kind or "application/octet-stream",
        as_attachment=kind is None,
        download_name=one_line(context().file_label(attempt, index).rpartition("/")[2]) or "file",
    )
    # A sandbox would stop the browser's PDF viewer, which keeps a PDF apart from the page itself.
    rules = "" if kind == "application/pdf" else "sandbox; default-src 'none'; img-src data:; "
    response.headers["Content-Security-Policy"] = f"{rules}frame-ancestors 'self'"
    return response


@blueprint.get("/student/<handle>/page")
def page(handle: str) -> Response:
    """What the student will see. It carries its own policy."""
    store, snapshot = context().store, context().snapshot
    who = snapshot.student(handle)
    if context().marker.hides_names:
        raise UsageError("That page has the student's name. Show names to open it.")
    html = StudentPages(store).page(snapshot.marks[who.id], store.get(who.id))
    return Response(html, headers={"Content-Security-Policy": "frame-ancestors 'none'"})


@blueprint.post("/student/<handle>/comment")
def comment(handle: str) -> ResponseReturnValue:
    form, who = request.form, context().snapshot.student(handle)
    attempt = context().store.attempt(who.id) or Attempt()
    if form["attempt"] != attempt.digest:
        raise UsageError("A new run has changed this submission. Reload the page to see it.")
    file, cell = _file(attempt, form.get("file", -1, int)), form.get("cell", None, int)
    cells = context().documents(who, attempt).cells(file)
    lines = next((each.text.split("\n") for each in cells if each.number == cell), [])
    if not 1 <= (line := form.get("line", 0, int)) <= len(lines):
        raise UsageError("The file has no such line.")
    location = Location(file.path, line, cell, lines[line - 1][:1000])
    context().editor.remark_line(who, location, form["text"])
    return back()


@blueprint.post("/student/<handle>/accept")
def accept(handle: str) -> ResponseReturnValue:
    context().editor.accept(context().snapshot.student(handle), request.form["doubt"])
    return back()


def _file(attempt: Attempt, index: int) -> KeptFile:
    if not 0 <= index < len(attempt.files):
        raise UsageError("The submission has no such file.")
    return attempt.files[index]
