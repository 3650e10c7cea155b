"""Combines a student's assignments into one percentage, with weights and dropped marks."""

from collections.abc import Mapping

from msgspec import Struct


class Scheme(Struct, frozen=True):
    """Assignments are known by their columns' titles."""

    weights: Mapping[str, float]
    drop_lowest: int = 0
    never_dropped: frozenset[str] = frozenset()

    def percent(self, shares: Mapping[str, float]) -> tuple[float | None, list[str]]:
        """From each assignment's share of its marks. Also returns those that were dropped.

        With unequal weights the lowest mark may not be the costliest, so the drops are those that
        leave the highest result. Dinkelbach's method finds them in a few rounds.
        """
        counted = [title for title in shares if self.weights[title]]
        if not counted:
            return None, []
        droppable = [title for title in counted if title not in self.never_dropped]
        number = min(self.drop_lowest, len(counted) - 1)
        best, dropped = -1.0, list[str]()
        while True:
            cost = {title: self.weights[title] * (shares[title] - best) for title in droppable}
            trial = sorted(droppable, key=cost.__getitem__)[:number]
            kept = [title for title in counted if title not in trial]
            earned = sum(self.weights[title] * shares[title] for title in kept)
            mean = earned / sum(self.weights[title] for title in kept)
            if mean <= best:
                return 100 * best, [title for title in counted if title in dropped]
            best, dropped = mean, trial
