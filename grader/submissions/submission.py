"""What intake hands to the rest of the grader."""

from collections.abc import Callable
from dataclasses import dataclass, field

from msgspec import Struct

from grader.data.results.model import Identity
from grader.data.source.code import Code
from grader.submissions.keeping import Files


class Submission(Struct, frozen=True):
    """One whole attempt. Either `code` or `problem` is set."""

    code: Code | None = None
    problem: str | None = None  # why nothing could be graded
    notes: tuple[str, ...] = ()  # choices made for the student, such as which file was taken


@dataclass(frozen=True)
class Entry:
    """A student in the class. `read` opens their files only when called, and never raises."""

    identity: Identity
    read: Callable[[], Submission]
    has_code: Callable[[], bool]  # by the files' names
    files: Callable[[str], Files]  # all of them, given the graded file's path
    download_names: tuple[str, ...] = ()
    sequence: int = 0  # grows with each upload, where the platform numbers them


@dataclass(frozen=True)
class Intake:
    """Everything found under the given paths."""

    reading: str  # which reading was taken, such as "a Canvas download with 31 students"
    entries: list[Entry]
    single: bool = False  # read as one submission, not as a class
    skipped: list[str] = field(default_factory=list)  # what belongs to no student, and why
    shared_ids: dict[str, list[str]] = field(default_factory=dict)  # with the ids given instead
