"""Turns a new worker into one side of a session, for the rest of its life."""

import socket
from pathlib import Path

from grader.protocol.session import Begin
from grader.runtime.files import lay_out, link
from grader.runtime.session.stand_ins import supply_ipython
from grader.runtime.session.student import StudentSide
from grader.runtime.session.tester import Tester
from grader.source.code import Code


def serve_session(channel: socket.socket, begin: Begin, data: Path | None) -> None:
    root = lay_out(begin.code or Code.of_script("tests.py", ""), data)
    for entry in data.iterdir() if data else ():  # where the course's own handout has them
        link(entry, Path(entry.name))
    supply_ipython()
    try:
        (StudentSide(channel, begin, root) if begin.code else Tester(channel, begin)).serve()
    except EOFError:
        return
