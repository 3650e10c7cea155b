"""Finds the answers to the questions that are marked by hand.

An answer is what lies between two texts of the handed-out notebook. Texts are compared by their
words alone. Cell ids and metadata are not used, since editors drop and copy them.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from msgspec.json import encode

from grader.data.results.attempt import AnswerLocation, Passage, digest_of
from grader.data.results.outline import Question
from grader.data.uploads import names
from grader.exercises.course.notebook_starter import WRITE_HERE
from grader.submissions.document import ShownCell, read_document
from grader.submissions.keeping import ATTACHMENTS

_ENOUGH_WORDS = 8  # of a long text's start or end, to know it when the rest was edited
_MOST_DOCUMENTS = 20
_EXERCISE = re.compile(r"^\*\*Exercise: `", re.MULTILINE)


class _Place(NamedTuple):
    cell: int  # from 0
    offset: int


class _Span(NamedTuple):
    start: _Place
    end: _Place


class _Written(NamedTuple):
    path: str = ""
    parts: Sequence[tuple[ShownCell, Passage]] = ()
    below: Sequence[tuple[ShownCell, Passage]] = ()  # just past the answer's end


def find_answers(
    questions: Sequence[Question], files: Mapping[str, bytes], graded: str
) -> dict[str, AnswerLocation]:
    """Takes each answer from the first file that has one, starting with the graded file."""
    paths = [path for path in files if path == graded or names.suffix(path) in names.CODE]
    paths.sort(key=lambda path: (path != graded, names.suffix(path) != ".ipynb"))
    found = {question.name: _Written() for question in questions}
    for path in paths[:_MOST_DOCUMENTS]:
        cells = read_document(path, files[path])
        for question, span, below in _spans(questions, cells):
            known, parts = found[question.name], list(_passages(question, cells, span))
            if not known.path or (parts and not known.parts):
                found[question.name] = _Written(
                    path, parts, list(_passages(question, cells, below))
                )
        if all(each.parts for each in found.values()):
            break
    return {each.name: _answer(each, questions, files, found[each.name]) for each in questions}


def _answer(
    question: Question, questions: Sequence[Question], files: Mapping[str, bytes], found: _Written
) -> AnswerLocation:
    parts = found.parts or found.below
    texts = [cell.text[part.start : part.end] for cell, part in parts]
    own_text = "\n".join(texts) if found.parts else ""
    attached = _attachments(question, questions, files, own_text, bool(found.parts))
    # A lost answer may be anywhere in the files, and a blank one just below its place. Students
    # count as identical only if all of that is.
    looked_at = attached if found.path or attached else files
    content = [
        ([line.rstrip() for line in text.split("\n")], cell.outputs, cell.attachments)
        for text, (cell, _) in zip(texts, parts)
    ]
    digests = [digest_of(files[path]) for path in looked_at]
    return AnswerLocation(
        digest_of(encode([bool(found.parts), content, digests], order="sorted")),
        found.path,
        tuple(part for _, part in found.parts),
        attached,
        () if found.parts else tuple(part for _, part in found.below),
    )


def _spans(
    questions: Sequence[Question], cells: Sequence[ShownCell]
) -> Iterator[tuple[Question, _Span, _Span]]:
    """Each question that is there, with its answer and the cell that follows that."""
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
        below = _Span(end, end)
        if closing and closing.start < end:
            if not question.until:
                below = _Span(closing.end, min(end, _Place(closing.end.cell + 2, 0)))
            end = closing.start
        yield question, _Span(start, end), below


def _find(text: str, cells: Sequence[ShownCell], after: _Place) -> _Span | None:
    """Where a text is, from the start of its first line to the end of its closing marks."""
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
    tail = r"[\s#]*".join(map(re.escape, "".join(re.split(r"\w", text)[-1].split())[:40]))
    ending = rf"(?!\w)(?:\s*{tail})?[*_`.:?]*(?: \([\d.]+ points\))?"
    return [re.compile(rf"(?mi)^[^\w\n]{{0,40}}{each}{ending}") for each in phrases]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text)


def _passages(
    question: Question, cells: Sequence[ShownCell], span: _Span
) -> Iterator[tuple[ShownCell, Passage]]:
    for number in range(span.start.cell, min(span.end.cell + 1, len(cells))):
        cell = cells[number]
        start = span.start.offset if number == span.start.cell else 0
        end = span.end.offset if number == span.end.cell else len(cell.text)
        text = cell.text[start:end]
        if _is_blank(text, question.placeholder or question.invitation):
            continue
        start += len(text) - len(text.lstrip("\n"))
        yield cell, Passage(cell.number, start, end - (len(text) - len(text.rstrip())))


def _is_blank(text: str, placeholder: str) -> bool:
    """Whether it is as it was handed out, here or by the tool that the notebook came from."""
    if not text.strip(" \t\n#") or text.split() in (placeholder.split(), WRITE_HERE.split()):
        return True
    own, given = (re.findall(r"[^\W_]+", each.casefold()) for each in (text, placeholder))
    return own == given and not re.search(r"[=<>$]", text)


def _attachments(
    question: Question,
    questions: Sequence[Question],
    files: Mapping[str, bytes],
    text: str,
    is_written: bool,
) -> tuple[str, ...]:
    """The files that are named after the question or in its answer. Failing those, the rest."""

    def is_named_after(path: str, name: str) -> bool:
        parts = r"[\W_]*".join(re.findall(r"[^\W_]+", names.fold(name)))
        return bool(re.search(rf"(?<![^\W_]){parts}(?![^\W_])", names.fold(path)))

    paths = [path for path in files if names.suffix(path) in ATTACHMENTS]
    own = [p for p in paths if is_named_after(p, question.name) or p.rpartition("/")[2] in text]
    if own or (is_written and question.answer != "file"):
        return tuple(own)
    return tuple(p for p in paths if not any(is_named_after(p, q.name) for q in questions))
