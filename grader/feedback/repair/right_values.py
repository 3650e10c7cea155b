"""The values that the reference works out on the way to its result."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from grader.data.values.adapters import as_array
from grader.data.values.arguments import decode_untrusted
from grader.data.values.compare import leaves
from grader.feedback.repair.draft import EditedCode
from grader.feedback.repair.runner import MOST_LINES, Runner
from grader.feedback.repair.screen import Probe
from grader.worker.isolation.supervisor import Stopped
from grader.worker.protocol.trials import Seen, Survey, signature

Reference = Callable[[], tuple[Runner, EditedCode]]  # starts it, in a worker of its own
_RECORDED = 100  # values of one expression in one call


@dataclass(eq=False)
class ExpressionValues:
    """The values of one expression. Each list has an entry for each call."""

    number: int
    seen: Seen  # in the first call
    values: list[list[bytes]]
    signatures: list[list[float]]


class _Pool(NamedTuple):
    """The signatures of one call's values. Each list is sorted, and ends in inf."""

    entire: list[float]
    with_pieces: list[float]  # also of the rows and elements that a loop would take


class RightValues:
    """On a few calls, of which the first is the one to mend. Each has a survey and a pool."""

    def __init__(self, calls: list[tuple[Survey, _Pool]], variables: list[int]) -> None:
        self._pools, surveys = [pool for _, pool in calls], [survey for survey, _ in calls]
        by_number: dict[int, ExpressionValues] = {}
        distinct: dict[object, ExpressionValues] = {}
        for number in sorted(surveys[0].kept[0]):
            values = [survey.kept[0].get(number, []) for survey in surveys]
            signatures = [survey.signatures[0].get(number, []) for survey in surveys]
            series = ExpressionValues(number, surveys[0].values[number], values, signatures)
            by_number[number] = distinct.setdefault(tuple(map(tuple, values)), series)
        self.series = list(distinct.values())
        read = (by_number[number] for number in variables if number in by_number)
        whole = [series for series in read if series.seen.kind == "int"]
        near = [*pairwise(whole), *zip(whole, whole[2:]), *zip(whole, whole[3:])]
        # Whole numbers that are read close together, as a height and a width are.
        self.pairs = list(dict.fromkeys(pair for pair in near if pair[0] is not pair[1]))

    def include(self, signatures: Sequence[list[float]], is_whole: bool, as_pieces: bool) -> bool:
        """Whether the reference has these values too. They are given by call.

        Whole numbers are often equal by chance, so those must all come from one expression.
        """
        if not is_whole:
            pools = (pool.with_pieces if as_pieces else pool.entire for pool in self._pools)
            return all(map(_are_among, signatures, pools))
        return any(
            all(
                not own or (right.issuperset(own) if as_pieces else right == {*own})
                for right, own in zip(each, signatures)
            )
            for each in self._sets
        )

    @cached_property
    def _sets(self) -> list[list[set[float]]]:
        return [list(map(set, series.signatures)) for series in self.series]


class ValueRecorder:
    """For one exercise. It holds nothing of a student's, so a class shares it."""

    def __init__(self, usual: list[Probe]) -> None:
        self._usual = usual  # recorded with the first, as most searches will want them
        self._calls: dict[int, tuple[Survey, _Pool]] = {}
        self._variables: list[int] = []

    def on(self, reference: Reference | None, probes: list[Probe]) -> RightValues:
        """A kit has no reference. Its right values are only those of the results."""
        if reference and any(probe.place not in self._calls for probe in probes):
            with suppress(Stopped):
                wanted = dict.fromkeys(probe.place for probe in (*probes, *self._usual))
                self._record([place for place in wanted if place not in self._calls], *reference())
        nothing = Survey(signatures=[{}], kept=[{}])
        calls = [self._calls.get(p.place) or (nothing, _pool(nothing, p.returns)) for p in probes]
        return RightValues(calls, self._variables)

    def _record(self, places: list[int], runner: Runner, draft: EditedCode) -> None:
        codes = draft.definitions()
        self._variables = [p.number for code in codes for p in code.parts if p.text.isidentifier()]
        patch = tuple((code.place, code.surveyed_text()) for code in codes)
        for place in places:
            options = {"recorded": _RECORDED, "keeps_values": True}
            survey = runner.try_out([patch], [(0, "")], [place], MOST_LINES, **options).survey
            if survey and survey.kept:
                self._calls[place] = survey, _pool(survey)


def _pool(survey: Survey, result: Any = None) -> _Pool:
    found = [np.array(each) for each in survey.signatures[0].values()]
    found += (np.ravel(signature(leaf)) for _, leaf in leaves(result))
    entire = _sorted(found)
    for value in {value for values in survey.kept[0].values() for value in values}:
        with suppress(ValueError, TypeError):
            array = np.asarray(as_array(decode_untrusted(value)), float)
            axes = range(array.ndim)
            others = (tuple(other for other in axes if other != axis) for axis in axes)
            found += (signature(array, each).ravel() for each in ((), *axes, *others) if axes)
    return _Pool(entire, _sorted(found))


def _sorted(signatures: list[Any]) -> list[float]:
    numbers = np.concatenate([[], *signatures])
    return [*np.unique(numbers[np.isfinite(numbers)]).tolist(), np.inf]


def _are_among(signatures: list[float], pool: list[float]) -> bool:
    margins = [(each, 1e-8 * (1 + abs(each))) for each in signatures]
    return all(
        pool[bisect_left(pool, each - by, hi=len(pool) - 1)] - each <= by for each, by in margins
    )
