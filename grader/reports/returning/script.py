"""A student's script with feedback in comments. No line moves, so line numbers stay true."""

import io
import re
import textwrap
import tokenize
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from grader.data.source.code import Location
from grader.data.source.notebooks import with_bare_newlines
from grader.reports.plain import LABEL_WIDTH, labelled
from grader.reports.returning.sections import Letter, Section
from grader.text import decode_source, one_line, printable

_WIDTH = 98
_RULE = f"# {' FEEDBACK ':=^{_WIDTH}}"
_POINTER = "  # <-- FEEDBACK"
_EARLIER = re.compile(rf"{_POINTER} .*end of this file$|\n+{_RULE}\n(#.*\n?)*\s*\Z", re.M)
_CODING = re.compile(r"\A((?:.*\n)??[ \t\f]*#.*?coding[:=][ \t]*)[-\w.]+")


def annotated(content: bytes, path: str, letter: Letter) -> bytes:
    """Saves it in UTF-8, and drops earlier feedback that the student handed in again."""
    original = decode_source(content)
    text = _EARLIER.sub("", with_bare_newlines(original))
    lines = _CODING.sub(r"\1utf-8", text).rstrip("\n").split("\n")
    free = _lines_that_can_take_a_comment(lines)
    pointers: dict[int, list[int]] = defaultdict(list)
    report = [_RULE, *_comments(letter.summary, "")]
    for number, section in enumerate(letter.sections, 1):
        report += ["#", *_comments(section, f"[{number}] ")]
        found = (_line_of(place, lines) for place in section.places if place.file == path)
        for line in {next((n for n in free if n >= at), 0) for at in found if at}:
            pointers[line].append(number)
    for line in free:
        if numbers := pointers.get(line):
            listed = " ".join(f"[{number}]" for number in numbers)
            lines[line - 1] += f"{_POINTER} {listed}, at the end of this file"
        elif line == free[0]:
            lines[line - 1] += f"{_POINTER} is at the end of this file"
    newline = "\r\n" if "\r\n" in original else "\n"
    return newline.join([*lines, "", "", *report, ""]).encode(errors="backslashreplace")


def _lines_that_can_take_a_comment(lines: list[str]) -> list[int]:
    """The lines that hold code, and end neither inside a string nor in a backslash."""
    ends = []
    with suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO("\n".join([*lines, ""])).readline):
            if token.type in (tokenize.NEWLINE, tokenize.NL) and token.start[0] <= len(lines):
                ends.append(token.start[0])
    return [line for line in ends if lines[line - 1].lstrip()[:1] not in "#!%"]


def _line_of(place: Location, lines: list[str]) -> int | None:
    """A notebook that is saved as text numbers its lines by cell, so there the text must tell."""
    if place.cell is None:
        return place.line
    same = [n for n, line in enumerate(lines, 1) if line.strip() == place.text.strip()]
    return same[0] if len(same) == 1 and place.text.strip() else None


def _comments(section: Section, prefix: str) -> Iterator[str]:
    yield f"# {prefix}{one_line(section.heading)}"
    for fact in section.facts:
        lines = printable(fact.text).split("\n")
        if not fact.verbatim:
            room = _WIDTH - LABEL_WIDTH
            lines = [part for line in lines for part in textwrap.wrap(line, room) or [""]]
        text = labelled(fact._replace(text="\n".join(lines)))
        yield from (f"# {line}".rstrip() for line in text.split("\n"))
