"""A clean interpreter that imports the allowed packages once, and forks a zygote on request."""

import os
import shutil
import signal
import socket
from contextlib import suppress
from pathlib import Path

from msgspec import msgpack

from grader.data.source.code import Code
from grader.worker.isolation import zygote
from grader.worker.isolation.orders import Setup
from grader.worker.isolation.packages import import_packages, keep_caches_in
from grader.worker.isolation.syscalls import compiled_filter
from grader.worker.protocol.frames import receive
from grader.worker.runtime.program import Program

_SAMPLE = "import numpy as np\nLEAST = 1e-9\ndef f(x: float):\n    return np.exp(x) + LEAST\n"


def main(descriptor: str) -> None:
    keep_caches_in(Path.cwd())
    # An error in what is done ahead recurs in the zygote, which reports it.
    with suppress(Exception):
        compiled_filter()
    _warm_up()
    control, zygotes = socket.socket(fileno=int(descriptor)), []
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        with socket.socket(fileno=descriptors[0]) as channel, suppress(EOFError):
            root, setup = msgpack.decode(receive(channel), type=tuple[bytes, Setup])
            with suppress(Exception):
                import_packages(setup.allowed, setup.runner)
            if not root:  # only a warm-up
                continue
            if not (pid := os.fork()):
                control.close()
                zygote.main(channel, Path(os.fsdecode(root)), setup)
            zygotes.append(pid)
    for pid in zygotes:
        os.kill(pid, signal.SIGKILL)  # its workers die with it
    for pid in zygotes:
        os.waitpid(pid, 0)
    shutil.rmtree(Path.cwd(), ignore_errors=True)  # the grader may have been killed
    os._exit(0)


def _warm_up() -> None:
    """Python compiles patterns and tunes bytecode on first use. Here it does so for all workers."""
    for _ in range(9):
        Program(Code.of_script("sample.py", _SAMPLE), {"numpy"}, Path.cwd()).outline(("f",))
