"""Cuts code into statements and comments, in one pass that neither parses nor runs it.

So it reads code with syntax errors too, and no input can cost more than its length.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    \#[^\n]*
  | [rRbBfFuU]{0,2}(?: \"\"\"(?:[^"\\]+|\\.?|"(?!""))*(?:\"\"\")?
                     | '''(?:[^'\\]+|\\.?|'(?!''))*(?:''')?
                     | "(?:[^"\\\n]+|\\.?)*"?
                     | '(?:[^'\\\n]+|\\.?)*'? )
  | \.?\d[\d_.]*(?:[eE][-+]?\d+)?
  | \w+
  | \\\n
  | \n[ \t]*
  | (?:\*\*|//|[-+*/%@&|^<>=!:])=?
  | \S
    """,
    re.VERBOSE | re.DOTALL,
)
_BLOCKS = frozenset(["if", "elif", "else", "for", "while", "with", "try", "except", "finally"])
_HEADERS = _BLOCKS | {"def", "class"}
_DEPTH = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


class TokenizedStatement(NamedTuple):
    """A simple statement, the header of a block, or a comment. Lines count from 1."""

    tokens: list[str]
    first: int
    last: int
    indented: bool


def statements(text: str) -> Iterator[TokenizedStatement]:
    tokens: list[str] = []
    line, first, depth, indented = 0, 0, 0, False
    for token in _TOKEN.findall(f"\n{text}\n"):
        lead = token[0]
        if lead == "#":
            yield TokenizedStatement([token], line, line, True)
        elif lead == "\n":
            if depth <= 0 and tokens:
                yield TokenizedStatement(tokens, first, line, indented)
                tokens, depth = [], 0
            line += 1
            starts_indented = len(token) > 1
            if not tokens:
                indented = starts_indented
        elif token == "def" and depth > 0:  # a bracket was left open
            yield TokenizedStatement(tokens, first, max(first, line - 1), indented)
            tokens, first, depth, indented = [token], line, 0, starts_indented
        elif not depth and tokens and (lead == ";" or token == ":" and tokens[0] in _HEADERS):
            yield TokenizedStatement(tokens, first, line, indented)
            tokens, indented = [], indented or lead == ":"
        else:
            if not tokens:
                first = line
            if lead != "\\":
                tokens.append(token)
            depth += _DEPTH.get(token, 0)
            if "\n" in token:
                line += token.count("\n")
    if tokens:
        yield TokenizedStatement(tokens, first, line - 1, indented)
