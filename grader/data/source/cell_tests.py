"""A notebook's own tests, as text."""

import re

from msgspec import Struct


class Test(Struct, frozen=True, tag=True, array_like=True):
    code: str
    shows: str | None = None  # what the code must display
    reads: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    trusts: tuple[str, ...] | None = ()  # None allows all, to learn what the reference needs


class Landmarks(Struct, frozen=True):
    """Public texts that show where in a student's notebook an exercise is tested."""

    name: str
    test: str  # the code of its public tests, of which the notebook may hold a copy
    reads: tuple[str, ...]
    before: str  # words of the Markdown that follows the tests

    @classmethod
    def of(cls, name: str, public: list[Test], before: str) -> "Landmarks":
        reads = tuple(name for test in public for name in test.reads)
        return cls(name, "\n".join(test.code for test in public), reads, before)


def words_of(text: str) -> str:
    """For finding one text in another, whatever an editor did to its spacing and marks."""
    return "".join(f" {word} " for word in re.findall(r"\w+", text))
