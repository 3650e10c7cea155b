"""The standard streams as student code sees them."""

import builtins
import io
import sys
from typing import Any, NoReturn

import numpy as np

_print = builtins.print


class _Kept(io.BytesIO):
    def __init__(self, limit: int) -> None:
        super().__init__()
        self._room = limit
        self.cut = False

    def write(self, data: Any, /) -> int:
        kept = data[: self._room]
        self._room -= super().write(kept)
        if len(kept) < len(data) and not self.cut:
            self.cut = True
            super().write(b"\n[output cut]")
            np.set_printoptions(threshold=0, edgeitems=1)  # f-strings format before `print` runs
        return len(data)

    def fileno(self) -> int:
        return 1  # which leads nowhere

    def close(self) -> None:
        """Stays open, so that what was printed can be read."""


class Printed:
    """Keeps the start of what an exercise prints."""

    def __init__(self, limit: int) -> None:
        if _is_cut(sys.stdout):
            np.set_printoptions(threshold=1000, edgeitems=3)  # back to numpy's defaults
        self._kept = _Kept(limit)
        text = io.TextIOWrapper(self._kept, "utf-8", "replace", "\n", write_through=True)
        sys.stdout = sys.stderr = text
        sys.stdin = _NoInput()
        builtins.print = _print_unless_cut

    def take(self) -> str:
        data = self._kept.getvalue()
        self._kept.seek(0)
        self._kept.truncate()
        return data.decode(errors="replace")


def _print_unless_cut(*values: Any, file: Any = None, **options: Any) -> None:
    # Formatting arrays that nobody will see could use up a right answer's time.
    if not _is_cut(file or sys.stdout):
        _print(*values, file=file, **options)


def _is_cut(stream: object) -> bool:
    kept = getattr(stream, "buffer", None)
    return isinstance(kept, _Kept) and kept.cut


class _NoInput(io.StringIO):
    def readline(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("input() has nothing to read while grading; use the function's arguments")

    read = readline
