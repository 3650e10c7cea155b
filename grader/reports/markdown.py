"""Reports as Markdown, in which a student's text stays text."""

import re
from collections.abc import Iterable
from itertools import groupby

from grader.reports.plain import FORMULA, Fact, labelled
from grader.text import one_line, printable

# Punctuation may be markup, maths, a link or a mention.
_ACTIVE = re.compile(r"""[^\w ,'"();=%?/+.:-]|(?<![a-z0-9])_|_(?![a-z0-9])|[.:](?=[^\s\d])""")


def text(words: str) -> str:
    """One line, with character references in place of anything that could act."""
    return _ACTIVE.sub(lambda match: f"&#{ord(match[0])};", one_line(words))


def prose(words: str) -> str:
    """Keeps lines apart, and code that is quoted in backticks."""
    lines = (re.split(r"(`[^`]+`)", one_line(line)) for line in words.split("\n"))
    return "  \n".join("".join(map(_piece, line)) for line in lines if line != [""])


def block(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}text\n{printable(code)}\n{fence}"


def facts(listed: Iterable[Fact]) -> str:
    """Neighbouring values share one block, so that they line up."""
    parts = []
    for verbatim, run in groupby(listed, lambda fact: fact.verbatim):
        if verbatim:
            parts.append(block("\n".join(map(labelled, run))))
        else:
            parts += (f"**{text(fact.label)}:** {_words(fact)}" for fact in run)
    return "\n\n".join(parts)


def _words(fact: Fact) -> str:
    """Formulas are left for Jupyter to draw. Without a `<`, none can be taken for HTML."""
    if not fact.written:
        return prose(fact.text)
    formulas = [part for part in FORMULA.findall(fact.text) if part[0] == "$"]
    words = prose(FORMULA.sub(lambda m: "`$`" if m[0][0] == "$" else m[0], fact.text))
    for formula in formulas:
        words = words.replace("`$`", one_line(formula).replace("<", r"\lt "), 1)
    return words


def _piece(piece: str) -> str:
    if re.fullmatch(r"`[^`]+`", piece):
        return piece
    return " ".join(map(text, piece.split(" ")))
