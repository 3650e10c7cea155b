"""All that intake needs to know of an assignment."""

from msgspec import Struct

from grader.data.source.code import Code

STARTER_FILE = "starter.json"  # a kit's `AnswerSpec`, where there is starter code


class AnswerSpec(Struct, frozen=True):
    """What an answer looks like: the assignment's name and the names that it should define."""

    assignment: str
    exercises: tuple[str, ...]
    starters: dict[str, str] = {}  # as in `Code`
    handed_out: Code | None = None  # the stubs and given modules, if the answer is a package
    needs_prose: bool = False  # a notebook's Markdown shows where its tests run
    suffixes: tuple[str, ...] = ()  # of the files, other than code, that students must make
