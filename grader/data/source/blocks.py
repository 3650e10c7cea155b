"""Finds the stretches of Python in a notebook or script, undoing cell magics and exports."""

import ast
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from grader.data.source.code import Excerpt, Location, Source
from grader.data.source.compiling import BAD_CODE
from grader.text import printable

COLAB_NOTE = "# Commented out IPython magic"
_COLAB_CELL = re.compile(rf"^{COLAB_NOTE}.*\n((?:# ?\n)*# %%.*(?:\n#.*)*)", re.M)
_EXPORTED_CELL = re.compile(r"^get_ipython\(\)\.run_cell_magic\((.*)\)[ \t]*$", re.M)
_EXPORTED_LINE = re.compile(
    r"""get_ipython\(\)\.run_line_magic\('(time|run|pylab|reset)', ['"](.*)['"]\)$""", re.M
)
_PROMPT = re.compile(r"^[ \t]*(?:>>>|\.\.\.)(?: |$)", re.M)
_CELL_MAGIC = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]*(%%(\w+)(.*))")
_FIRST_INDENT = re.compile(r"^([ \t]*)[^\s#]", re.M)
_UNINDENTED = re.compile(r"^[^\s#]", re.M)
_RUNS_ITS_BODY = {"time", "capture", "prun"}
_SHOWN_WIDTH = 200
_EXCERPT_LENGTH = 20_000


class Block(Struct, frozen=True):
    """Python text whose first line is line `offset + 1` of `original`, a cell or a script."""

    text: str
    original: str
    path: str
    cell: int | None
    offset: int = 0
    quoted_at: int | None = None  # the script's line, when the block is a string on that line
    writes: str | None = None  # the file that %%writefile makes of this block
    appends: bool = False
    ignored: str = ""  # the kind of cell, if Jupyter would not keep what it defines

    @property
    def filename(self) -> str:
        """What its code objects are called. No two cells share one."""
        cell = f", cell {self.cell}" if self.cell else ""
        quoted = f", line {self.quoted_at}" if self.quoted_at else ""
        return f"<{printable(self.path)}{cell}{quoted}>"

    def locate(self, line: int, function: str = "") -> Location:
        text = "".join(self.original.split("\n", line)[line - 1 : line]).strip()
        shown = printable(text[:_SHOWN_WIDTH])
        return Location(
            self.path, self.quoted_at or line, self.cell, shown, function[:_SHOWN_WIDTH]
        )

    def excerpt(self, first: int, last: int, function: str) -> Excerpt:
        lines = self.original.split("\n", last)[first - 1 : last]
        while len(lines) > 1 and (not lines[-1].strip() or lines[-1].startswith("#")):
            if self.text.split("\n")[first + len(lines) - 2 - self.offset].strip()[:1] not in "#":
                break  # code that Colab commented out
            lines.pop()
        return Excerpt(self.locate(first, function), printable("\n".join(lines)[:_EXCERPT_LENGTH]))


def blocks_of(source: Source) -> Iterator[Block]:
    for cell in source.cells:
        text = cell.text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        python = re.sub(r"(?m)^[ \t]*\f+", "", text) if "\f" in text else text
        block = Block(python, text, source.path, cell.number)
        if cell.kind != "code":
            yield replace(block, ignored=cell.kind.replace("markdown", "Markdown"))
        elif cell.number is None:
            yield from _script_blocks(block)
        else:
            yield _cell_block(block)


def python_in(cell: str) -> str:
    """What a cell's own magic leaves to run as Python, with every line in its place."""
    block = _cell_block(Block(cell, cell, "", None))
    return "" if block.ignored else "\n" * block.offset + block.text


def _cell_block(block: Block) -> Block:
    while magic := _CELL_MAGIC.match(block.text):
        name, words = magic[2], magic[3].split()
        block = _part(block, magic.end() + 1, len(block.text))
        if name in ("writefile", "file") and words:
            appends = words[0] in ("-a", "--append")
            block = replace(block, writes=words[-1].strip("'\""), appends=appends)
        elif name not in _RUNS_ITS_BODY:
            return replace(block, ignored=f"%%{name}")
    if block.text.lstrip().startswith(">>> "):
        block = replace(block, text=_PROMPT.sub("", block.text))
    return _dedented(block)


def _script_blocks(block: Block) -> Iterator[Block]:
    if "run_line_magic" in block.text:
        block = replace(block, text=_EXPORTED_LINE.sub(_as_typed, block.text))
    if not _UNINDENTED.search(block.text):
        block = _dedented(block)
    position = 0
    for start, end, cell in sorted(_hidden_cells(block), key=lambda found: found[0]):
        yield _part(block, position, start)
        yield _cell_block(cell)
        position = end
    yield _part(block, position, len(block.text))


def _as_typed(call: re.Match[str]) -> str:
    argument = re.sub(r"\\([\\'])", r"\1", call[2])
    return f"%{call[1]} {argument}"


def _hidden_cells(block: Block) -> Iterator[tuple[int, int, Block]]:
    """Cells under a cell magic, which Colab comments out and nbconvert turns into strings."""
    if COLAB_NOTE in block.text:
        for match in _COLAB_CELL.finditer(block.text):
            cell = _part(block, *match.span(1))
            yield *match.span(1), replace(cell, text=re.sub(r"(?m)^# ?", "", cell.text))
    if "run_cell_magic" in block.text:
        for match in _EXPORTED_CELL.finditer(block.text):
            try:
                name, arguments, body = ast.literal_eval(match[1])
                text = "%%" + name + " " + arguments + "\n" + body.replace("\r", "")
            except (*BAD_CODE, TypeError, AttributeError):
                continue
            line = block.text.count("\n", 0, match.start()) + 1
            yield *match.span(), Block(text, text, block.path, None, quoted_at=line)


def _part(block: Block, start: int, end: int) -> Block:
    offset = block.offset + block.text.count("\n", 0, start)
    return replace(block, text=block.text[start:end], offset=offset)


def _dedented(block: Block) -> Block:
    """As in IPython, the first line's indent is taken off every line that has it."""
    first = _FIRST_INDENT.search(block.text)
    if not first or not first[1]:
        return block
    return replace(block, text=("\n" + block.text).replace("\n" + first[1], "\n")[1:])
