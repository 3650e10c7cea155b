"""Single keys from a terminal, without waiting for one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Gives a function that returns the keys pressed since its last call."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield str
    elif sys.platform == "win32":
        import msvcrt

        def pressed() -> str:
            key = msvcrt.getwch() if msvcrt.kbhit() else ""
            if key in ("\0", "\xe0"):  # an arrow or a function key, whose second half is a letter
                msvcrt.getwch()
                return ""
            return key

        yield pressed
    else:
        import select
        import termios
        import tty

        def pressed() -> str:
            waiting = select.select([0], [], [], 0)[0]
            keys = os.read(0, 64).decode(errors="ignore") if waiting else ""
            return keys.partition("\x1b")[0]  # an arrow or a function key ends in a letter too

        before = termios.tcgetattr(0)
        try:
            tty.setcbreak(0)
            yield pressed
        finally:
            termios.tcsetattr(0, termios.TCSADRAIN, before)
