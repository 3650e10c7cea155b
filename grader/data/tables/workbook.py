"""The cells of an Excel workbook, as text that means what the sheet shows."""

import io
import re
import warnings
import zipfile
from datetime import datetime
from pathlib import Path
from typing import Any

from grader.errors import UsageError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
MAX_UNPACKED_BYTES = 100_000_000
MAX_CELLS = 5_000_000
_MAX_ROWS = 1 << 20  # Excel's own limit

Sheet = list[tuple[int, list[str]]]  # the rows that hold anything, with their numbers


def read_workbook(path: Path, data: bytes) -> dict[str, Sheet]:
    """The visible sheets by name."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise UsageError(
                    f"{path} is over the limit of {MAX_UNPACKED_BYTES // 10**6} MB when unpacked."
                )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles and features that it leaves out
            values, formulas = (
                openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=data_only)
                for data_only in (True, False)
            )
            visible = (sheet for sheet in values.worksheets if sheet.sheet_state == "visible")
            return {sheet.title: _rows(path, sheet, formulas[sheet.title]) for sheet in visible}
    except UsageError:
        raise
    except Exception as error:  # openpyxl has no error class for a damaged file
        raise UsageError(
            f"{path} is damaged, has a password, or is a workbook of another kind than .xlsx. "
            'Save it as .xlsx or "CSV UTF-8".'
        ) from error


def _rows(path: Path, values: Any, formulas: Any) -> Sheet:
    for sheet in values, formulas:
        sheet.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    rows, count = [], 0
    for number, (row, as_typed) in enumerate(zip(values.iter_rows(), formulas.iter_rows()), 1):
        count += len(row)
        if count > MAX_CELLS or number > _MAX_ROWS:
            raise UsageError(f"{path} is over the limit of {MAX_CELLS:,} cells in a sheet.")
        for cell, typed in zip(row, as_typed):
            if typed.data_type == "f" and cell.value is None and cell.data_type != "str":
                raise UsageError(
                    f"{path}: the formula in {typed.coordinate} has no saved value. "
                    "Open the workbook in a spreadsheet program and save it."
                )
        if any(cells := [_shown(cell.value, cell.number_format or "") for cell in row]):
            rows.append((number, cells))
    return rows


def _shown(value: object, style: str) -> str:
    style = re.sub(r'"[^"]*"|\\.|\[[^]]*]', "", style.lower())
    if isinstance(value, datetime):
        # A date alone is stored as its midnight, but a deadline takes it as the day's end.
        timed = "h" in style or value.time() != datetime.min.time()
        return value.isoformat(" ", "seconds") if timed else value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, (int, float)):
        return "" if value is None else str(value)
    if "%" in style:
        return f"{value * 100:.15g}%"
    if value == int(value) and 0 <= value < 1e15 and set(style) == {"0"}:
        return f"{int(value):0{len(style)}}"  # an id that is shown with leading zeros
    return f"{value:.15g}"
