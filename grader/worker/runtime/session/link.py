"""What the two sides share: each can ask the other to carry out an operation, also in a call."""

import operator
import socket
from collections.abc import Callable
from typing import Any

from msgspec import msgpack

from grader.worker.protocol.frames import frame, receive
from grader.worker.protocol.session import FromSession, ToSession, Turn

ASK, VALUE, ERROR = range(3)  # a message's first item
COMPARISONS = ("eq", "ne", "lt", "le", "gt", "ge")
ARITHMETIC = (
    *("add", "sub", "mul", "matmul", "truediv", "floordiv", "mod", "pow"),
    *("and", "or", "xor", "lshift", "rshift"),
)
# These take a second value, and so show it to the object's owner.
WITH_OPERAND: dict[str, Callable[..., Any]] = {
    name: getattr(operator, f"__{name}__")
    for name in (*COMPARISONS, *ARITHMETIC, "getitem", "setitem", "delitem", "contains")
} | {"round": round, "setattr": setattr}
ALONE: dict[str, Callable[..., Any]] = {
    each.__name__: each
    for each in (
        *(iter, next, len, str, repr, bool, int, float, complex, abs, dir, reversed, format),
        *(operator.neg, operator.pos, operator.invert, operator.index),
    )
}
_decode = msgpack.Decoder(ToSession).decode


class Link:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel

    def send(self, message: FromSession) -> None:
        self._channel.sendall(frame(message))

    def receive(self) -> ToSession:
        message: ToSession = _decode(receive(self._channel))
        return message

    def exchange(self, message: tuple[Any, ...]) -> tuple[Any, ...]:
        """Asks the other side, and answers its own questions until it replies."""
        data = self.encode(message)
        while True:
            self.send(Turn(data))
            turn = self.receive()
            assert isinstance(turn, Turn)
            if (reply := self.decode(turn.data))[0] != ASK:
                return reply
            data = self.answer(*reply[1:])

    def encode(self, message: tuple[Any, ...]) -> bytes:
        raise NotImplementedError

    def decode(self, data: bytes) -> tuple[Any, ...]:
        raise NotImplementedError

    def answer(self, operation: str, args: Any, keywords: Any, setting: Any) -> bytes:
        raise NotImplementedError
