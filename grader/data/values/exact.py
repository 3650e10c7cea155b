"""Parts of a result that are compared exactly: strings, bytes, sets and the keys of a dict."""

from collections.abc import Set
from typing import Any

import numpy as np
from msgspec import msgpack

Exact = str | bytes | frozenset[Any]
EXACT = (str, bytes, frozenset)
PACKABLE = (str, bytes, bytearray, Set)

_MOST_BYTES = {b"s": 8 << 20, b"b": 8 << 20, b"{": 1 << 20}
_MAX_DEPTH = 6
_decode_set = msgpack.Decoder(frozenset[Any]).decode


def pack(value: Any) -> bytes | None:
    """Equal values give equal bytes. None for one that is too long."""
    if isinstance(value, str):
        packed = b"s" + value.encode(errors="backslashreplace")
    elif isinstance(value, Set):
        packed = b"{" + msgpack.encode(sorted(map(as_key, value), key=repr))
    else:
        packed = b"b" + value
    return packed if len(packed) <= _MOST_BYTES[packed[:1]] else None


def unpack(packed: bytes) -> Exact:
    """Raises `ValueError` or `RecursionError` for bytes that `pack` would not give."""
    kind, body = packed[:1], packed[1:]
    if len(packed) > _MOST_BYTES.get(kind, -1):
        raise ValueError
    if kind == b"{":
        return _decode_set(body)
    return body.decode() if kind == b"s" else body


def as_key(value: Any, depth: int = 0) -> Any:
    """A dict's key or a set's item, as plain data. Any other object goes by its text."""
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple) and depth < _MAX_DEPTH:
        return tuple(as_key(item, depth + 1) for item in value)
    if type(value) in (int, float) and abs(value) < 2**63:
        return int(value) if value == int(value) else value
    if value is None or type(value) in (bool, bytes):
        return value
    return str(value).encode(errors="backslashreplace").decode()
