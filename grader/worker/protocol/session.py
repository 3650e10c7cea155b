"""Messages for a notebook's own tests. They run in one worker, the student's code in another."""

from msgspec import Struct

from grader.data.source.cell_tests import Landmarks, Test
from grader.data.source.code import Code, Location


class _Message(Struct, tag=True, array_like=True):
    pass


class Begin(_Message):
    """Makes a new worker the student's side or, without `code`, the tests' side."""

    code: Code | None
    allowed: tuple[str, ...]
    output_limit: int
    seed: int = 0
    landmarks: list[Landmarks] = []
    each_cell: str = ""


class Begun(_Message):
    """No student code has run yet, so this can be believed."""

    places: list[int] = []  # for each exercise, how many statements run before its tests


class Step(_Message):
    """Runs one top-level statement of the student's. The reply is an empty `Turn`."""

    statement: int


class Turn(_Message):
    """From one worker to the other. The grader relays it, and never decodes it."""

    data: bytes = b""


class Verdict(_Message):
    failure: str = ""  # empty for a pass
    raised: str = ""  # the class of the error, if the student's code raised it
    location: Location | None = None
    printed: str = ""  # by the student's code
    shown: str = ""  # all that was printed, for a test that trusts all
    trusted: list[str] = []  # what it asked of objects that are not plain data


ToSession = Begin | Step | Test | Turn
FromSession = Begun | Turn | Verdict
