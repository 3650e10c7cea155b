"""Finds the answers to the questions that are marked by hand.

An answer is what lies between two texts of the handed-out notebook. Texts are compared by their
words alone. Cell ids and metadata are not used, since editors drop and copy them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.json import encode

from grader.intake import names
from grader.intake.document import ShownCell, read_document
from grader.intake.keeping import ATTACHMENTS
from grader.results.attempt import Answer, Passage, digest_of
from grader.results.outline import Question

_ENOUGH_WORDS = 8  # of a long text's start or end, to know it when the rest was edited
_MOST_DOCUMENTS = 20
_EXERCISE = re.compile(r"^\*\*Exercise: `", re.MULTILINE)


class _Place(NamedTuple):
    cell: int  # from 0
    offset: int


class _Span(NamedTuple):
    start: _Place
    end: _Place


def find_answers(
    questions: Sequence[Question], files: Mapping[str, bytes], graded: str
) -> dict[str, Answer]:
    """Takes each answer from the first file that has one, starting with the graded file."""
    paths = [path for path in files if path == graded or names.suffix(path) in names.CODE]
    paths.sort(key=lambda path: (path != graded, names.suffix(path) != ".ipynb"))
    written: dict[str, tuple[str, list[tuple[ShownCell, Passage]]]] = {}
    for path in paths[:_MOST_DOCUMENTS]:
        cells = read_document(path, files[path])
        for question, span in _spans(questions, cells):
            if not written.get(question.name, ("", []))[1]:
                written[question.name] = path, list(_passages(question, cells, span))
        if len(written) == len(questions) and all(parts for _, parts in written.values()):
            break
    answers = {}
    for question in questions:
        path, parts = written.get(question.name, ("", []))
        texts = [cell.text[part.start : part.end] for cell, part in parts]
        attached = _attachments(question, questions, files, "\n".join(texts), bool(parts))
        # Indentation means something in code, and so may a line break in Markdown.
        content = [
            ([line.rstrip() for line in text.split("\n")], cell.outputs, cell.attachments)
            for text, (cell, _) in zip(texts, parts)
        ]
        attachments = [digest_of(files[each]) for each in attached]
        answers[question.name] = Answer(
            digest_of(encode([content, attachments], order="sorted")) if parts or attached else "",
            path,
            tuple(part for _, part in parts),
            attached,
            located=bool(path or attached),
        )
    return answers


def _spans(
    questions: Sequence[Question], cells: Sequence[ShownCell]
) -> Iterator[tuple[Question, _Span]]:
    top, bottom = _Place(0, 0), _Place(len(cells), 0)
    openings: list[tuple[Question, _Span]] = []
    position = top
    for question in questions:
        text = question.after or question.opening
        # Onwards first, since several questions may have the same words.
        found = _find(text, cells, position) or _find(text, cells, top)
        if found and all(found != other for _, other in openings):
            openings.append((question, found))
            position = found.end
    borders = [opening.start for _, opening in openings]
    borders += [_Place(n, 0) for n, cell in enumerate(cells) if _EXERCISE.match(cell.text)]
    for question, opening in openings:
        end = min((border for border in borders if border >= opening.end), default=bottom)
        start = opening.end
        if not question.after and (prompt := _find(question.prompt, cells, start)):
            between = cells[start.cell].text[start.offset : prompt.start.offset]
            if prompt.start.cell == start.cell and not _words(between):
                start = prompt.end
        closing = _find(question.until or question.closing, cells, start)
        yield question, _Span(start, min(end, closing.start) if closing else end)


def _find(text: str, cells: Sequence[ShownCell], after: _Place) -> _Span | None:
    """From the start of the text's first line to the end of its last word and its brackets."""
    for pattern in _patterns(text):
        for number in range(after.cell, len(cells)):
            offset = after.offset if number == after.cell else 0
            if match := pattern.search(cells[number].text, offset):
                return _Span(_Place(number, match.start()), _Place(number, match.end()))
    return None


@lru_cache(maxsize=1024)
def _patterns(text: str) -> list[re.Pattern[str]]:
    def phrase(words: Sequence[str]) -> str:
        return r"\W+".join(map(re.escape, words))

    if not (words := _words(text)):
        return []
    phrases = [phrase(words)]
    if len(words) > 2 * _ENOUGH_WORDS:
        first, last = phrase(words[:_ENOUGH_WORDS]), phrase(words[-_ENOUGH_WORDS:])
        phrases += [rf"{first}[\s\S]{{0,{2 * len(text)}}}?{last}", first]
    # What follows the last word in the text itself, such as `$?**`, is no part of the answer.
    tail = re.split(r"\w", text)[-1].strip()
    ending = rf"(?!\w)(?:\s*{re.escape(tail)})?[*_`.:?]*(?: \([\d.]+ points\))?"
    return [re.compile(rf"(?mi)^[^\w\n]{{0,40}}{each}{ending}") for each in phrases]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _passages(
    question: Question, cells: Sequence[ShownCell], span: _Span
) -> Iterator[tuple[ShownCell, Passage]]:
    placeholder = re.findall(r"[^\W_]+", (question.placeholder or question.invitation).casefold())
    for number in range(span.start.cell, min(span.end.cell + 1, len(cells))):
        cell = cells[number]
        start = span.start.offset if number == span.start.cell else 0
        end = span.end.offset if number == span.end.cell else len(cell.text)
        text = cell.text[start:end]
        if not text.strip(" \t\n#") or (
            re.findall(r"[^\W_]+", text.casefold()) == placeholder
            and not re.search(r"[=<>$]", text)
        ):
            continue
        start += len(text) - len(text.lstrip("\n"))
        yield cell, Passage(cell.number, start, end - (len(text) - len(text.rstrip())))


def _attachments(
    question: Question,
    questions: Sequence[Question],
    files: Mapping[str, bytes],
    text: str,
    is_written: bool,
) -> tuple[str, ...]:
    """Those that are named after the question or in its answer. Failing any answer, all others."""

    def is_named_after(path: str, name: str) -> bool:
        parts = r"[\W_]*".join(re.findall(r"[^\W_]+", names.fold(name)))
        return bool(re.search(rf"(?<![^\W_]){parts}(?![^\W_])", names.fold(path)))

    paths = [path for path in files if names.suffix(path) in ATTACHMENTS]
    own = [p for p in paths if is_named_after(p, question.name) or p.rpartition("/")[2] in text]
    if own or (is_written and question.answer != "file"):
        return tuple(own)
    return tuple(p for p in paths if not any(is_named_after(p, q.name) for q in questions))
