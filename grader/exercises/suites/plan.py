"""What a course's own tests did with the reference, as plain data."""

from msgspec import Struct

from grader.worker.protocol.suites import Call, Reply


class PlannedTest(Struct):
    declared: str  # the id that selects it
    title: str
    confirms: bool  # it passes apart from the reference too, with its calls relayed


class SuitePlan(Struct):
    seed: int
    files: list[str]
    tests: dict[str, PlannedTest]  # by id, in the order of running
    signs: list[str]  # what looks like tampering, but is the course's own doing
    calls: list[tuple[Call, Reply]] = []
    nearby: list[tuple[Call, Reply]] = []  # like those of the public tests, for feedback alone
    cut_short: set[str] = set()  # tests with more calls than were kept
    names: dict[str, dict[str, bytes]] = {}  # the reference's names, by module and test

    def under(self, declared: str) -> list[str]:
        return [test for test, each in self.tests.items() if each.declared == declared]
