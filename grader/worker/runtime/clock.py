"""A clock for student code that stands still while the worker waits for a core.

An answer that trains for a number of seconds then does as much on a busy machine as on an idle one.
"""

import time

_START = 1_700_000_000.0  # the same in every worker, so that a seed taken from the time repeats
_real_sleep = time.sleep


def use_own_time() -> None:
    """From now on, the `time` module counts only this process's computing and sleeping."""
    offset = _START - time.process_time()

    def now() -> float:
        return offset + time.process_time()

    def sleep(seconds: float) -> None:
        nonlocal offset
        _real_sleep(seconds)
        offset += seconds

    for name in ("time", "monotonic", "perf_counter"):
        vars(time).update({name: now, f"{name}_ns": lambda: int(now() * 1e9)})
    vars(time)["sleep"] = sleep
