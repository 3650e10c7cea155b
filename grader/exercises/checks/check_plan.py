"""The interface of a check, and what a check may ask of the answer that it judges."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol

from msgspec import Struct

from grader.data.results.model import Kind, Status
from grader.data.source.code import Location
from grader.data.values.calling import Calling
from grader.data.values.outputs import OutputReader, Outputs
from grader.exercises.course.exercise import Exercise


class Case(Struct, array_like=True):
    calls: list[int]  # places in the exercise's batch
    ordinary: bool  # failing it makes the answer wrong, not merely fragile
    inputs: bytes = b""  # for the author's check
    expected: Outputs | None = None  # where it is not the reference's result for `calls`
    curve: list[float] | None = None
    quick: bool = True  # see `cases/selection.py`


class Expectations(Protocol):
    """The right answers to an exercise's batch of calls."""

    exercise: Exercise
    calls: list[bytes]
    parameters: list[str]
    defaults: list[Any]
    calling: Calling
    expected: OutputReader

    def arguments(self, call: bytes) -> list[Any]: ...

    def reader(self, outputs: Outputs) -> OutputReader: ...


class RunView(Protocol):
    """What a student's code did with that batch. Its methods may raise `NoResult`."""

    results: OutputReader
    differing: set[int]  # places whose results are not all but equal to the expected ones
    reshaped: dict[int, Any]  # results as they came, where axes of length 1 were put right
    overwritten: int | None
    remark: str  # for a student whose answer passes in a kit
    stop: "NoResult | None"

    @property
    def key(self) -> Expectations: ...

    @property
    def changed(self) -> list[tuple[int, int, Any]]: ...

    def result(self, place: int) -> Any: ...

    def call(self, call: bytes, layout: Any) -> Any: ...

    def count_steps(self, calls: list[bytes]) -> list[int]: ...


class CheckPlan(Struct, tag=True):
    """A new kind of check is a subclass with a `judge`, listed in `AnyCheck`."""

    name: str
    title: str
    kind: Kind
    cases: list[Case]  # ordinary ones first, then by size

    # Whether it judges the values returned. If so, results equal to the reference's pass it.
    about_results: ClassVar[bool] = True
    # Whether passing it counts towards the partial credit of a wrong answer.
    earns_credit: ClassVar[bool] = True
    # Whether it makes its calls as it judges, and not as a part of the batch.
    is_live: ClassVar[bool] = False

    def first_failure(self, run: RunView) -> "FailedCase | None":
        for case in self.cases if self.is_live or run.differing else ():
            could_fail = self.is_live or not run.differing.isdisjoint(case.calls)
            if could_fail and (failure := self.judge(run, case)):
                return failure
        return None

    def judge(self, run: RunView, case: Case) -> "FailedCase | None":
        raise NotImplementedError


class OneCall(CheckPlan):
    """A check whose every case is the result of one call."""

    def judge(self, run: RunView, case: Case) -> "FailedCase | None":
        return self.judge_result(run.key, case, run.result)

    def judge_result(
        self, key: Expectations, case: Case, result_at: Callable[[int], Any]
    ) -> "FailedCase | None":
        place, result = case.calls[0], None
        expected = key.reader(case.expected)[0] if case.expected else key.expected[place]
        try:
            result = result_at(place)
            self.verify(key, key.calls[place], result, expected)
        except Exception as error:
            return FailedCase(self, case, error, key.calls[place], result)
        return None

    def verify(self, key: Expectations, call: bytes, result: Any, expected: Any) -> None:
        raise NotImplementedError


@dataclass
class NoResult(Exception):
    """A call gave nothing to judge."""

    status: Status
    message: str
    location: Location | None = None


@dataclass
class FailedCase:
    check: CheckPlan
    case: Case
    error: Exception
    call: bytes | None  # the plain call to show
    result: Any = None
    curve: list[float] | None = None
    share: float = 0.0  # of the check's points, which the answer earns all the same

    @property
    def status(self) -> Status:
        """Any error but a verdict means that the check itself broke."""
        if isinstance(self.error, NoResult):
            return self.error.status
        return Status.FAILED if isinstance(self.error, AssertionError) else Status.GRADER_FAULT

    @property
    def is_about_results(self) -> bool:
        return self.check.about_results

    @property
    def is_one_call(self) -> bool:
        return isinstance(self.check, OneCall)

    def is_cured_by(self, key: Expectations, retry: Callable[[int], Any]) -> bool:
        """Whether the result of making the call again in another way would pass."""
        check = self.check
        return isinstance(check, OneCall) and not check.judge_result(key, self.case, retry)
