"""All that intake needs to know of an assignment."""

from msgspec import Struct


class AnswerSpec(Struct, frozen=True):
    """What an answer file looks like: the assignment's name and the names it should define."""

    assignment: str
    exercises: tuple[str, ...]
