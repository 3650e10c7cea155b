"""Serves the app on this machine alone, until it is interrupted."""

import logging
import socket
import threading
import webbrowser
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from waitress.server import create_server

from grader.errors import UsageError
from grader.reports.review.app import create_app
from grader.reports.review.context import Marker
from grader.reports.review.folder import ReviewFolder
from grader.reports.review.guard import RequestGuard
from grader.reports.review.refresh import Refresher


def serve(
    folder: Path,
    name: str,
    hide_names: bool,
    port: int,
    open_browser: bool,
    say: Callable[[str], None],
) -> None:
    refresher, marker = Refresher(folder), Marker(name, folder)
    guard = RequestGuard(create_app(ReviewFolder(folder), marker, refresher))
    if hide_names:
        marker.hide_names(True)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError:
        raise UsageError(f"Port {port} cannot be used. Leave out --port for a free one.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # waiting for the one thread
    server = create_server(guard, sockets=[listener], threads=1)
    site = f"http://127.0.0.1:{listener.getsockname()[1]}"
    refresher.start()
    with closing(refresher):
        say(f"Open {site}/{guard.token}/")
        say(f"Marking as {marker.name}. Each change is saved at once. Press Ctrl+C to stop.")
        if open_browser:  # in a thread, since a browser in the terminal does not return
            address = f"{site}/{guard.launch_code}"
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.run()
    for notice in refresher.notices:
        say(f"Note: {notice}")
    if refresher.problem:
        say(f"Your changes are saved, but the pages are not up to date: {refresher.problem}")
