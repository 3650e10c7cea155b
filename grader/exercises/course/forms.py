"""The forms of exercise. The rest of the engine asks a form, and need not know which it is."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from grader.data.libraries.frames import INDEX, VALUES
from grader.data.values.arguments import Step, decode
from grader.data.values.compare import Failure, conform
from grader.data.values.outputs import OutputReader
from grader.exercises.course.draw import Inputs


class Form:
    """The usual form: a function or a class that is compared with its reference.

    Another form overrides what differs, and has its entry in `BUILDERS`, in
    `cases/form_builders.py`.
    """

    is_drawn = True  # its calls are drawn from its inputs, so other exercises may use it
    is_function = True  # its name must be that of a function or a class
    is_variable = False  # it has one right value, which no kit may hold
    checks_only = False  # the author's checks alone judge it, each for its own points
    own_time = False  # see `worker/runtime/clock.py`
    options: tuple[Any, ...] = ()  # the answers to choose from

    def stub(self, name: str) -> str | None:
        """None where it is made from the reference's signature and docstring."""
        return None

    def judge(self, result: Any, call: bytes, expected: OutputReader) -> tuple[float, str]:
        """For a `Scored` check: the share of the marks, and a sentence for the student.

        `call` holds the encoded arguments, and `expected` the values that the builder recorded.
        """
        raise NotImplementedError

    def goal(self) -> str:
        """What earns full marks, where that is not agreement with the reference."""
        return ""

    def shortfall(self) -> str:
        """For a student who lost marks on a result that cannot be shown."""
        return "Your answer is not right. The right one cannot be shown."

    def caveat(self) -> str:
        """Follows the explanation of a lost mark."""
        return ""


@dataclass
class Value(Form):
    """A variable."""

    options: tuple[Any, ...] = ()
    is_drawn = is_function = False
    is_variable = True

    def stub(self, name: str) -> str:
        listed = ", ".join(map(repr, self.options))
        return f"{name} = ...  # one of {listed}" if listed else f"{name} = ..."


class ChecksAlone(Form):
    """A name for some checks or tests. The answer need not define it."""

    is_drawn = is_function = False
    checks_only = True


@dataclass
class Metric(Form):
    """Predictions that are scored against labels which never enter the worker."""

    data: Inputs  # gives the arguments and, last, the labels
    score: Callable[..., Any]
    curve: Mapping[float, float]  # the share of the marks at some scores; it is linear between
    held_out: Inputs | None = None  # what grading uses in place of `data`
    is_drawn = False
    own_time = True

    def __post_init__(self) -> None:
        if not isinstance(self.curve, Mapping):
            raise TypeError("curve is a dict from scores to shares, as in {0.5: 0, 0.9: 1}")
        self.curve = dict(sorted(self.curve.items()))
        shares = list(self.curve.values())
        if not all(map(math.isfinite, self.curve)) or {*shares[:1], *shares[-1:]} != {0, 1}:
            raise ValueError("curve must run from a share of 0 to 1, as in {0.5: 0, 0.9: 1}")
        if shares not in (sorted(shares), sorted(shares, reverse=True)):
            raise ValueError("the shares of curve must only rise, or only fall")
        name = getattr(self.score, "__name__", "").removesuffix("_score")
        self.name = name.replace("_", " ") if name.isidentifier() else "score"

    def judge(self, result: Any, call: bytes, expected: OutputReader) -> tuple[float, str]:
        """`expected` holds the labels, and then the reference's predictions."""
        value = self.measure(_fitted(predictions_in(result, call), expected[1]), expected[0])
        sentence = f"Your {self.name} on the public data is {value:.4g}."
        if (share := self.share(value)) < 1:
            percent = math.floor(100 * share)
            sentence += f" On held-out data, that score would earn {percent}% of the marks."
        return share, f"{sentence} {self.goal()}"

    def goal(self) -> str:
        best = [value for value, share in self.curve.items() if share == 1]
        rising = self.curve[max(self.curve)] == 1
        limit = f"{best[0]:g} or more" if rising else f"{best[-1]:g} or less"
        return f"Full marks need {limit}."

    def shortfall(self) -> str:
        return f"Your {self.name} on the held-out data falls short. {self.goal()}"

    def caveat(self) -> str:
        return " Your mark comes from the held-out data."

    def measure(self, result: Any, labels: Any) -> float:
        predictions = np.asarray(result)
        if predictions.dtype.kind == "f" and not np.isfinite(predictions).all():
            raise Failure("Your predictions hold nan or infinity.")
        try:
            return float(self.score(np.asarray(labels), predictions))
        except (ValueError, IndexError, ArithmeticError) as error:  # such as a label out of range
            raise Failure(f"Your predictions have no {self.name}: {error}") from error

    def share(self, value: float) -> float:
        # Rounded, so that a mean which misses a point of the curve by its last digit reaches it.
        share = np.interp(value, list(self.curve), list(self.curve.values()))
        return 0.0 if math.isnan(value) else round(float(share), 9)


def predictions_in(result: Any, call: bytes) -> Any:
    """The predictions: a class's last step gives them, and a series counts by position."""
    if type(result) is tuple and any(isinstance(arg, Step) for arg in decode(call)):
        result = result[-1]
    is_series = isinstance(result, dict) and result.keys() == {INDEX, VALUES}
    return result[VALUES] if is_series else result


def _fitted(result: Any, like: Any) -> Any:
    """Tells of a wrong form without showing the reference's predictions."""
    if isinstance(result, np.ndarray) and result.squeeze().shape == np.squeeze(like).shape:
        result = result.reshape(np.shape(like))  # a column serves for a vector
    try:
        return conform(result, like)
    except Failure as failure:
        raise Failure(str(failure)) from None
