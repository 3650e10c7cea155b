"""Results as plain data. `--json` prints these records and the store keeps them."""

from enum import Enum
from typing import Literal

from msgspec import Struct

from grader.data.source.code import Excerpt, Location

FORMAT = 1
MAX_SUSPECTS = 3

Kind = Literal["example", "reference", "property", "gradient", "sanity", "edge"]
Feedback = Literal["all", "diagnosis", "score"]


class Status(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    RAISED = "raised"
    TIMED_OUT = "timed_out"
    CRASHED = "crashed"
    NOT_STARTED = "not_started"
    GRADER_FAULT = "grader_fault"

    @property
    def label(self) -> str:
        return self.value.replace("_", " ")


class Counterexample(Struct, omit_defaults=True):
    """The smallest failing input, already formatted. Values may span lines."""

    inputs: dict[str, str]
    expected: str | None = None
    actual: str | None = None
    worst: str | None = None
    call: str | None = None  # the same input as one line of Python, at full precision


class Heatmap(Struct, omit_defaults=True):
    """Where one array of a result is wrong. A large array is cut to the part around its worst.

    Each entry of `rows` is an error as a share of the largest expected magnitude, from 0 (right)
    to 1. The element in row r and column c has the index `[*row_indices[r], column_indices[c]]`.
    Older stored results have only `label` and `rows`.
    """

    label: str  # the array's name
    rows: list[list[float]]
    shape: list[int] = []  # of the whole array
    axes: list[str] = []  # what the rows and the columns run along; "" for a vector's one row
    row_indices: list[list[int]] = []
    column_indices: list[int] = []
    expected: list[list[str]] = []  # formatted values, laid out like `rows`
    actual: list[list[str]] = []


class Curve(Struct):
    """A loss by step, under the student's code and under the reference. None is not finite."""

    label: str
    actual: list[float | None]
    expected: list[float | None]


class CheckResult(Struct, omit_defaults=True):
    name: str
    kind: Kind
    status: Status
    message: str  # what went wrong; empty for a pass
    title: str = ""  # what was checked, as a sentence
    counterexample: Counterexample | None = None
    location: Location | None = None
    heatmap: Heatmap | None = None
    curve: Curve | None = None


class Suspect(Struct, frozen=True, omit_defaults=True):
    """A line that running the student's code, with changes or without, showed to be at fault."""

    file: str
    line: int  # from 1 within its cell or script, as in `Location`
    cell: int | None = None
    text: str = ""  # the whole line
    function: str = ""
    start: int = 0  # `text[start:end]` is the part to look at; the two are equal if none is known
    end: int = 0
    change: str = ""  # the kind of change as a sentence, such as "Look at the brackets."
    diff: str = ""  # the change itself, for instructors only

    @property
    def location(self) -> Location:
        return Location(self.file, self.line, self.cell, self.text, self.function)


class ExerciseResult(Struct, omit_defaults=True):
    name: str
    score: float
    max_score: float
    status: Status
    diagnosis: str | None
    checks: list[CheckResult]
    message: str = ""  # why no check ran or why the score is 0, where the checks do not say
    location: Location | None = None  # the line that `message` is about
    mistake: str | None = None  # equal for students with the same diagnosed mistake
    behaviour: str | None = None  # equal for students whose wrong outputs are identical
    hint: str = ""
    followed_through: list[str] = []  # prerequisites that were answered for the student
    output: str = ""  # what the student's code printed
    code: Excerpt | None = None
    suspects: list[Suspect] = []  # at most MAX_SUSPECTS
    trace: str = ""  # what the variables held on the failing input, where no line was found
    repair: str | None = None  # equal for failures with the same repair; for instructors only
    held: str = ""  # why a person must look before `score` counts; for instructors only

    @property
    def first_failure(self) -> CheckResult | None:
        return next((c for c in self.checks if c.status is not Status.PASSED), None)

    @property
    def reason(self) -> str:
        """The best short account of the lost marks. Empty where there is none."""
        failure = self.first_failure
        return self.diagnosis or self.message or (failure.message if failure else "")


class Identity(Struct, frozen=True, omit_defaults=True):
    """Who handed a submission in, and when, as far as the download says."""

    student: str  # the platform's id where there is one, else the entry's name; unique in a class
    name: str = ""
    email: str = ""
    platform: str = ""  # the name of a module in `grader.platforms`, or empty
    aliases: tuple[str, ...] = ()  # other ids that the download gives, such as a username
    group: str = ""
    submitted_at: str = ""  # ISO 8601, with an offset only where the platform gives one
    late: bool = False  # the platform's own marker
    extended_to: str = ""  # the student's own deadline on the course site, in ISO 8601


class SubmissionResult(Struct, omit_defaults=True):
    """Raw marks: before late rules and overrides."""

    student: str
    score: float
    max_score: float
    exercises: list[ExerciseResult]
    identity: Identity
    file: str = ""  # the file that was graded
    problem: str | None = None  # why nothing could be graded
    notes: list[str] = []
    versions: dict[str, str] = {}  # of lossgrade, Python and numpy, where it was graded

    @property
    def faulted(self) -> bool:
        """The grader failed somewhere, so `score` is not the student's mark."""
        return any(e.status is Status.GRADER_FAULT for e in self.exercises)

    @property
    def to_fix(self) -> list[ExerciseResult]:
        """The exercises that did not pass, in order, with the attempted ones first."""
        lost = [e for e in self.exercises if e.status is not Status.PASSED]
        return sorted(lost, key=lambda e: e.status is Status.NOT_STARTED)

    @property
    def first_to_fix(self) -> ExerciseResult | None:
        return next(iter(self.to_fix), None)
