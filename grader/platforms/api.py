"""What `grade pull` and `grade push` need from a course site's API."""

from abc import ABC, abstractmethod

from msgspec import Struct

from grader.data.results.model import Identity
from grader.errors import UsageError


class SiteRefusal(UsageError):
    """The site would not do one thing. Other requests may still work."""


class AssignmentAddress(Struct, frozen=True):
    """Where one assignment is on a site, by the ids in the address of its page."""

    platform: str
    url: str  # of the site, without a closing slash
    assignment: str
    course: str = ""


class SiteFile(Struct, frozen=True):
    path: str
    size: int
    key: str  # a digest, which changes when the file does


class Participant(Struct, frozen=True):
    identity: Identity
    files: tuple[SiteFile, ...] | None = None  # None where nothing is handed in
    unfinished: bool = False  # has a draft or a reopened attempt


class Posted(Struct, frozen=True):
    """A student's grade as it stands on the site."""

    grade: float | None = None
    stamp: int = 0  # changes when a grade or feedback is saved, where feedback can be overwritten
    obstacle: str = ""  # why no grade can be sent; it completes "Left out, as ..."
    shared_by: str = ""  # the group whose members all get a grade that is sent to one
    penalised: bool = False  # the site will take off a late penalty of its own


class Outgoing(Struct, frozen=True):
    grade: float
    comment: str
    page: bytes
    digest: str  # of all three


class Sent(Struct, frozen=True):
    """What we may have left on the site. A push that was cut off leaves two of each."""

    grades: tuple[float | None, ...] = (None,)
    comments: tuple[str, ...] = ("",)
    digest: str = ""  # empty until the site has confirmed the grade
    stamp: int = 0
    submitted_at: str = ""


class Connection(ABC):
    """One assignment on a site. Students are named by `Identity.student`."""

    title: str
    maximum: float
    due: str  # ISO 8601, or empty
    participants: list[Participant]
    no_grades = ""  # why no grades can be sent; it completes "This assignment ..."
    no_files = ""  # how to make the assignment take feedback files, if it takes none

    @abstractmethod
    def roster(self) -> list[Identity]:
        """The whole course's students."""

    @abstractmethod
    def download(self, file: SiteFile) -> bytes: ...

    @abstractmethod
    def posted(self, student: str, fresh: bool = False) -> Posted:
        """A student's grade as the site last gave it. With `fresh`, the site is asked again."""

    def obstacle(self, student: str) -> str:
        """Like `Posted.obstacle`, for one that takes a request to find."""
        return ""

    def has_others_feedback(self, student: str, sent: Sent) -> bool:
        """Whether sending may replace feedback that somebody gave on the site."""
        return False

    @abstractmethod
    def send(self, student: str, outgoing: Outgoing) -> None:
        """Sending the same again must add nothing."""
