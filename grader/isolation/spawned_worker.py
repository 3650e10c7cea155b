"""The start of a worker that is an interpreter of its own."""

import gc
import os
import socket
import sys
import tempfile
import threading
from importlib import import_module
from pathlib import Path

from msgspec import msgpack

from grader.isolation.orders import Setup
from grader.protocol.frames import frame, receive
from grader.runtime.rules import imitate_sandbox
from grader.runtime.worker import Worker, prepare_interpreter


def main(descriptor: str) -> None:
    if sys.platform == "win32":
        channel = socket.fromshare(bytes.fromhex(sys.stdin.readline()))
    else:
        channel = socket.socket(fileno=int(descriptor))
    channel.setblocking(True)
    from_grader = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    setup = msgpack.decode(receive(channel), type=Setup)
    for name in setup.allowed:
        import_module(name)
    tempfile.tempdir = str(Path.cwd())
    prepare_interpreter()
    imitate_sandbox(Path.cwd().parent)
    gc.enable()
    threading.Thread(target=_exit_with_grader, args=[from_grader], daemon=True).start()
    channel.sendall(frame(None))
    Worker(channel, Path.cwd().with_name("data") if setup.data else None).serve()


def _exit_with_grader(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(70)
