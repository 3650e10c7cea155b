"""One student's report, as a page or inside a notebook."""

import re
import unicodedata
from hashlib import sha256

from markupsafe import Markup

from grader.data.results.mark import Mark
from grader.data.results.model import ExerciseResult, SubmissionResult
from grader.reports.html.rendering import render
from grader.reports.html.text import code_line

_NAME_LENGTH = 48
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def student_page(
    result: SubmissionResult | None,
    mark: Mark,
    *,
    assignment: str,
    title: str,
    simulated: bool = False,
) -> str:
    """`result` is None for a student who handed nothing in."""
    who = mark.identity
    return render(
        "student.html",
        result=result or SubmissionResult(who.student, 0, mark.max_score, [], who),
        mark=mark,
        assignment=assignment,
        title=title,
        simulated=simulated,
        listing=_listing,
    )


def has_page(mark: Mark) -> bool:
    """A missing student has one only if there is something to tell them."""
    return not mark.missing or bool(mark.adjustments)


def result_fragment(result: SubmissionResult) -> str:
    """Takes its colours from the notebook around it, and styles nothing outside itself."""
    return render("fragment.html", result=result, listing=_listing)


def page_name(student: str) -> str:
    """The id itself where every file system keeps it apart from others, else with its hash."""
    stem = re.sub(r"[^\w.-]|^[.-]", "_", unicodedata.normalize("NFC", student))[:_NAME_LENGTH]
    caseless = all(c in "0123456789._-" or "a" <= c <= "z" or _is_caseless(c) for c in stem)
    if stem and stem == student and caseless and not _WINDOWS_DEVICE.match(stem):
        return f"{stem}.html"
    digest = sha256(student.encode(errors="surrogatepass")).hexdigest()[:16]
    return f"{stem.replace('.', '_')}~{digest}.html"


def _is_caseless(character: str) -> bool:
    return unicodedata.category(character) == "Lo"


def _listing(exercise: ExerciseResult) -> Markup:
    """Marks the lines that an error or a suspect points to."""
    if exercise.code is None:
        return Markup()
    start = exercise.code.start
    here = start.file, start.cell
    places = [exercise.location, *(check.location for check in exercise.checks)]
    failing = {p.line for p in places if p and (p.file, p.cell) == here}
    suspects = {s.line: s for s in exercise.suspects if (s.file, s.cell) == here}
    lines = []
    for number, text in enumerate(exercise.code.text.rstrip().split("\n"), start.line):
        s = suspects.get(number)
        a, b = (s.start, s.end) if s and s.text.rstrip() == text.rstrip() else (0, 0)
        lines.append(code_line(number, text, bool(s) or number in failing, a, b))
    return Markup("".join(lines))
