"""The values that the reference works out on the way to its result."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from grader.data.values.adapters import as_array
from grader.data.values.arguments import decode_untrusted
from grader.data.values.outputs import Floats
from grader.feedback.repair.draft import Draft
from grader.feedback.repair.runner import MOST_LINES, Runner
from grader.worker.isolation.supervisor import Stopped
from grader.worker.protocol.trials import Seen, Survey, signature

Reference = Callable[[], tuple[Runner, Draft]]  # starts it, in a worker of its own
_RECORDED = 100  # values of one expression in one call


@dataclass(eq=False)
class Series:
    """The values of one expression. Each list has an entry for each call."""

    number: int
    seen: Seen  # in the first call
    values: list[list[bytes]]
    signatures: list[list[float]]


class RightValues:
    """On a few calls, of which the first is the one to mend. Each has a survey and a pool."""

    def __init__(self, calls: list[tuple[Survey, Floats]], variables: list[int]) -> None:
        self._pools, surveys = [pool for _, pool in calls], [survey for survey, _ in calls]
        by_number: dict[int, Series] = {}
        distinct: dict[object, Series] = {}
        for number in sorted(surveys[0].kept[0]) if surveys else ():
            values = [survey.kept[0].get(number, []) for survey in surveys]
            signatures = [survey.signatures[0].get(number, []) for survey in surveys]
            series = Series(number, surveys[0].values[number], values, signatures)
            by_number[number] = distinct.setdefault(tuple(map(tuple, values)), series)
        self.series = list(distinct.values())
        read = (by_number[number] for number in variables if number in by_number)
        whole = [series for series in read if series.seen.kind == "int"]
        near = [*pairwise(whole), *zip(whole, whole[2:]), *zip(whole, whole[3:])]
        # Whole numbers that are read close together, as a height and a width are.
        self.pairs = list(dict.fromkeys(pair for pair in near if pair[0] is not pair[1]))

    def include(self, signatures: Sequence[list[float]], is_whole: bool) -> bool:
        """Whether the reference has these values too. They are given by call.

        Whole numbers are often equal by chance, so those must all come from one expression.
        """
        if not is_whole:
            return bool(self._pools) and all(map(_are_among, signatures, self._pools))
        return any(all(map(set.issuperset, each, signatures)) for each in self._sets)

    @cached_property
    def _sets(self) -> list[list[set[float]]]:
        return [list(map(set, series.signatures)) for series in self.series]


class Recorder:
    """For one exercise. It holds nothing of a student's, so a class shares it."""

    def __init__(self) -> None:
        self._calls: dict[int, tuple[Survey, Floats]] = {}
        self._variables: list[int] = []

    def on(self, places: list[int], reference: Reference | None) -> RightValues:
        """For the calls at those places of the batch. A kit has no reference, and so no values."""
        missing = [place for place in places if place not in self._calls]
        if reference and missing:
            with suppress(Stopped):
                self._record(missing, *reference())
        has_all = all(place in self._calls for place in places)
        return RightValues([self._calls[place] for place in places if has_all], self._variables)

    def _record(self, places: list[int], runner: Runner, draft: Draft) -> None:
        codes = draft.definitions()
        self._variables = [p.number for code in codes for p in code.parts if p.text.isidentifier()]
        patch = tuple((code.place, code.surveyed_text()) for code in codes)
        for place in places:
            options = {"recorded": _RECORDED, "keeps_values": True}
            survey = runner.try_out([patch], [(0, "")], [place], MOST_LINES, **options).survey
            if survey and survey.kept:
                self._calls[place] = survey, _pool(survey)


def _pool(survey: Survey) -> Floats:
    """The signatures of all values, and of the rows and elements that a loop would take."""
    found = [np.array(each) for each in survey.signatures[0].values()]
    for value in {value for values in survey.kept[0].values() for value in values}:
        with suppress(ValueError, TypeError):
            array = np.asarray(as_array(decode_untrusted(value)), float)
            axes = range(array.ndim)
            others = (tuple(other for other in axes if other != axis) for axis in axes)
            found += (signature(array, each).ravel() for each in ((), *axes, *others) if axes)
    return np.unique(np.concatenate([[np.inf], *found]))


def _are_among(signatures: list[float], pool: Floats) -> bool:
    """The pool is sorted."""
    values = np.array(signatures)
    margin = 1e-8 * (1 + np.abs(values))
    nearest = pool[np.minimum(np.searchsorted(pool, values - margin), len(pool) - 1)]
    return bool((np.abs(nearest - values) <= margin).all())
