"""What is compared: each statement without its names, and the names and comments themselves."""

import builtins
import keyword
import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

from grader.data.source.code import Cell, Code
from grader.reports.similar.statements import TokenizedStatement, statements

MOST_CHARACTERS = 300_000  # of one submission
OTHER = ""  # the part that holds helpers and all else outside the exercises

# The kinds of feature. A shape is a statement's tokens, in any order, with every variable alike.
# A flow is the same, with each variable standing for the statement that gave it its value.
SHAPE, FLOW, NAME, COMMENT, MISTAKE, PHRASE = range(6)

_SKIPPED = {"import", "from", "pass", "raise", "else", "try", "finally", "@", "%", "!"}
_LAYOUT = frozenset("(),")
_KEYWORDS = frozenset(keyword.kwlist)
_BUILTINS = frozenset(vars(builtins))
_WORD = re.compile(r"\w+")
_LEAST_COMMENT = 20  # characters; a shorter one, such as "forward pass", could be anyone's


class Feature(NamedTuple):
    part: str  # an exercise's name, or OTHER
    kind: int
    key: str


class CellLines(NamedTuple):
    """Lines of one cell. `cell` counts through `cells_of`."""

    cell: int
    first: int
    last: int


def size_of(shape: str) -> int:
    """The number of tokens in a shape."""
    return shape.count(" ") + 1


def cells_of(code: Code) -> list[tuple[str, Cell]]:
    """Each cell with its file's path, up to the limit on size."""
    cells, room = [], MOST_CHARACTERS
    for source in (code.main, *code.helpers):
        for cell in source.cells:
            if room > 0:
                cells.append((source.path, Cell(cell.text[:room], cell.number, cell.kind)))
                room -= len(cell.text)
    return cells


def is_cut(code: Code) -> bool:
    sources = (code.main, *code.helpers)
    return sum(len(cell.text) for source in sources for cell in source.cells) > MOST_CHARACTERS


def features_of(code: Code, exercises: Collection[str]) -> Iterator[tuple[Feature, CellLines]]:
    parts = frozenset(exercises)
    for index, (_, cell) in enumerate(cells_of(code)):
        for feature, first, last in _in_cell(cell.text, cell.kind == "code", parts):
            yield feature, CellLines(index, first, last)


def phrases_of(question: str, text: str) -> set[Feature]:
    """Each run of four words in a written answer. In Chinese and Japanese, of four characters."""
    words = re.findall(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+", text.casefold())
    return {Feature(question, PHRASE, " ".join(words[n : n + 4])) for n in range(len(words) - 3)}


def definitions(code: Code, exercises: Collection[str]) -> dict[str, list[CellLines]]:
    """The lines of each exercise's definitions."""
    found: dict[str, list[CellLines]] = {}
    for index, (_, cell) in enumerate(cells_of(code)):
        parts = _by_part(cell.text, exercises) if cell.kind == "code" else ()
        for part, statement in parts:
            if part == OTHER or statement.tokens[0][0] == "#":
                continue
            places = found.setdefault(part, [])
            first = places.pop().first if statement.indented else statement.first
            places.append(CellLines(index, first, statement.last))
    return found


def _by_part(text: str, exercises: Collection[str]) -> Iterator[tuple[str, TokenizedStatement]]:
    part = OTHER
    for statement in statements(text):
        if not statement.indented:
            start, name, *_ = *statement.tokens[:2], ""
            part = name if start in ("def", "class") and name in exercises else OTHER
        yield part, statement


@lru_cache(maxsize=256)  # most cells of a notebook are the same for everyone
def _in_cell(text: str, is_code: bool, exercises: frozenset[str]) -> list[tuple[Feature, int, int]]:
    if not is_code:
        return list(_comments(text, 1))
    found: list[tuple[Feature, int, int]] = []
    origins: dict[str, str] = {}  # where each variable has its value from
    for part, (tokens, first, last, indented) in _by_part(text, exercises):
        start = tokens[0]
        if start[0] == "#" or len(tokens) == 1 and start[-1] in "\"'":
            found += _comments(start, first)
        elif start in ("def", "class"):
            origins = origins if indented else {}
            origins.update(_parameters(tokens))
        elif start not in _SKIPPED:
            targets = _targets(tokens)
            shape, flow = _without_names(tokens, len(targets), origins, exercises)
            found.append((Feature(part, SHAPE, shape), first, last))
            found.append((Feature(part, FLOW, flow), first, last))
            for name in set(targets) - _LAYOUT - _KEYWORDS:
                origins[name] = f"<{hash(shape)}>"
                found.append((Feature(part, NAME, name), first, last))
    return found


def _comments(text: str, first: int) -> Iterator[tuple[Feature, int, int]]:
    for number, line in enumerate(text.split("\n"), first):
        if len(words := " ".join(_WORD.findall(line.lower()))) >= _LEAST_COMMENT:
            yield Feature(OTHER, COMMENT, words), number, number


def _parameters(header: list[str]) -> dict[str, str]:
    names, depth = [], 0
    for before, token in zip(header, header[1:]):
        if depth == 1 and before in ("(", ",", "*", "**"):
            names.append(token)
        depth += (token in ("(", "[")) - (token in (")", "]"))
    return {name: f"<parameter {index}>" for index, name in enumerate(names)}


def _targets(tokens: list[str]) -> list[str]:
    """The leading tokens that name what a plain assignment or a loop sets."""
    for index, token in enumerate(tokens):
        if token in ("=", "in"):
            return tokens[:index] if (token == "in") == (tokens[0] == "for") else []
        if not token.isidentifier() and token not in _LAYOUT:
            break
        if token == "(" and index and tokens[index - 1] not in ("for", "(", ","):
            break
    return []


def _without_names(
    tokens: list[str], targets: int, origins: dict[str, str], exercises: frozenset[str]
) -> tuple[str, str]:
    """The shape and the flow. Brackets and order are left out, as they are easy to change."""
    fixed, variables, depth = [], [], 0
    around = zip(["", *tokens], tokens, [*tokens[1:], ""])
    for index, (before, token, after) in enumerate(around):
        if token in _LAYOUT:
            depth += (token == "(") - (token == ")")
        elif not token.isidentifier():
            fixed.append(_literal(token))
        elif (
            token in _KEYWORDS
            or (before == "." and tokens[index - 2] != "self")
            or (after == "(" and (token in _BUILTINS or token in exercises))
            or (after == "=" and depth > 0)
        ):
            fixed.append(token)
        else:
            variables.append(origins.get(token, "v") if index >= targets else "v")
    fixed.sort()
    variables.sort()
    return " ".join(fixed + ["v"] * len(variables)), " ".join(fixed + variables)


def _literal(token: str) -> str:
    if token[-1] in "\"'":
        return "''"
    if token[0].isdigit() or token[0] == "." and len(token) > 1:
        try:
            return repr(float(token))
        except ValueError:
            pass
    return token
