"""Puts the screens together, with the headers and error pages that they share."""

from contextlib import ExitStack

from flask import Flask, Response, g, render_template, request, send_file
from jinja2 import StrictUndefined

from grader.errors import GraderFault, UsageError
from grader.reports import markup, plain
from grader.reports.html.rendering import TEMPLATES
from grader.reports.html.text import prose, written
from grader.reports.review import documents, history
from grader.reports.review.context import Marker, ReviewContext
from grader.reports.review.editing import Unconfirmed
from grader.reports.review.folder import ReviewFolder
from grader.reports.review.refresh import Refresher
from grader.reports.review.screens import changes, overview, questions, students
from grader.text import printable

# Whatever slipped through the cleaning of a student's text could still neither run nor fetch.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


def create_app(folder: ReviewFolder, marker: Marker, refresher: Refresher) -> Flask:
    """Serve it from one thread, behind a `RequestGuard`."""
    app = Flask(__name__)
    app.config.update(MAX_CONTENT_LENGTH=8 << 20, MAX_FORM_MEMORY_SIZE=8 << 20)
    app.jinja_options = {
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "finalize": lambda value: printable(value) if type(value) is str else value,
    }
    app.jinja_env.filters.update(
        number=plain.number,
        counted=plain.counted,
        markdown=markup.markdown,
        quoted=prose,
        written=written,
    )
    app.jinja_env.globals.update(
        marker=marker, refresher=refresher, plain=plain, documents=documents, history=history
    )
    for screens in (overview, questions, students, changes):
        app.register_blueprint(screens.blueprint)

    @app.before_request
    def open_folder() -> None:
        if request.endpoint not in ("static", "search"):
            g.stack, g.changes = ExitStack(), len(folder.journal.changes)
            store, snapshot = g.stack.enter_context(folder.opened())
            g.context = ReviewContext(store, snapshot, marker)

    @app.teardown_request
    def close_folder(error: BaseException | None) -> None:
        if "stack" in g:
            g.stack.close()
            if len(folder.journal.changes) != g.changes:
                refresher.request()

    @app.context_processor
    def shared_values() -> dict[str, object]:
        return {"context": g.get("context")}

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.setdefault("Content-Security-Policy", _POLICY)
        response.headers["X-Content-Type-Options"] = "nosniff"
        response.headers["Referrer-Policy"] = "same-origin"  # addresses hold the token
        response.headers["Cache-Control"] = "no-store"
        return response

    @app.get("/search.js")
    def search() -> Response:
        return send_file(TEMPLATES / "search.js")

    for kind in (Unconfirmed, UsageError, GraderFault):
        app.register_error_handler(kind, _explain)
    return app


def _explain(error: Exception) -> tuple[str, int]:
    if isinstance(error, Unconfirmed):
        return render_template("moves.html", question=error), 409
    return render_template("error.html", message=str(error)), 400
