"""Reads tables as people and spreadsheets save them."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import TypeVar

from msgspec import Struct

from grader.data.tables import workbook
from grader.errors import UsageError
from grader.text import decode, one_line

MAX_BYTES = 50_000_000
_HEADER_WITHIN = 50  # rows
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u2060\ufeff]")
_NOT_ASCII = re.compile("[^\0-\x7f]")
_WORDS_TO_CHECK = 10
_T = TypeVar("_T")


class TablePlace(Struct, frozen=True):
    path: Path
    line: int

    def __str__(self) -> str:
        return f"{self.path.name}, line {self.line}"

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.path}, line {self.line}: {one_line(cause)}")


class Row(Struct, frozen=True):
    place: TablePlace
    cells: list[str]

    def __getitem__(self, column: int | None) -> str:
        """Trimmed, and empty for a column that the table or the row lacks."""
        if column is None or column >= len(self.cells):
            return ""
        return _INVISIBLE.sub("", self.cells[column]).strip()

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))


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
    """The text without case, spaces or punctuation, and with one spelling for each letter."""
    return re.sub(r"[\s!-/:-@\[-`{-~’\ufeff]", "", unicodedata.normalize("NFKC", text).casefold())


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over the limit of {MAX_BYTES // 10**6} MB.")
    return data


def read_text(path: Path) -> str:
    return _text(path, read_bytes(path))


def _text(path: Path, data: bytes) -> str:
    text = decode(data)
    if "\0" in text or text.startswith(("%PDF", "{\\rtf")):
        raise UsageError(f"{path} is not plain text. Save it as text in UTF-8.")
    return text


def encoding_notice(path: Path) -> str | None:
    """An old encoding can only be guessed, so this shows what was read, with the most letters."""
    data = read_bytes(path)
    if data.startswith(workbook.SIGNATURES) or b"\0" in data:
        return None
    if data.decode(errors="replace").encode() == data:
        return None
    words = {word: set(_NOT_ASCII.findall(word)) for word in re.split(r'[\s,;"]+', decode(data))}
    unseen, shown = set().union(*words.values()), list[str]()
    while unseen and len(shown) < _WORDS_TO_CHECK:
        shown.append(max(words, key=lambda word: len(words[word] & unseen)))
        unseen -= words[shown[-1]]
    return (
        f"{path.name} is not in UTF-8, so its encoding was guessed. If any of this is misspelt, "
        f'save the file as "CSV UTF-8" or .xlsx: {one_line(", ".join(w[:40] for w in shown))}.'
    )


def read_table(path: Path, is_header: Callable[[Table], bool], expected: str) -> Table:
    """Reads a text file or a workbook. `is_header` sees a candidate row and the next few."""
    data = read_bytes(path)
    if data.startswith(workbook.SIGNATURES):
        table = _in_workbook(path, data, is_header)
    else:
        table = _in_text(path, _text(path, data), is_header)
    if table is None:
        raise UsageError(f"{path} has no header row that names {expected}. Add one.")
    return table


def _in_text(path: Path, text: str, is_header: Callable[[Table], bool]) -> Table | None:
    """The delimiter that gives the widest header wins."""
    if not text.strip():
        return Table(Row(TablePlace(path, 1), []), [])
    found = {d: _header(_rows(path, text, d, strict=False), is_header) for d in ",;\t|"}
    headers = {delimiter: header for delimiter, header in found.items() if header}
    if not headers:
        return None
    delimiter = max(headers, key=lambda delimiter: headers[delimiter].width)
    return _below(headers[delimiter], _rows(path, text, delimiter, strict=True))


def _in_workbook(path: Path, data: bytes, is_header: Callable[[Table], bool]) -> Table | None:
    tables = {}
    for name, sheet in workbook.read_workbook(path, data).items():
        rows = [Row(TablePlace(path, number), cells) for number, cells in sheet]
        rows = [row for row in rows if _holds_data(row.cells)]
        if header := _header(rows, is_header):
            tables[name] = _below(header, rows)
    filled = [name for name, table in tables.items() if table.rows]
    if len(filled) > 1:
        raise UsageError(
            f"{path} has a table on each of the sheets {one_line(', '.join(filled))}. "
            "Put the rows that count on one sheet, and hide the others."
        )
    return tables[filled[0]] if filled else next(iter(tables.values()), None)


def _header(rows: Iterable[Row], is_header: Callable[[Table], bool]) -> Row | None:
    first = list(islice(rows, _HEADER_WITHIN))
    found = [row for i, row in enumerate(first) if is_header(Table(row, first[i + 1 : i + 6]))]
    wide = (row for row in found if row.width > 1)  # a lone cell may be a title
    return next(wide, found[0] if found else None)


def _below(header: Row, rows: Iterable[Row]) -> Table:
    below = (row for row in rows if row.place.line > header.place.line)
    return Table(header, [row for row in below if row.cells != header.cells])


def _holds_data(cells: list[str]) -> bool:
    return bool("".join(cells).strip()) and not cells[0].startswith(("# ", "```"))


def _rows(path: Path, text: str, delimiter: str, strict: bool) -> Iterator[Row]:
    # Spaces after a closing quote are harmless, but a strict reader refuses them.
    text = re.sub(r'" +(?=[,;\t|]|\r|$)', '"', text, flags=re.MULTILINE)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            if _holds_data(cells):
                yield Row(TablePlace(path, line), cells)
            line = reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise TablePlace(path, line).error(f"check the quotation marks ({error}).") from None


def saved_copies(path: Path) -> list[Path]:
    """What "Save as" makes of one of the instructor's files, such as overrides.xlsx."""
    copy = re.compile(rf"{re.escape(path.stem)}(\.csv|\.txt)?\.(xlsx|csv|tsv|txt)", re.IGNORECASE)
    return sorted(p for p in path.parent.glob("*.*") if p != path and copy.fullmatch(p.name))


