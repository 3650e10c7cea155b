"""What a student handed in, as a results folder keeps it."""

from collections.abc import Container
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec import Struct
from msgspec.json import encode

from grader.errors import UsageError
from grader.files import write_atomically

FILES = "handed-in"
_DIGITS = 32


class KeptFile(Struct, frozen=True, array_like=True):
    path: str  # within the submission, as in `Location.file`. A zip counts as a folder.
    size: int
    digest: str


class Passage(Struct, frozen=True, array_like=True):
    """The part of one cell, or of a script, that belongs to an answer."""

    cell: int | None
    start: int
    end: int


class AnswerLocation(Struct, frozen=True, omit_defaults=True):
    """Where the answer to a question is."""

    digest: str = ""  # equal for identical answers
    file: str = ""  # empty where no file has the question
    passages: tuple[Passage, ...] = ()
    attachments: tuple[str, ...] = ()  # paths of PDFs and images
    below: tuple[Passage, ...] = ()  # of a blank answer: what follows its place


class Attempt(Struct, frozen=True, omit_defaults=True):
    files: tuple[KeptFile, ...] = ()
    left_out: tuple[str, ...] = ()  # a sentence for each file that could not be kept
    download_names: tuple[str, ...] = ()  # the student's entries, as the download names them
    sequence: int = 0  # grows with each upload, where the platform numbers them
    sources: tuple[str, ...] = ()  # the paths that the run which graded it was given
    answers: dict[str, AnswerLocation] = {}
    data: tuple[KeptFile, ...] = ()  # `Code.data`, whose paths may differ from those handed in
    modified: float = 0  # the files' latest date, in seconds since 1970; 0 where it is not known
    alone: bool = False  # the instructor chose it by naming it

    @property
    def digest(self) -> str:
        """Equal for attempts whose files have the same contents."""
        return digest_of(encode(sorted(file.digest for file in self.files)))

    def others(self, graded: str) -> list[KeptFile]:
        """The files beside the code and the answers, to which an answer may refer."""
        read = {graded, *(answer.file for answer in self.answers.values())}
        return [f for f in self.files if f.path not in read and not f.path.endswith(".py")]

    def file(self, path: str) -> KeptFile | None:
        return next((file for file in self.files if file.path == path), None)


def digest_of(content: bytes) -> str:
    return sha256(content).hexdigest()[:_DIGITS]


class KeptFiles:
    """Named by their content, so a file that everyone hands in is kept once, and none can run."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder / FILES

    def add(self, file: KeptFile, content: bytes) -> None:
        path = self._folder / file.digest
        with suppress(FileNotFoundError):
            if path.stat().st_size == file.size:  # a power cut can leave an empty file
                return
        self._folder.mkdir(exist_ok=True)
        write_atomically(path, content)

    def read(self, file: KeptFile) -> bytes:
        # The name comes from a database that may have been copied from someone else.
        path = self._folder / Path(file.digest).name
        try:
            return path.read_bytes()
        except FileNotFoundError:
            raise UsageError(f"{path} is missing. Run `grade run` again to restore it.") from None

    def keep_only(self, digests: Container[str]) -> None:
        for path in self._folder.glob("[0-9a-f]" * _DIGITS):
            if path.name not in digests:
                path.unlink()
