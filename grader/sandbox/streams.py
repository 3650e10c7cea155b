"""The standard streams as student code sees them."""

import builtins
import io
import sys
from typing import Any, NoReturn

_print = builtins.print


class Printed(io.StringIO):
    """Keeps the start of what an exercise prints."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._room = limit
        self.cut = False
        sys.stdout = sys.stderr = self
        sys.stdin = _NoInput()
        builtins.print = _print_unless_cut

    def write(self, text: str) -> int:
        kept = text[: self._room]
        self._room -= len(kept)
        super().write(kept)
        if len(kept) < len(text) and not self.cut:
            self.cut = True
            super().write("\n[output cut]")
        return len(text)

    def close(self) -> None:
        """Stays open, so that what was printed can be read."""

    def take(self) -> str:
        text = self.getvalue()
        self.seek(0)
        self.truncate()
        return text.encode(errors="replace").decode()


def _print_unless_cut(*values: Any, file: Any = None, **options: Any) -> None:
    # Formatting arrays that nobody will see could use up a right answer's time.
    target = file or sys.stdout
    if not (isinstance(target, Printed) and target.cut):
        _print(*values, file=file, **options)


class _NoInput(io.StringIO):
    def readline(self, size: int | None = -1, /) -> NoReturn:
        raise EOFError("input() has nothing to read while grading; use the function's arguments")

    read = readline
