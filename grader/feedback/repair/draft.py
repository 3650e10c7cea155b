"""The student's code with some edits made."""

import ast
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace

from grader.data.source.blocks import Block
from grader.data.source.code import Code, Source
from grader.data.source.compiling import BAD_CODE
from grader.feedback.repair.definition import Definition, Span, spliced
from grader.feedback.repair.edits.edit import RARE, Edit
from grader.worker.protocol.trials import HOLE, NUMPY, Patch, Place

_LONGEST = 8000  # characters of one definition


@dataclass(frozen=True)
class EditedCode:
    places: tuple[Place, ...]
    texts: tuple[str, ...]  # one for each place
    edits: tuple[tuple[int, Edit], ...] = ()  # in order, each with the number of its text

    @property
    def patch(self) -> Patch:
        numbers = sorted({number for number, _ in self.edits})
        return tuple((self.places[number], self.texts[number]) for number in numbers)

    @property
    def is_usual(self) -> bool:
        """Whether its edits are common ones, and of one kind."""
        edits = [edit for _, edit in self.edits]
        return all(edit.cost < RARE and edit.kind is edits[0].kind for edit in edits)

    def definitions(self) -> list[Definition]:
        return [Definition(n, *each) for n, each in enumerate(zip(self.places, self.texts))]

    def edited(self, number: int, edit: Edit) -> "EditedCode":
        texts = list(self.texts)
        texts[number] = spliced(texts[number], edit.splices)
        return EditedCode(self.places, tuple(texts), (*self.edits, (number, edit)))

    def applied_to(self, code: Code, blocks: Mapping[str, Block]) -> Code:
        """The files as they would be if the student had made the edits."""
        sources = {source.path: source for source in (*code.helpers, code.main)}
        for (filename, first, last), text in sorted(self.patch, reverse=True):
            block = blocks[filename]
            cells = list(sources[block.path].cells)
            at = [cell.number for cell in cells].index(block.cell)
            rows = cells[at].text.split("\n")
            indent = rows[first - 1].removesuffix(rows[first - 1].lstrip())
            new = text.replace(NUMPY, "__import__('numpy')").splitlines()
            rows[first - 1 : last] = [indent + row for row in new]
            cells[at] = replace(cells[at], text="\n".join(rows))
            sources[block.path] = Source(block.path, tuple(cells))
        return replace(code, main=sources.pop(code.main.path), helpers=tuple(sources.values()))

    def with_text(self, number: int, text: str) -> Patch:
        """A patch that starts with that text."""
        place = self.places[number]
        return (place, text), *(each for each in self.patch if each[0] != place)

    def with_hole(self, number: int, hole: Span) -> Patch:
        text = self.texts[number]
        # An inner function keeps only those outer variables that it names.
        kept = f" if 1 else ({text[slice(*hole)]})" if text.count("def ") > 1 else ""
        return self.with_text(number, spliced(text, [(*hole, f"({HOLE}(){kept})")]))

    def original_span(self, step: int, span: Span) -> Span:
        """Where a span, as edit number `step` saw it, lies in the student's own text."""
        for number, edit in reversed(self.edits[:step]):
            if number == self.edits[step][0]:
                span = _undone(edit, span[0], False), _undone(edit, span[1], True)
        return span


def first_draft(places: Iterable[Place], blocks: Mapping[str, Block]) -> EditedCode:
    """The text comes from the grader's own copy, so a worker can put nothing into a report."""
    texts = {}
    for place in places:
        block = blocks[place[0]]
        rows = block.text.split("\n")[place[1] - block.offset - 1 : place[2] - block.offset]
        with suppress(*BAD_CODE):
            if len(text := "\n".join(rows) + "\n") < _LONGEST and len(ast.parse(text).body) == 1:
                texts[place] = text
    return EditedCode(tuple(texts), tuple(texts.values()))


def _undone(edit: Edit, offset: int, is_end: bool) -> int:
    growth = 0
    for start, end, text in edit.splices:
        if offset - growth < start + is_end:
            break
        if offset - growth < start + len(text) + is_end:  # inside the new text
            return (edit.focus[0] if start == end else (start, end))[is_end]
        growth += len(text) - (end - start)
    return offset - growth
