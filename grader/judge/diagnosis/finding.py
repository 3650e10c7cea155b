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


def listed(names: list[str], word: str = "and") -> str:
    return f" {word} ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
