"""Users' bytes as text, and users' text made harmless to show."""

import codecs
import contextlib
import io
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
    import chardet

    # Among much ASCII, a few accented names count for too little. Zeros tell UTF-16 and UTF-32.
    phrases = (part for part in re.split(rb"[\r\n\t,;]+", data) if not part.isascii())
    sample = data if b"\0" in data else b" ".join(phrases)
    found = chardet.detect(sample, prefer_superset=True, compat_names=False)
    return data.decode(found["encoding"] or "utf-8", "replace").removeprefix("\ufeff")


def decode_source(data: bytes) -> str:
    """Code as Python reads it: as UTF-8 unless it declares an encoding. Failing that, as text."""
    import tokenize

    with contextlib.suppress(SyntaxError, ValueError, LookupError):
        encoding, _ = tokenize.detect_encoding(io.BytesIO(data).readline)
        # No editor saves these two, and they take quadratic time.
        if codecs.lookup(encoding).name not in ("punycode", "idna") and b"\0" not in data:
            return data.decode(encoding)
    return decode(data)
