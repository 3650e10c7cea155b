"""The students' version of an imported notebook, and of the modules that they write beside it."""

import re
from functools import cached_property

from grader.data.source.code import Cell, Code
from grader.errors import AuthorError
from grader.exercises.course.answer_files import AnswerFiles, authors_notebook
from grader.exercises.course.markers import has_markers
from grader.exercises.course.starter import Starter

WRITE_HERE = "YOUR ANSWER HERE"
HANDED_OUT = "handed_out"  # in a cell's metadata, where its markers alone do not give that text
MODULES = "modules"  # the folder of solved modules, beside the reference
COPY_DATA = """\
# Puts the assignment's files beside this notebook.
import shutil

shutil.copytree("data", ".", dirs_exist_ok=True);"""
_REGION = re.compile(r"(\s*)(\W*)(BEGIN|END) SOLUTION\b( NO PROMPT)?", re.IGNORECASE)
_LINE = re.compile(r"# ?SOLUTION\b( NO PROMPT)?", re.IGNORECASE)
_ASSIGNED = re.compile(r"\s*[\w.]+(\[.*?\])*(\s*,\s*[\w.]+(\[.*?\])*)*\s*=(?!=)")
_DROPPED = re.compile(r"# ?((BEGIN|END) PROMPT|SEED)\s*$")


class NotebookStarter(Starter):
    def __init__(self, reference: AnswerFiles) -> None:
        self._cells = authors_notebook(reference.path)["cells"]
        super().__init__(reference)
        modules = reference.folder / MODULES
        self.solved_modules = tuple(
            AnswerFiles(modules, ()).sources.values() if modules.is_dir() else ()
        )
        for solved in self.solved_modules:
            if stub_of(solved.path, solved.cells[0].text):
                self.sources[solved.path] = self._stub(solved)

    @cached_property
    def code(self) -> Code:
        main, *helpers = self.sources.values()
        return Code(main, tuple(helpers))

    @cached_property
    def answers(self) -> list[str]:
        """The names by which a student's notebook is recognised."""
        shown = set(re.findall(r"\w+", "\n".join(cell.text for cell in self.code.main.cells)))
        own = [each for each in self._modules.main.statements if not each.is_import]
        written = list(filter(self._has_hole, own)) or own
        names = {name for each in written for name in each.names.bound}
        return sorted(names & shown) or list(self.reference.exercises)

    def vet(self) -> None:
        """Checks nothing, since these exercises name tests and not definitions."""

    def _cell(self, path: str, cell: Cell) -> str:
        metadata = self._cells[cell.number - 1].get("metadata", {}) if cell.number else {}
        try:
            blank = metadata.get(HANDED_OUT)
            blank = without_solutions(cell.text, cell.kind) if blank is None else blank
        except ValueError as error:
            place = f"{self.reference.folder}/{path}, cell {cell.number}"
            raise AuthorError(f"{place}: {error}.") from error
        kept, lines = set(blank.split("\n")), enumerate(cell.text.split("\n"), 1)
        self._holes |= {(path, cell.number, number) for number, line in lines if line not in kept}
        return str(blank)


def stub_of(path: str, module: str) -> str:
    """Empty for a module without solution markers, which students get no version of."""
    try:
        stub = without_solutions(module, "code") if has_markers(module) else module
    except ValueError as error:
        raise AuthorError(f"{path}: {error}.") from error
    return "" if stub == module else stub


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
