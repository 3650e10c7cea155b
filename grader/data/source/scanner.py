"""Reads one top-level statement that may not be valid Python, turning its magics into Python."""

import re

# A line that opens a top-level statement, unless it lies within a string or brackets.
STATEMENT_START = re.compile(r"\n(?=[^\s#)\]}])(?!(?:else|elif|except|finally)\b)")
_STRING = (
    r'''"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*"""'''
    r"""|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*'''"""
    r"""|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'"""
)
_TOKEN = re.compile(rf"{_STRING}|#.*|\\\n|[][(){{}}\n]")
_LONE_STRING = re.compile(rf"(?:{_STRING})[ \t]*(?:\n\s*|\Z)")
_NEVER_IN_BRACKETS = re.compile(r"(?:def|class|import)\b")
_MOST_BRACKETS = 200  # Python's own limit
_TIMED = re.compile(r"([ \t]*(?:\w[\w, ]*=[ \t]*)?)%time[ \t]+(?=\w)")
_RUN = re.compile(r"%run[ \t]+(?:-i[ \t]+)?(?:\./)?([\w/]+)(?:\.py|\.ipynb)?[ \t]*$", re.M)
_PYLAB = re.compile(r"%pylab\b.*")
_RESET = re.compile(r"%reset(?:[ \t]+-\w+)*[ \t]*$", re.M)
_MAGIC = re.compile(
    r"([ \t]*)(?:(\w[\w, ]*=)[ \t]*[!%]|[!%?]|[\w.*]+\?\??[ \t]*$|(?:pip3?|conda) +install\b)"
    r"(?:.*\\\n)*.*",
    re.M,
)


def scan(text: str, start: int) -> tuple[str, int]:
    """The statement at `start` as Python with as many lines, and where the next one starts."""
    parts, position, decorated = [], start, False
    while position < len(text):
        line, end = _logical_line(text, position)
        parts.append(line)
        if line[0] not in " \t\n#":
            decorated = line[0] == "@"
        position = end
        if not decorated and STATEMENT_START.match(text, position - 1):
            break
    return "".join(parts), position


def without_magics(text: str) -> str:
    """The text with its magics turned into Python, and every line still in its place."""
    parts, position = [], 0
    while position < len(text):
        python, position = scan(text, position)
        parts.append(python)
    return "".join(parts)


def is_lone_string(text: str) -> bool:
    return bool(_LONE_STRING.match(text))


def _logical_line(text: str, start: int) -> tuple[str, int]:
    kept = ""
    if timed := _TIMED.match(text, start):
        kept, start = timed[1], timed.end()
    elif run := _RUN.match(text, start):
        return f"from {run[1].replace('/', '.')} import *\n", run.end() + 1
    elif pylab := _PYLAB.match(text, start):
        star = "" if "--no-import-all" in pylab[0] else "from numpy import *; "
        return f"{star}import numpy as np, numpy\n", pylab.end() + 1
    elif reset := _RESET.match(text, start):
        return "get_ipython().reset()\n", reset.end() + 1
    elif magic := _MAGIC.match(text, start):
        python = f"{magic[2]} []" if magic[2] else "pass"
        return magic[1] + python + "\n" * (magic[0].count("\n") + 1), magic.end() + 1
    depth = 0
    for token in _TOKEN.finditer(text, start):
        first = token[0][0]
        depth += (first in "([{") - (first in ")]}")
        if first == "\n" and (
            not 0 < depth <= _MOST_BRACKETS or _NEVER_IN_BRACKETS.match(text, token.end())
        ):
            return kept + text[start : token.end()], token.end()
    return kept + text[start:], len(text)
