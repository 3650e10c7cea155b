"""A clean interpreter that loads numpy once, and forks a zygote for each core."""

import os
import shutil
import signal
import socket
import sys
from contextlib import suppress

from grader.sandbox import zygote
from grader.sandbox.syscalls import compiled_filter
from grader.sandbox.warm_up import rehearse


def main() -> None:
    descriptor, folder = int(sys.argv[1]), sys.argv[2]
    rehearse()
    with suppress(Exception):  # while the grader is still starting; an error recurs if it matters
        compiled_filter()
    control, zygotes = socket.socket(fileno=descriptor), []
    while descriptors := socket.recv_fds(control, 1, 1)[1]:
        if not (pid := os.fork()):
            control.close()
            zygote.live(socket.socket(fileno=descriptors[0]))
        os.close(descriptors[0])
        zygotes.append(pid)
    for pid in zygotes:
        os.kill(pid, signal.SIGKILL)  # its workers die with it
    for pid in zygotes:
        os.waitpid(pid, 0)
    shutil.rmtree(folder, ignore_errors=True)  # the grader may have been killed
    os._exit(0)
