"""One student's report, as a page or inside a notebook."""

import re
import unicodedata
from hashlib import sha256

from grader.reports.html.rendering import render
from grader.results.mark import Mark
from grader.results.model import ExerciseResult, SubmissionResult

_NAME_LENGTH = 48
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)")


def student_page(
    result: SubmissionResult, mark: Mark, *, assignment: str, title: str, simulated: bool = False
) -> str:
    return render(
        "student.html",
        result=result,
        mark=mark,
        assignment=assignment,
        title=title,
        simulated=simulated,
        listing=_listing,
    )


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


def _listing(exercise: ExerciseResult) -> list[tuple[int, str, bool]]:
    """The student's code by line: its number, its text and whether an error points to it."""
    if exercise.code is None:
        return []
    start = exercise.code.start
    places = [exercise.location, *(check.location for check in exercise.checks)]
    failing = {p.line for p in places if p and (p.file, p.cell) == (start.file, start.cell)}
    lines = enumerate(exercise.code.text.rstrip().split("\n"), start.line)
    return [(line, text, line in failing) for line, text in lines]
