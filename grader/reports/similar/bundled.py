"""The right answers that come with lossgrade. They are public, so anyone can hand them in."""

from collections.abc import Collection

from grader.data.results.store import Store
from grader.data.source.code import Code
from grader.errors import UsageError
from grader.exercises.course.layout import Course
from grader.gradebook.book import some_of
from grader.reports.similar.statements import statements

COPIED = 0.75  # the share of a bundled file's code that a copy of it has


def bundled_answers(assignment: str, exercises: Collection[str]) -> dict[str, Code]:
    """The answers by path. If a course renamed the assignment, its exercises' names decide."""
    try:
        root = Course.bundled().root
    except UsageError:
        return {}
    folder = assignment if (root / "solutions" / assignment).is_dir() else "*"
    answers = {}
    for pattern in ("reference.py", "right_*.py"):
        for path in sorted(root.glob(f"solutions/{folder}/{pattern}")):
            text, name = path.read_text("utf-8"), path.relative_to(root).as_posix()
            if 2 * sum(f"def {exercise}(" in text for exercise in exercises) > len(exercises):
                answers[name] = Code.of_script(name, text)
    return answers


def copy_notices(store: Store) -> list[str]:
    """Quick enough for every run, because it finds only copies with the lines unchanged."""
    answers = bundled_answers(store.assignment, store.outline().exercises)
    files = [_code_lines(code.main.cells[0].text) for code in answers.values()]
    copiers = []
    for summary in store.summaries() if files else ():
        student = summary.identity.student
        if code := store.code(student):
            cells = (cell for source in (code.main, *code.helpers) for cell in source.cells)
            own = set(_lines("\n".join(cell.text for cell in cells)))
            if any(_size(lines & own) >= COPIED * _size(lines) for lines in files):
                copiers.append(student)
    if not copiers:
        return []
    return [
        f"These handed in the public answers that come with lossgrade: {some_of(copiers)}. "
        "No mark was changed. `grade similar` shows the code, and finds disguised copies too."
    ]


def _lines(text: str) -> list[str]:
    return text.replace(" ", "").replace("\t", "").split("\n")


def _code_lines(text: str) -> set[str]:
    lines = _lines(text)
    return {
        line
        for tokens, first, last, indented in statements(text)
        if indented and len(tokens) > 1
        for line in lines[first - 1 : last]
    }


def _size(lines: set[str]) -> int:
    return sum(map(len, lines))
