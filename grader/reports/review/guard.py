"""Lets only the marker's own browser reach the app.

The token is the first part of every path. A cookie would also go to every other server on this
machine, whatever its port.
"""

import secrets
from collections.abc import Callable, Iterable
from typing import Any

from werkzeug.utils import redirect
from werkzeug.wrappers import Request, Response

Application = Callable[[Any, Any], Iterable[bytes]]


class RequestGuard:
    def __init__(self, app: Application) -> None:
        self._app = app
        self.token = secrets.token_urlsafe(24)
        # Other users can see a browser's command line, so it gets a code that works once.
        self.launch_code = secrets.token_urlsafe(24)

    def __call__(self, environ: Any, start_response: Any) -> Iterable[bytes]:
        return self._route(environ)(environ, start_response)

    def _route(self, environ: Any) -> Application:
        headers = Request(environ).headers
        host = headers.get("Host", "")
        if host.partition(":")[0] not in ("127.0.0.1", "localhost"):
            return _refusal("This app answers only at 127.0.0.1.")
        if headers.get("Origin", f"http://{host}") != f"http://{host}":
            return _refusal("Other sites cannot use this app.")
        if headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            return _refusal("Other sites cannot open this app. Paste its address into a new tab.")
        given, slash, rest = environ.get("PATH_INFO", "")[1:].partition("/")
        if self.launch_code and _same(given, self.launch_code):
            self.launch_code = ""
            return redirect(f"/{self.token}/")
        if not _same(given, self.token):
            return _refusal("Open the address that `grade review` printed. It changes each time.")
        environ.update(SCRIPT_NAME=f"/{self.token}", PATH_INFO=slash + rest)
        return self._app


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(), secret.encode())


def _refusal(message: str) -> Response:
    return Response(message, 403, mimetype="text/plain")
