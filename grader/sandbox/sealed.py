"""Answers that are sent ahead, each readable only with the arguments that it answers.

A prerequisite's answer to a classmate's call may be the very result that an exercise expects.
"""

from hashlib import shake_128

Sealed = dict[bytes, bytes]

_LABEL = 16


def seal(prerequisite: str, arguments: bytes, answer: bytes) -> tuple[bytes, bytes]:
    stream = shake_128(f"{prerequisite} ".encode() + arguments).digest(_LABEL + len(answer))
    return stream[:_LABEL], _xor(answer, stream[_LABEL:])


def unseal(answers: Sealed, prerequisite: str, arguments: bytes) -> bytes | None:
    label, _ = seal(prerequisite, arguments, b"")
    return seal(prerequisite, arguments, answers[label])[1] if label in answers else None


def _xor(one: bytes, other: bytes) -> bytes:
    mixed = int.from_bytes(one, "little") ^ int.from_bytes(other, "little")
    return mixed.to_bytes(len(one), "little")
