"""What one run of a student's exercise gave. It is plain data, and the mark comes from it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from grader.data.values.outputs import OutputReader
from grader.exercises.checks.check_plan import FailedCase, NoResult
from grader.exercises.runs.answer_key import AnswerKey
from grader.worker.protocol.messages import Load, Unloadable

# What made the failing calls pass: giving every default, or a new namespace for each.
Cure = Literal["defaults", "state"]


@dataclass(eq=False)
class ExerciseRun:
    key: AnswerKey
    load: Load
    results: OutputReader
    differing: set[int]  # places whose results are not all but equal to the expected ones
    reshaped: dict[int, Any]  # results as they came, where axes of length 1 were put right
    changed: list[tuple[int, int, Any]]  # the call, the argument that it wrote to, its new value
    stop: NoResult | None  # why calls ceased before the end
    unloadable: Unloadable | None
    failures: list[FailedCase]  # the first failing case of each check
    probed: OutputReader | None = None  # results of the probes, then of the first one again
    # Only a run that feedback comes from has the rest.
    examples: list[FailedCase] = field(default_factory=list)  # failures in checks that cost marks
    cure: Cure | None = None
    output: str = ""  # what the first example prints

    @property
    def passes(self) -> bool:
        return not (self.unloadable or self.failures)
