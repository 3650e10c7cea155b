"""The students' version of an imported notebook, which keeps nbgrader's or Otter's markers."""

import re

from grader.data.source.code import Cell
from grader.errors import AuthorError
from grader.exercises.course.starter import Starter

WRITE_HERE = "YOUR ANSWER HERE"
_REGION = re.compile(r"(\s*)(\W*)(BEGIN|END) SOLUTION\b( NO PROMPT)?", re.IGNORECASE)
_LINE = re.compile(r"# ?SOLUTION\b( NO PROMPT)?", re.IGNORECASE)
_ASSIGNED = re.compile(r"\s*[\w.]+(\[.*?\])*(\s*,\s*[\w.]+(\[.*?\])*)*\s*=(?!=)")
_DROPPED = re.compile(r"# ?((BEGIN|END) PROMPT|SEED)\s*$")


class NotebookStarter(Starter):
    def vet(self) -> None:
        """Its exercises name tests, and no definition that could be looked at."""

    def _cell(self, path: str, cell: Cell) -> str:
        try:
            blank = without_solutions(cell.text, cell.kind)
        except ValueError as error:
            place = f"{self.reference.folder}/{path}, cell {cell.number}"
            raise AuthorError(f"{place}: {error}.") from error
        kept, lines = set(blank.split("\n")), enumerate(cell.text.split("\n"), 1)
        self._holes |= {(path, cell.number, number) for number, line in lines if line not in kept}
        return blank


def without_solutions(text: str, kind: str) -> str:
    """Raises ValueError where markers do not pair up, as a solution could then slip out."""
    kept: list[str] = []
    inside, last_end = False, None
    for line in text.split("\n"):
        region = _REGION.match(line) or (inside and re.search(r"()(#) ?(END) SOLUTION", line))
        indent = line[: len(line) - len(line.lstrip())]
        if region:
            has_just_ended = last_end is not None and not "".join(kept[last_end:]).strip()
            if has_just_ended and not inside and region[3].upper() == "END":
                continue
            if inside == (region[3].upper() == "BEGIN"):
                raise ValueError(f"{line.strip()} is out of place")
            inside, last_end = not inside, len(kept)
            if inside and kind != "code":
                kept.append(WRITE_HERE)
            elif inside and not region[4]:
                stub = ["# YOUR CODE HERE", "raise NotImplementedError()"]
                kept += [indent + each for each in (stub if "##" in region[2] else ["..."])]
        elif inside or (kind == "code" and _DROPPED.search(line)):
            continue
        elif "BEGIN SOLUTION" in line:
            raise ValueError("BEGIN SOLUTION needs a line of its own")
        elif kind == "code" and (marker := _LINE.search(line)) and "SOLUTION" in marker[0]:
            assigned = _ASSIGNED.match(line)
            kept += [] if marker[1] else [f"{assigned[0]} ..." if assigned else f"{indent}..."]
        else:
            kept.append(line)
    if inside:
        raise ValueError("BEGIN SOLUTION has no END SOLUTION")
    return "\n".join(kept)
