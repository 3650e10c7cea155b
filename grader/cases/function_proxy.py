"""The `f` that an author's check calls."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

from grader.values.arguments import encode


class FunctionProxy:
    """Passes each call on as encoded positional arguments, since students rename parameters."""

    def __init__(
        self, parameters: Sequence[str], defaults: Sequence[Any], answer: Callable[[bytes], Any]
    ) -> None:
        self._parameters = parameters
        self._defaults = defaults
        self._answer = answer
        self.last_call: bytes | None = None
        self.last_result: Any = None
        self.curve: list[float] | None = None

    def __call__(self, *args: Any, **keywords: Any) -> Any:
        self.last_call = encode(self._positional(list(args), keywords))
        self.last_result = self._answer(self.last_call)
        return self.last_result

    def plot(self, losses: Iterable[float]) -> None:
        """Shows this curve beside the reference's if the check then fails."""
        self.curve = [float(loss) for loss in losses]

    def _positional(self, args: list[Any], keywords: dict[str, Any]) -> list[Any]:
        while keywords:
            from_end = len(self._parameters) - len(args)
            if from_end > 0 and self._parameters[len(args)] in keywords:
                args.append(keywords.pop(self._parameters[len(args)]))
            elif 0 < from_end <= len(self._defaults):
                args.append(self._defaults[-from_end])
            else:
                raise TypeError(f"the arguments do not fit ({', '.join(self._parameters)})")
        return args
