"""Single keys from a terminal, without waiting for one."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from queue import SimpleQueue
from threading import Thread

QUIT = "q"


@contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Gives a function that returns the keys pressed since its last call."""
    if not (sys.stdin and sys.stdin.isatty()):
        yield str
    elif sys.platform == "win32":
        keys: SimpleQueue[str] = SimpleQueue()
        Thread(target=_read_on_windows, args=(keys,), daemon=True).start()
        yield lambda: "" if keys.empty() else keys.get()
    else:
        import select
        import termios
        import tty

        def pressed() -> str:
            waiting = select.select([0], [], [], 0)[0]
            typed = os.read(0, 64).decode(errors="ignore") if waiting else ""
            return typed.partition("\x1b")[0]  # an arrow or a function key ends in a letter too

        before = termios.tcgetattr(0)
        try:
            tty.setcbreak(0)
            yield pressed
        finally:
            termios.tcsetattr(0, termios.TCSADRAIN, before)


def _read_on_windows(keys: SimpleQueue[str]) -> None:
    """Waits for each key, since not every console says whether one is waiting."""
    read, key = import_module("msvcrt").getwch, ""
    while key.lower() != QUIT:
        key = read().replace("\x03", QUIT)  # here Ctrl-C arrives as a key
        if key in ("\0", "\xe0"):  # an arrow or a function key, whose second half is a letter
            read()
        else:
            keys.put(key)
