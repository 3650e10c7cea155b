"""Checks that run a function which the author wrote."""

from collections.abc import Iterator
from typing import Any

from grader.checks.check_plan import Attempt, Case, CheckPlan, FailedCase
from grader.checks.function_proxy import FunctionProxy
from grader.errors import GraderFault
from grader.values.arguments import decode
from grader.values.compare import conform


class Replayed(CheckPlan):
    """Its calls were recorded, and are part of the batch."""

    def judge(self, attempt: Attempt, case: Case) -> FailedCase | None:
        key = attempt.key
        recorded = key.reader(case.expected) if case.expected else key.expected
        places = iter(range(len(recorded)) if case.expected else case.calls)

        def answer(call: bytes) -> Any:
            place = next(places, None)
            if place is None:
                return attempt.call(call, None)
            # Another version of numpy may work out arguments that differ in their last digit.
            in_batch = case.calls and key.calls[place] == call
            result = (
                attempt.result(place) if in_batch else attempt.call(call, recorded.layouts[place])
            )
            return conform(result, recorded[place])

        proxy = FunctionProxy(key.parameters, key.defaults, answer)
        check = next(each for each in key.exercise.checks if each.name == self.name)
        try:
            check.run(proxy, decode(case.inputs))
        except (GraderFault, OSError):
            raise
        except Exception as error:  # a verdict, or the check itself failing on odd values
            return FailedCase(self, case, error, proxy.last_call, proxy.last_result, proxy.curve)
        return None


class Live(Replayed):
    """Its calls use handles or earlier results, so they are made one by one.

    In a batch, arguments made from the reference's results would give expected values away.
    """

    def to_judge(self, attempt: Attempt) -> Iterator[Case]:
        return iter(self.cases)
