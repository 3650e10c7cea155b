"""Turns a new worker into one side of a session, for the rest of its life."""

import socket
from pathlib import Path

from grader.data.source.code import Code
from grader.worker.protocol.session import Begin
from grader.worker.runtime.files import lay_out, link
from grader.worker.runtime.session.stand_ins import supply_ipython
from grader.worker.runtime.session.student import StudentSide
from grader.worker.runtime.session.tester import Tester


def serve_session(channel: socket.socket, begin: Begin, data: Path | None) -> None:
    root = lay_out(begin.code or Code.of_script("tests.py", ""), data)
    for entry in data.iterdir() if data else ():  # where the course's own handout has them
        link(entry, Path(entry.name))
    supply_ipython()
    try:
        (StudentSide(channel, begin, root) if begin.code else Tester(channel, begin)).serve()
    except EOFError:
        return
