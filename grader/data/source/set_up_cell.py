"""A notebook's set-up cell. In a kit, one long line of it carries the checks."""

import re

# What `grade build` writes. `grade release` replaces it with a cell that needs no other file.
SET_UP = "from grader.notebook import check, debug, hint, pack"
PAYLOAD_NAME = "_LOSSGRADE_KIT"

_PAYLOAD = re.compile(rf"(?<={PAYLOAD_NAME} = \")[A-Za-z0-9+/=]+")


def without_payload(text: str) -> str:
    """The line is not the student's work, and is too long to parse and store for each of them."""
    return _PAYLOAD.sub("", text) if PAYLOAD_NAME in text else text
