"""A named mistake."""

from typing import NamedTuple


class Finding(NamedTuple):
    mistake: str  # equal for all students who made it
    sentence: str
    minor: bool = False


def with_sizes(sentence: str, sizes: dict[str, int]) -> str:
    for name, size in sizes.items():
        sentence = sentence.replace(f"{{{name}}}", str(size))
    return sentence
