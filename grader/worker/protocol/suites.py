"""Messages for a course's own tests. A worker that is sent a `Job` does nothing else."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from grader.data.source.code import Location
from grader.data.values.outputs import Outputs

_Text = Annotated[str, Meta(max_length=20_000)]

# "together" holds the tests and the student's code. The other two hold one side each.
Role = Literal["together", "tests", "answer"]


class _SuiteMessage(Struct, tag=lambda name: f"suite {name}", array_like=True):
    pass


class Job(_SuiteMessage):
    runner: str  # a module with `run(job, link)` and `answers(job, link)`
    role: Role
    script: bytes  # for the runner alone to read
    work: dict[str, bytes]  # the student's files, by path
    protected: list[str]  # the course's Python files, which no student may change
    seed: int
    output_limit: int
    tests: list[str] | None = None  # the ids to report, in order; None for all that are found
    decoys: list[str] = []  # those among them that must fail
    skipped: list[str] = []  # steps that ended an earlier worker
    random: dict[str, bytes] = {}  # by test, the state that the global generators start from
    given: dict[str, dict[str, bytes]] = {}  # by exercise, values in place of the student's own
    is_trial: bool = False  # the answer is the reference, and shows which tests can be confirmed


class PytestScript(Struct):
    """`Job.script` for test files. Paths are relative to the course's folder."""

    files: list[str]  # to collect
    scripts: list[str]  # those among them that are one test each
    answers: list[str]
    paths: list[str]  # for `sys.path`
    config: str
    options: list[str]


class Started(_SuiteMessage):
    """A test, or a step such as loading a file, has begun. Each has its own time limit."""

    name: _Text
    is_test: bool = True
    random: Annotated[bytes, Meta(max_length=50_000)] = b""  # empty if it has not changed


class Verdict(_SuiteMessage):
    test: _Text
    outcome: Literal["passed", "failed", "raised", "skipped", "timed_out", "crashed"]
    share: Annotated[float, Meta(ge=0, le=1)] | None = None  # for a test with partial credit
    message: _Text = ""
    error: _Text = ""  # the class of the exception
    location: Location | None = None  # in the student's code
    printed: str = ""
    # What the test says about itself. Only an import reads these.
    title: _Text = ""
    weight: float | None = None
    is_hidden: bool = False

    @property
    def earned(self) -> float:
        return float(self.outcome == "passed") if self.share is None else self.share


class Sign(_SuiteMessage):
    """Evidence of tampering, as a sentence. It is sent at once, so it cannot be taken back."""

    evidence: _Text


class Call(_SuiteMessage):
    """What a test asks of the answer. Without a name, it asks which names the module has."""

    test: str  # empty for what several tests share, such as a fixture
    module: str
    name: str = ""
    arguments: bytes | None = None  # None reads a value
    random: bytes = b""
    converts: bool = False  # a result that is not plain data comes as the nearest value that is
    keep_as: str = ""  # or else its objects stay with the answer, and come as handles
    operation: str = ""  # on the first argument; `name` then only describes the result
    has_handles: bool = False
    released: list[str] = []  # handles that the tests no longer hold


class Calls(_SuiteMessage):
    calls: list[Call]


class Reply(_SuiteMessage):
    value: bytes = b""
    numbers: Outputs = Outputs()  # the result and any changed arguments, for the grader to compare
    error: tuple[_Text, _Text] | None = None  # a built-in class of exception, and the message
    opaque: _Text = ""  # the class of a result that is not plain data
    random: bytes = b""
    has_handles: bool = False


class Replies(_SuiteMessage):
    replies: list[Reply]


class Finished(_SuiteMessage):
    problem: _Text = ""  # why the runner could not start


ToSuite = Job | Calls | Reply
FromSuite = Started | Verdict | Sign | Call | Replies | Finished
