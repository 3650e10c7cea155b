"""What a course's own tests did with the reference, as plain data."""

from msgspec import Struct

from grader.data.values.outputs import Outputs
from grader.worker.protocol.suites import Call, Reply


class PlannedTest(Struct):
    declared: str  # the id that selects it
    title: str
    confirms: bool  # it passes apart from the reference too, with its calls relayed


class CalledFunction(Struct):
    """For feedback: the calls that public tests make of it, with the reference's results."""

    target: str
    parameters: list[str]
    calls: dict[
        str, list[tuple[bytes, Outputs]]
    ] = {}  # by test; under "" are more of the same kind


class SuitePlan(Struct):
    seed: int
    files: list[str]
    tests: dict[str, PlannedTest]  # by id, in the order of running
    signs: list[str]  # what looks like tampering, but is the course's own doing
    calls: list[tuple[Call, Reply]] = []
    shown: dict[str, CalledFunction] = {}  # by name
    cut_short: set[str] = set()  # tests with more calls than were kept
    names: dict[str, dict[str, bytes]] = {}  # the reference's names, by module and test
    objects: set[str] = set()  # the names of the calls for which the reference gives a handle
    given: dict[str, dict[str, bytes]] = {}  # by exercise, a notebook's data that its tests read
    cells: dict[str, bool] = {}  # for each cell of the handout, whether it is given whole

    def names_for(self, call: Call) -> bytes:
        names = self.names.get(call.module, {})
        return names.get(call.test) or next(iter(names.values()), b"")

    def under(self, declared: str) -> list[str]:
        return [test for test, each in self.tests.items() if each.declared == declared]
