"""`Job.script` for a notebook: its cells and the author's tests, in the order of running."""

import re
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

MAIN = "__main__"  # as `Call.module`: the notebook's own names
SEPARATOR = "\x1e"  # between the outputs of a doctest's examples
ONLY_ITS_OUTPUT = "output"  # as `Verdict.error`: the test would pass with `lenient`
_NUMPY_SCALAR = re.compile(r"np\.(?:\w+\d\d?|str_)\(([^()]*)\)|np\.(True|False)_")


class CellStep(Struct, tag=True):
    """A cell of the student's, or the author's copy of a locked one."""

    text: str
    number: int | None
    offset: int = 0  # lines above it, in a script
    is_own: bool = True


class TestStep(Struct, tag=True):
    id: str
    code: list[str]  # one text, or a doctest's examples. Empty where only its place is known
    style: Literal["cell", "doctest", "function"] = "cell"
    given: list[str] = []  # the author's imports and helpers since the last test
    follows: str = ""  # the test that is the first part of the same cell
    out_of: float = 0  # points, of which a number at the cell's end is the part earned
    may_raise: list[int] = []  # the examples whose expected output is an error
    lenient: bool = False


class NotebookScript(Struct):
    path: str
    steps: list[CellStep | TestStep]
    each_cell: str
    supplies_given: bool  # names that only the given code has are added to the student's


def names_in(code: Iterable[str]) -> set[str]:
    return set(re.findall(r"(?<![.\w])\w+", "\n".join(code)))


def without_numpy_types(text: str) -> str:
    """Shows numpy's scalars in a text as numpy 1 did: `1.5` for `np.float64(1.5)`."""
    return _NUMPY_SCALAR.sub(lambda found: found[1] or found[2] or "", text)
