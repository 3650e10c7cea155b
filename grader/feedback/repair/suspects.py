"""Turns a proved repair into lines for the student, and a diff for the instructor."""

import ast
import difflib
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress

from grader.data.results.model import Suspect
from grader.data.source.blocks import Block
from grader.exercises.course.layout import digest
from grader.feedback.repair.clues import never_used
from grader.feedback.repair.definition import Definition, Span
from grader.feedback.repair.draft import EditedCode
from grader.feedback.repair.edits.edit import Edit, Kind
from grader.text import printable
from grader.worker.protocol.trials import NUMPY, Place

_LONGEST = 300  # characters of a line
# Tools of the language, which a beginner may not know and which give no formula away.
_TOOLS = {
    ".where(": "np.where",
    "keepdims=": "keepdims=True",
    ".astype(": ".astype()",
    ".reshape(": ".reshape()",
    "enumerate(": "enumerate",
}


def suspects_of(
    original: EditedCode, repair: EditedCode, blocks: Mapping[str, Block], is_whole: bool
) -> list[Suspect]:
    """One for each line. With a whole repair, the first of each definition carries its diff."""
    found: dict[tuple[int, int], tuple[Span, dict[str, None]]] = {}
    # Beside an edit where the values first go wrong, another may only make up for that one.
    has_origin = any((edit.handicap or 0) < 0 for _, edit in repair.edits)
    for step, (number, edit) in enumerate(repair.edits):
        is_doubtful = (
            edit.handicap is not None and edit.handicap >= 0 and edit.kind is not Kind.COPY
        )
        for focus in () if has_origin and is_doubtful else edit.focus:
            start, end = repair.original_span(step, focus)
            row = original.texts[number].count("\n", 0, start)
            (first, last), changes = found.get((number, row), ((start, end), {}))
            span = min(first, start), max(last, end)
            found[number, row] = span, changes | dict.fromkeys(_advice(original, number, edit))
    suspects, unshown = [], sorted({number for number, _ in repair.edits if is_whole})
    for (number, row), (span, changes) in sorted(found.items()):
        place, text = original.places[number], original.texts[number]
        mended = [n for n in unshown if n == number or not any(n == key[0] for key in found)]
        diff = "\n".join(filter(None, (_diff(original.texts[n], repair.texts[n]) for n in mended)))
        unshown = [n for n in unshown if n not in mended]
        suspects.append(_suspect(blocks[place[0]], place, text, row, span, " ".join(changes), diff))
    return suspects


def _advice(original: EditedCode, number: int, edit: Edit) -> Iterator[str]:
    """The kind of change, and what it brings in that the student did not use."""
    yield edit.kind.value
    text, new = original.texts[number], " ".join(splice[2] for splice in edit.splices)
    yield from (
        f"`{tool}` can help." for word, tool in _TOOLS.items() if word in new and word not in text
    )
    unused = Definition(number, original.places[number], text).never_read if new else {}
    yield from (never_used(name) for name in unused if name in re.findall(r"\w+", new))


def repair_key(original: EditedCode, repair: EditedCode) -> str:
    """Equal where the same whole lines go and come, whatever the variables are called."""
    parts = []
    for before, after in zip(original.texts, repair.texts):
        if before != after:
            assigned = re.findall(r"(?m)^[ \t]*(?:for )?([\w, ]+?) *(?:=|in )", before)
            named = " ".join([*re.findall(r"def \w+\(([^)]*)", before), *assigned])
            variables = list(dict.fromkeys(re.findall(r"\w+", named)))
            parts += [_symbols(before, after, variables), _symbols(after, before, variables)]
    return digest([part.encode(errors="replace") for part in parts])[:12]


def _symbols(text: str, other: str, variables: list[str]) -> str:
    """The lines that `other` lacks, without comments and with a number for each variable."""
    shared = set(other.split("\n"))
    changed = "\n".join(row.partition("#")[0] for row in text.split("\n") if row not in shared)
    words = re.findall(r"\w+|\S", changed.replace(NUMPY, "np"))
    return " ".join(f"${variables.index(w)}" if w in variables else w for w in words)


def _suspect(
    block: Block, place: Place, text: str, row: int, span: Span, change: str, diff: str
) -> Suspect:
    code = Definition(0, place, text)
    around = [
        ln.function.name for ln in code.lines if ln.function and ln.span[0] <= span[0] < ln.span[1]
    ]
    location = block.locate(place[1] + row, around[-1] if around else "")
    own, row_start = text.split("\n")[row], code.row_start(span[0])
    whole = block.original.split("\n")[place[1] + row - 1]
    # A notebook's indent or prompt may have been taken off.
    shift = len(whole) - len(own) - row_start
    cuts = (span[0] + shift, min(span[1] + shift, len(whole))) if whole.endswith(own) else (0, 0)
    start, end = (len(printable(whole[: min(cut, _LONGEST)])) for cut in cuts)
    shown = printable(whole[:_LONGEST])
    return Suspect(
        location.file,
        location.line,
        location.cell,
        shown,
        location.function,
        start,
        end,
        change,
        diff,
    )


def _diff(before: str, after: str) -> str:
    old = before.splitlines()
    new = [row if row in old else _tidied(row) for row in after.splitlines()]
    rows = [row for row in difflib.unified_diff(old, new, n=0, lineterm="") if row[0] in "+-"]
    return printable("\n".join(f"{row[0]} {row[1:][:_LONGEST]}" for row in rows[2:]))


def _tidied(row: str) -> str:
    """Without the needless brackets that edits put around everything."""
    code = row.strip()
    with suppress(SyntaxError):
        code = ast.unparse(ast.parse(f"{code} pass" if code.endswith(":") else code)).split("\n")[0]
    return row.removesuffix(row.lstrip()) + code.replace(NUMPY, "np")
