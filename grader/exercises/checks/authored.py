"""Checks that run a function which the author wrote."""

from typing import Any

from grader.data.values.arguments import decode
from grader.data.values.compare import Failure, conform
from grader.data.values.outputs import Raised
from grader.errors import GraderFault
from grader.exercises.checks.check_plan import Case, CheckPlan, FailedCase, NoResult, RunView
from grader.exercises.checks.function_proxy import FunctionProxy


class Replayed(CheckPlan):
    """An author's check whose calls were recorded, and are part of the batch."""

    def judge(self, run: RunView, case: Case) -> FailedCase | None:
        key = run.key
        recorded = key.reader(case.expected) if case.expected else key.expected
        places = iter(range(len(recorded)) if case.expected else case.calls)

        stopped: list[Exception] = []

        def answer(call: bytes) -> Any:
            if stopped:
                raise stopped[0]
            try:
                return result_of(call)
            except (NoResult, GraderFault, OSError) as error:
                if error is run.stop or not isinstance(error, NoResult):
                    stopped.append(error)
                raise

        def result_of(call: bytes) -> Any:
            place = next(places, None)
            if place is None:
                return run.call(call, None)
            # Another version of numpy may work out arguments that differ in their last digit.
            in_batch = case.calls and key.calls[place] == call
            result = run.result(place) if in_batch else run.call(call, recorded.layouts[place])
            expected = recorded[place]
            return result if isinstance(expected, Raised | None) else conform(result, expected)

        proxy = FunctionProxy(key.exercise, key.parameters, key.defaults, key.calling, answer)
        check = next(each for each in key.exercise.checks if each.name == self.name)
        try:
            check.run(proxy, decode(case.inputs))
            if stopped:  # the check caught a crash or a limit, as if it were an ordinary error
                raise stopped[0]
        except Exception as error:  # a verdict, or the check itself failing on odd values
            if isinstance(error, GraderFault | OSError) and not isinstance(error, NoResult):
                raise
            if key.exercise.form.checks_only and not isinstance(error, AssertionError | NoResult):
                # With no comparison beside it, the check alone says that the result is wrong.
                error = Failure(f"The check cannot use your result ({type(error).__name__}).")
            return FailedCase(self, case, error, proxy.last_call, proxy.last_result, proxy.curve)
        return None


class Live(Replayed):
    """Its calls use handles or earlier results, so they are made one by one.

    In a batch, arguments made from the reference's results would give expected values away.
    A case without `expected` holds nothing that the reference returned.
    """

    is_live = True
