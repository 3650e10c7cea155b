"""Requests to a course site. The token goes to that site, and nowhere else."""

import os
import re
import time
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import keyring
import requests

from grader.errors import GraderFault, UsageError
from grader.platforms.api import SiteRefusal

_WAITS = (1, 2, 4, 8, 16, 32)  # seconds, after each answer that says to slow down
_TIMEOUT = 120


class SiteSession(requests.Session):
    def __init__(self, url: str) -> None:
        super().__init__()
        self._origin = _origin_of(url)
        self.host = urlsplit(url).hostname or ""
        # The name holds the host, so that a mistyped or a foreign address finds no token.
        self._variable = f"LOSSGRADE_TOKEN_{re.sub('[^A-Z0-9]', '_', self.host.upper())}"
        token = os.environ.get(self._variable)
        with suppress(keyring.errors.KeyringError):
            token = token or keyring.get_password("lossgrade", self.host)
        self.token = (token or "").strip()
        if not re.fullmatch("[!-~]+", self.token):
            raise self.token_error("There is no token")
        self.bearer = False  # whether the token goes in a header

    def token_error(self, cause: str = "The site does not accept your token") -> UsageError:
        return UsageError(
            f"{cause} for {self.host}. Store one with `keyring set lossgrade {self.host}`, "
            f"or set {self._variable}."
        )

    def refusal(self, answer: str) -> SiteRefusal:
        return SiteRefusal(f"{self.host} answered: {answer.replace(self.token, '...')[:300]}")

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        """Every request passes through here, and so does every redirect."""
        own = _origin_of(request.url or "") == self._origin
        request.headers.pop("Authorization", None)
        if own and self.bearer:
            request.headers["Authorization"] = f"Bearer {self.token}"
        if not own and self.token in f"{request.url} {request.body!r}":
            raise UsageError(f"{self.host} asked for your token to go to another site. It did not.")
        for wait in _WAITS:
            response = super().send(request, **(options | {"timeout": _TIMEOUT}))
            if not _is_throttled(response):
                return response
            asked = response.headers.get("Retry-After", "")
            time.sleep(min(int(asked), _TIMEOUT) if asked.isdigit() else wait)
        raise GraderFault(f"{self.host} is taking no more requests for now. Run this again later.")

    def request(self, *arguments: Any, **options: Any) -> requests.Response:
        try:
            response = super().request(*arguments, **options)
        except requests.RequestException as error:  # its text may hold a signed address
            raise GraderFault(
                f"The connection to {self.host} failed ({type(error).__name__}). "
                "Check the address and the network. It is safe to run this again."
            ) from None
        if response.status_code == 401 and "WWW-Authenticate" in response.headers:
            raise self.token_error()
        if response.status_code >= 500:
            raise GraderFault(
                f"{self.host} failed with status {response.status_code}. "
                "It is safe to run this again."
            )
        if not response.ok:
            is_json = "json" in response.headers.get("Content-Type", "")
            detail = response.text if is_json else response.reason
            raise self.refusal(f"{response.status_code} {detail}")
        return response


def _origin_of(url: str) -> tuple[str, str]:
    parts = urlsplit(url)
    if parts.scheme != "https" and parts.hostname not in ("127.0.0.1", "::1", "localhost"):
        raise UsageError(f"{parts.netloc} is not reached by https. Give an https:// address.")
    return parts.scheme, parts.netloc.lower().removesuffix(":443")


def _is_throttled(response: requests.Response) -> bool:
    """Older versions of Canvas say so with 403."""
    status = response.status_code
    return status == 429 or (status == 403 and "Rate Limit Exceeded" in response.text)
