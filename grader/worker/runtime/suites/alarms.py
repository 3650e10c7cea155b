"""Alarms for tests that set a time limit of their own. A confined process has no real ones."""

import _thread
import signal
import threading
import time

_LOOK = 0.01  # seconds


def replace_alarms() -> None:
    """They follow the `time` module, which counts only this process's own time."""
    cancelled = [threading.Event()]

    def ring(when: float, is_cancelled: threading.Event) -> None:
        while not is_cancelled.wait(_LOOK):
            if time.monotonic() >= when:
                _thread.interrupt_main(signal.SIGALRM)
                return

    def alarm(seconds: float) -> int:
        cancelled.pop().set()
        cancelled.append(threading.Event())
        if seconds:
            args = time.monotonic() + seconds, cancelled[0]
            threading.Thread(target=ring, args=args, daemon=True).start()
        return 0

    if hasattr(signal, "alarm"):
        vars(signal)["alarm"] = alarm
        vars(signal)["setitimer"] = lambda which, seconds, interval=0: (alarm(seconds), 0)
