"""What one exercise of one student may use."""

import math

from msgspec import Struct


class Limits(Struct, frozen=True):
    cpu: float = 2.0  # seconds
    wall: float = 10.0  # seconds asleep or waiting; time in the run queue is not counted
    memory: int = 1024  # MiB
    output: int = 64_000  # bytes of printing that are kept

    def __post_init__(self) -> None:
        if not all(0 < limit < math.inf for limit in (self.cpu, self.wall, self.memory)):
            raise ValueError("limits must be positive numbers")


SCRATCH_BYTES = 64 << 20  # the submitted files included
SCRATCH_FILES = 2000
THREADS = 64
REPLY_BYTES = 32 << 20
PREREQUISITE_BYTES = 4 << 20  # the arguments of one answered call
PREREQUISITE_CALLS = 20_000
RELAY_SECONDS = 0.0005  # allowed on top for each, since relaying is not the student's doing