def read_any_copy(
    path: Path, read: Callable[[Path], list[tuple[TablePlace, _T]]]
) -> list[tuple[TablePlace, _T]]:
    """The entries of the file or, if it is still blank, of its copy. No entry is passed over."""
    found = [entries for p in (path, *saved_copies(path)) if p.is_file() and (entries := read(p))]
    for entries in found[1:]:
        if [value for _, value in entries] != [value for _, value in found[0]]:
            first, second = found[0][0][0].path, entries[0][0].path
            raise UsageError(f"{first} and {second.name} differ. Keep only one of them there.")
    if not found:
        for suffix in (".xls", ".ods", ".numbers", ".rtf", ".docx"):
            if (other := path.with_suffix(suffix)).exists():
                raise UsageError(f"{other} cannot be read. Save it as {path.name}.")
    return found[0] if found else []


def read_records(
    path: Path, headings: Mapping[str, Sequence[str]], optional: Sequence[str], closed: bool = False
) -> list[tuple[TablePlace, dict[str, str]]]:
    """The rows of a file that the instructor types, by field. An absent file has none.

    A `closed` table may have no other columns, since a misspelt one would be passed over.
    """
    return read_any_copy(path, lambda copy: list(_records(copy, headings, optional, closed)))


def _records(
    path: Path, headings: Mapping[str, Sequence[str]], optional: Sequence[str], closed: bool
) -> Iterator[tuple[TablePlace, dict[str, str]]]:
    required = [field for field in headings if field not in optional]
    table = read_table(
        path,
        lambda table: all(table.columns(headings[field]) for field in required),
        f"the columns {', '.join(headings)}",
    )
    known = {"", *(squash(name) for names in headings.values() for name in names)}
    if closed and (odd := [cell for cell in table.header.cells if squash(cell) not in known]):
        raise table.header.place.error(f"{odd[0]!r} is none of {', '.join(headings)}.")
    columns = {field: table.column(*names) for field, names in headings.items()}
    values = [table.columns(headings[f]) for f in headings if f not in ("student", "comment")]
    width = max((i + 1 for i, cell in enumerate(table.header.cells) if cell.strip()), default=0)
    for row in table.rows:
        for first, *others in filter(None, values):  # such as "score" and "new score"
            if rivals := [i for i in others if row[i] and row[i] != row[first]]:
                raise row.place.error(
                    f"the columns {table.header[first]!r} and {table.header[rivals[0]]!r} differ. "
                    "Rename or remove the one that does not count."
                )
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


def parse_points(text: str, most: float) -> float | None:
    """Points as they are, or a percentage of `most`."""
    number = parse_number(text.removesuffix("%"))
    return number * (most / 100) if number and text.endswith("%") else number
