"""Reads tables as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

from msgspec import Struct

from grader.errors import UsageError
from grader.text import decode, one_line

MAX_BYTES = 50_000_000
_HEADER_WITHIN = 50  # rows
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")


class Place(Struct, frozen=True):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path.name}, line {self.line}"

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.line}: {one_line(cause)}")


class Row(Struct, frozen=True):
    place: Place
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """Trimmed, and empty for a column that the table or the row lacks."""
        if column is None or column >= len(self.cells):
            return ""
        return _INVISIBLE.sub("", self.cells[column]).strip()


class Table(Struct, frozen=True):
    header: Row
    rows: list[Row]

    def columns(self, names: Sequence[str]) -> list[int]:
        """The columns headed by any of `names`, in the order of `names`."""
        heads = [squash(cell) for cell in self.header.cells]
        return [i for name in map(squash, names) for i, head in enumerate(heads) if head == name]

    def column(self, *names: str) -> int | None:
        return next(iter(self.columns(names)), None)


def squash(text: str) -> str:
    """Without case, spaces or punctuation, and with one spelling for each letter."""
    return re.sub(r"[\s!-/:-@\[-`{-~’\ufeff]", "", unicodedata.normalize("NFKC", text).casefold())


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
    if data.startswith(_WORKBOOKS):
        raise UsageError(f'{path} is a workbook or an archive. Save it as "CSV UTF-8".')
    return decode(data)


def read_table(path: Path, is_header: Callable[[Table], bool], expected: str) -> Table:
    """`is_header` sees a candidate row and the next. The widest reading that it accepts wins."""
    text = read_text(path)
    if not text.strip():
        return Table(Row(Place(path, 1), []), [])
    readings = []
    for delimiter in ",;\t|":
        first = list(islice(_rows(path, text, delimiter, strict=False), _HEADER_WITHIN))
        for i, row in enumerate(first):
            if is_header(Table(row, first[i + 1 : i + 2])):
                width = sum(map(bool, row.cells))
                readings.append((width, delimiter, row))
                if width > 1:  # a lone cell may be a title
                    break
    if not readings:
        raise UsageError(f"{path} has no header row that names {expected}. Add one.")
    _, delimiter, header = max(readings, key=lambda reading: reading[0])
    rows = _rows(path, text, delimiter, strict=True)
    below = (row for row in rows if row.place.line > header.place.line)
    return Table(header, [row for row in below if row.cells != header.cells])


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    # Spaces after a closing quote are harmless, but a strict reader refuses them.
    text = re.sub(r'" +(?=[,;\t|]|\r|$)', '"', text, flags=re.MULTILINE)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if "".join(cells).strip() and not cells[0].startswith(("# ", "```")):
                yield Row(Place(path, line), cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise Place(path, line).error(f"check the quotation marks ({error}).") from None


def read_records(
    path: Path, headings: Mapping[str, Sequence[str]], optional: Sequence[str]
) -> Iterator[tuple[Place, dict[str, str]]]:
    """The rows of a file that the instructor types, by field. An absent file has none."""
    if not path.exists():
        return
    required = [field for field in headings if field not in optional]
    table = read_table(
        path,
        lambda table: all(table.columns(headings[field]) for field in required),
        f"the columns {', '.join(headings)}",
    )
    columns = {field: table.column(*names) for field, names in headings.items()}
    width = max((i + 1 for i, cell in enumerate(table.header.cells) if cell.strip()), default=0)
    for row in table.rows:
        record = {field: row[column] for field, column in columns.items()}
        if extra := [row[i] for i in range(width, len(row.cells)) if row[i]]:
            if columns["comment"] != width - 1 or record["comment"].isdigit():
                raise row.place.error(
                    "there are more cells than columns. Put quotes around a value with a comma."
                )
            record["comment"] = ", ".join([record["comment"], *extra])
        yield row.place, record


def parse_number(text: str) -> float | None:
    """An unsigned number with a decimal point or comma."""
    text = unicodedata.normalize("NFKC", text).strip()
    number = re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?", text)
    return float(text.replace(",", ".")) if number else None
