"""The start of a worker that is an interpreter of its own."""

import gc
import os
import socket
import sys
import threading
from pathlib import Path

from msgspec import msgpack

from grader.data.libraries.forbidden import install_guards
from grader.worker.isolation import packages
from grader.worker.isolation.orders import Ready, Setup
from grader.worker.protocol.frames import frame, receive
from grader.worker.runtime.rules import imitate_sandbox
from grader.worker.runtime.worker import Worker, prepare_interpreter


def main(descriptor: str) -> None:
    if sys.platform == "win32":
        channel = socket.fromshare(bytes.fromhex(sys.stdin.readline()))
    else:
        channel = socket.socket(fileno=int(descriptor))
    channel.setblocking(True)
    from_grader = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    setup = msgpack.decode(receive(channel), type=Setup)
    try:
        mechanism = _prepare(setup, Path.cwd())
    except Exception as error:
        channel.sendall(frame(Ready.failed(error)))
        return
    gc.enable()
    threading.Thread(target=_exit_with_grader, args=[from_grader], daemon=True).start()
    channel.sendall(frame(Ready(mechanism)))
    Worker(channel, Path.cwd().with_name("data") if setup.data else None).serve()


def _prepare(setup: Setup, scratch: Path) -> str:
    packages.keep_caches_in(scratch)
    files = packages.import_packages(setup.allowed, setup.runner)
    install_guards(setup.forbidden)
    prepare_interpreter()
    if setup.sandbox:
        from grader.worker.isolation.seatbelt import confine

        packages.refuse_secrets(files, setup.secret)
        packages.limit_imports(files)
        return confine(scratch.parent, packages.readable_paths(files))
    if setup.imitate:
        packages.limit_imports(files)
        imitate_sandbox(scratch.parent, files)
    return ""


def _exit_with_grader(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(70)
