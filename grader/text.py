"""Users' bytes as text, and users' text made harmless to show."""

import re

# Controls, lone surrogates and the marks that reorder or break a line.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """Spells out what a terminal, a log or XML would act on. Newlines and tabs stay."""
    text = text.replace("##[", r"##\x5b")  # CI runners obey `##[command]` anywhere in a line
    return _UNPRINTABLE.sub(lambda match: ascii(match.group())[1:-1], text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def decode(data: bytes) -> str:
    """A user's file as text, without its byte order mark."""
    from charset_normalizer import from_bytes

    # Left to choose among all encodings, it reads a lone Korean name as Big5. A coding comment
    # is not believed, since editors keep it when they save in another encoding.
    encodings = ["utf_8", "utf_16", "cp949", "cp1252"]
    match = from_bytes(data, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    return str(match.best() or data.decode(errors="replace")).removeprefix("\ufeff")
