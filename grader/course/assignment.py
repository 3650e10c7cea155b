"""An assignment as its author declares it."""

from collections.abc import Sequence

from grader.course.exercise import Exercise, Inputs, caller
from grader.limits import Limits
from grader.values.compare import TOLERANCE

TOTAL = 100.0
_DEFAULT = Limits()


class Assignment:
    """`number` orders the course. `allow` names packages that answers may use beside numpy."""

    def __init__(
        self,
        title: str,
        *,
        number: int = 0,
        allow: Sequence[str] = (),
        cpu: float = _DEFAULT.cpu,
        wall: float | None = None,
        memory: int = _DEFAULT.memory,
        output: int = _DEFAULT.output,
    ) -> None:
        if isinstance(allow, str):
            raise TypeError(f"allow takes a list, as in allow=[{allow!r}]")
        if min(cpu, wall or 1, memory) <= 0:
            raise ValueError("limits must be positive")
        self.title = title
        self.number = number
        self.allowed = ("numpy", *allow)
        self.limits = Limits(cpu, wall or max(_DEFAULT.wall, 2 * cpu), memory, output)
        self._declared: dict[str, Exercise] = {}

    def exercise(
        self,
        name: str,
        inputs: Inputs,
        *,
        points: float = 1,
        hint: str = "",
        uses: Sequence[str] = (),
        tolerance: float = TOLERANCE,
        large: int = 1000,
    ) -> Exercise:
        """Declares the reference called `name` as an exercise.

        `points` are weights, scaled to a total of 100; 0 drops the exercise. `uses` names earlier
        exercises that an answer may call without paying twice for a slip in them. `large` is the
        number of elements in the largest case.
        """
        if name in self._declared:
            raise ValueError(f"{name} is declared twice")
        if points < 0:
            raise ValueError("points cannot be negative")
        if isinstance(uses, str):
            raise TypeError(f"uses takes a list, as in uses=[{uses!r}]")
        # Only earlier names, so prerequisites can form no cycle.
        if unknown := [other for other in uses if other not in self._declared]:
            raise ValueError(f"{name} uses {unknown[0]}, which is not an earlier exercise")
        indirect = (further for other in uses for further in self._declared[other].uses)
        every = tuple(dict.fromkeys([*uses, *indirect]))
        exercise = Exercise(name, inputs, points, hint, every, tolerance, large, caller())
        self._declared[name] = exercise
        return exercise

    @property
    def packages(self) -> list[str]:
        """What must be installed beside numpy."""
        return sorted({name.partition(".")[0] for name in self.allowed} - {"numpy"})

    def declares(self, name: str) -> bool:
        """True also for an exercise that was dropped."""
        return name in self._declared

    @property
    def exercises(self) -> dict[str, Exercise]:
        return {name: exercise for name, exercise in self._declared.items() if exercise.points}

    @property
    def points(self) -> dict[str, float]:
        """Each exercise's share of 100, in hundredths that add up exactly."""
        total = sum(exercise.points for exercise in self.exercises.values())
        shares, weight, given = {}, 0.0, 0.0
        for name, exercise in self.exercises.items():
            weight += exercise.points
            shares[name] = round(TOTAL * weight / total - given, 2)
            given += shares[name]
        return shares
