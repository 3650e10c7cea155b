"""A student's files and answers, made ready for a page."""

import re
from base64 import b64encode
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from io import BytesIO
from textwrap import dedent
from typing import NamedTuple
from urllib.parse import unquote

from markupsafe import Markup, escape
from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from grader.data.results.attempt import Attempt, KeptFile, Passage
from grader.data.results.store import Store
from grader.data.uploads import names
from grader.errors import UsageError
from grader.reports import markup
from grader.submissions.document import ShownCell, read_document
from grader.text import printable

_MEDIA = {
    ".pdf": "application/pdf",
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".svg": "image/svg+xml",
}
MOST_LINES = 5_000  # of one file on a page
_LONGEST_OUTPUT = 20_000
_LONGEST_COLOURED = 100_000
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


class DocumentBlock(NamedTuple):
    """A cell, or a part of one."""

    cell: int | None
    lines: list[Markup]  # as typed, coloured if they are code
    prose: Markup | None  # for Markdown
    outputs: list[Markup]


class Documents:
    """`address` gives the address of the attempt's file with that index."""

    def __init__(self, store: Store, attempt: Attempt, address: Callable[[int], str]) -> None:
        self._store, self._attempt, self._address = store, attempt, address

    def cells(self, file: KeptFile) -> list[ShownCell]:
        return read_document(file.path, self._store.content(file))

    def whole(self, file: KeptFile) -> tuple[list[DocumentBlock], bool]:
        """Also says whether the file's end had to be left off."""
        blocks, room = [], MOST_LINES
        is_code = names.suffix(file.path) in names.CODE
        for cell in self.cells(file):
            lines = cell.text.split("\n")
            blocks.append(self._block(cell, "\n".join(lines[:room]), is_code or bool(cell.number)))
            if (room := room - len(lines)) < 0:
                break
        return blocks, room < 0

    def passages(self, path: str, passages: Sequence[Passage]) -> list[DocumentBlock]:
        file = self._attempt.file(path)
        cells: dict[int | None, ShownCell] = {}
        if file and passages:
            cells = {cell.number: cell for cell in self.cells(file)}
        found = ((cells[part.cell], part) for part in passages if part.cell in cells)
        return [self._answer(cell, cell.text[part.start : part.end]) for cell, part in found]

    def _answer(self, cell: ShownCell, text: str) -> DocumentBlock:
        """Comments with no code among them are the Markdown of a script."""
        block = self._block(cell, text, True)
        if cell.number or not all(
            line.startswith("#") for line in text.split("\n") if line.strip()
        ):
            return block
        written = dedent(re.sub(r"(?m)^#(?: ?%%.*)?", "", text))
        return block._replace(prose=markup.markdown(written, partial(self._image, cell)))

    def _block(self, cell: ShownCell, text: str, may_be_code: bool) -> DocumentBlock:
        images = partial(self._image, cell)
        prose = markup.markdown(text, images) if cell.kind == "markdown" else None
        lines = code_lines(text) if cell.kind == "code" and may_be_code else _plain_lines(text)
        return DocumentBlock(
            cell.number, lines, prose, [_output(each, images) for each in cell.outputs]
        )

    def _image(self, cell: ShownCell, name: str) -> str | None:
        """One that was pasted into the cell or handed in. Nothing is fetched from elsewhere."""
        name = unquote(name)
        if name.startswith("attachment:"):
            return _embedded(cell.attachments.get(name.removeprefix("attachment:"), {}))
        ending = "/" + name.removeprefix("./")
        files = enumerate(self._attempt.files)
        return next((self._address(n) for n, f in files if f"/{f.path}".endswith(ending)), None)


def media_type(file: KeptFile) -> str | None:
    """For a PDF or an image that browsers show."""
    return _MEDIA.get(names.suffix(file.path))


def untitled(pdf: bytes) -> bytes:
    """Without its title and author, which browsers show and students name themselves in."""
    from pypdf import PdfWriter

    try:
        writer, copy = PdfWriter(clone_from=BytesIO(pdf)), BytesIO()
        writer.metadata = None
        writer.root_object.pop("/Metadata", None)
        writer.write(copy)
    except Exception:  # A damaged file raises many kinds, with no common base.
        raise UsageError("This PDF's title cannot be hidden. Show names to open it.") from None
    return copy.getvalue()


def code_lines(text: str) -> list[Markup]:
    if len(text) > _LONGEST_COLOURED:
        return _plain_lines(text)
    coloured = highlight(printable(text), _LEXER, _FORMATTER)
    return [Markup(line) for line in coloured.removesuffix("\n").split("\n")]


def _plain_lines(text: str) -> list[Markup]:
    return [escape(printable(line[:_LONGEST_OUTPUT])) for line in text.split("\n")]


def _output(data: Mapping[str, str], images: markup.Images) -> Markup:
    if source := _embedded(data):
        return Markup('<img class="plot" alt="A plot" src="{}">').format(source)
    for kind in ("text/markdown", "text/latex"):
        if kind in data:
            return markup.markdown(data[kind], images)
    if "text/html" in data and not markup.is_too_long(html := data["text/html"]):
        page = markup.cleaned(html, images)
        if page.striptags() or "<img" in page:
            return page
    text = _COLOUR_CODE.sub("", data.get("text/plain", ""))
    if len(text) > _LONGEST_OUTPUT:
        text = f"{text[: _LONGEST_OUTPUT // 2]}\n...\n{text[-_LONGEST_OUTPUT // 2 :]}"
    last_states = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    shown = printable("\n".join(last_states)) or "This output needs a script, so it is not shown."
    return Markup("<pre>{}</pre>").format(shown)


def _embedded(data: Mapping[str, str]) -> str | None:
    """As an address for an <img>, in which even an SVG's scripts do not run."""
    for kind in _MEDIA.values():
        if kind.startswith("image/") and (content := data.get(kind)):
            if content.lstrip().startswith("<"):
                content = b64encode(content.encode(errors="replace")).decode()
            return f"data:{kind};base64,{''.join(content.split())}"
    return None
