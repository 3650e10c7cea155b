"""Finds the lines between `### BEGIN SOLUTION` and `### END SOLUTION`."""

import re
from difflib import get_close_matches
from typing import NamedTuple

from grader.errors import AuthorError

_MARKERS = ("BEGIN SOLUTION", "END SOLUTION", "BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
# Words alone on their line, or in a comment after code.
_WORDS = re.compile(r"(?:^|#)[\W_]*([a-z]+(?:[\s_-]+[a-z]+){0,4})[\W_]*$", re.IGNORECASE)
_OTHER_WORDING = re.compile(
    r"(BEGIN|BEGINS|START|STOP|END)( OF)?( THE)? SOLUTIONS?|SOLUTIONS? (BEGIN|START|STOP|END)S?"
)
_SHOUTED = re.compile(r"#\W*((BEGIN|END) SOLUTION\b|SOLUTION( NO PROMPT)?\s*$)")


class Region(NamedTuple):
    """From one marker to the next, in lines counted from 1."""

    first: int
    last: int
    is_solution: bool  # else hidden tests, which leave no trace


def has_markers(text: str) -> bool:
    """Misspelt ones count, but not a mere heading."""
    return any(_meant(line) and line.strip("# ") != "SOLUTION" for line in text.split("\n"))


def regions_in(text: str, place: str, is_code: bool = True) -> list[Region]:
    """A marker that is in doubt is an error, since it could hand out a solution."""
    regions, opened, opened_at = [], "", 0
    for number, line in enumerate(text.split("\n"), 1):
        if not (marker := _meant(line, is_code)):
            continue
        if re.sub(r"[\W_]+", " ", line).strip().upper() != marker:
            raise AuthorError(
                f"{place}, line {number}: `{line.strip()}` looks like a marker, but is none. "
                f"Write `### {marker}` on a line of its own, or use other words."
            )
        verb, _, kind = marker.partition(" ")
        if verb == "BEGIN" and not opened:
            opened, opened_at = kind, number
        elif verb == "END" and opened == kind:
            regions.append(Region(opened_at, number, kind == "SOLUTION"))
            opened = ""
        elif opened:
            break
        else:
            raise AuthorError(f"{place}, line {number}: {marker} has no BEGIN {kind} before it.")
    if opened:
        raise AuthorError(f"{place}, line {opened_at}: BEGIN {opened} has no END {opened}.")
    return regions


def _meant(line: str, is_code: bool = True) -> str | None:
    """The marker that the line is, or seems to be."""
    if is_code and "#" not in line:
        return None
    if shouted := _SHOUTED.search(line):
        return "END SOLUTION" if shouted[2] == "END" else "BEGIN SOLUTION"
    if not (found := _WORDS.search(line[-200:])):
        return None
    words = " ".join(re.split(r"[\s_-]+", found[1].upper()))
    if _OTHER_WORDING.fullmatch(words):
        return "END SOLUTION" if re.search("END|STOP", words) else "BEGIN SOLUTION"
    # In lower case it must be nearer, or `# find solution` would count.
    nearness = 0.85 if found[1].isupper() else 0.9
    return next(iter(get_close_matches(words, _MARKERS, 1, nearness)), None)
