"""Length-prefixed messages on a socket."""

import socket
import struct

from msgspec import msgpack

HEADER = struct.Struct("<Q")


def frame(message: object) -> bytes:
    body = msgpack.encode(message)
    return HEADER.pack(len(body)) + body


def receive(channel: socket.socket) -> bytearray:
    """Blocks for one message from a trusted peer. Raises EOFError once the peer has gone."""
    (size,) = HEADER.unpack(_exactly(channel, HEADER.size))
    return _exactly(channel, size)


def _exactly(channel: socket.socket, size: int) -> bytearray:
    data = bytearray(size)
    view = memoryview(data)
    while view:
        try:
            count = channel.recv_into(view)
        except ConnectionError:
            count = 0
        if not count:
            raise EOFError
        view = view[count:]
    return data
