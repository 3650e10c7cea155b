"""What a draft's expressions hold on a few calls, and which of those values are right."""

import ast
import math
from collections.abc import Callable
from functools import cache, cached_property

from grader.feedback.repair.definition import Line, Part
from grader.feedback.repair.draft import EditedCode
from grader.feedback.repair.edits.edit import name_called
from grader.feedback.repair.right_values import RightValues
from grader.feedback.repair.runner import MOST_LINES, Runner
from grader.feedback.repair.screen import Probe
from grader.worker.protocol.trials import Survey

RightValuesOn = Callable[[list[Probe]], RightValues]
_RECORDED = 8  # values of one expression in one call


class RepairEvidence:
    """Making one runs the draft. The first probe is the one to mend."""

    def __init__(
        self, runner: Runner, draft: EditedCode, probes: list[Probe], right: RightValuesOn
    ) -> None:
        self.draft, self._right_on, self.name = draft, right, runner.key.name
        self.codes = sorted(draft.definitions(), key=lambda code: code.name == self.name)
        patch = tuple((code.place, code.surveyed_text()) for code in self.codes)
        self.scored = runner.score(patch, probes, MOST_LINES, recorded=_RECORDED)
        self.score: float = self.scored.scores[0, 0]
        self._survey = self.scored.reply.survey or Survey()
        for code in self.codes:
            code.learn(self._survey)
        self.code_of = {line: code for code in self.codes for line in code.lines}
        # Those that the first call reached, with a helper's before the exercise's own.
        self.lines = [line for line in self.code_of if self._was_reached(line)]
        self.is_right = cache(self._is_right)

    @cached_property
    def right(self) -> RightValues:
        return self._right_on(self.scored.probes)

    def signatures(self, part: Part) -> list[list[float]]:
        """By call. They are empty where it had no value, or one that is not numbers."""
        return [call.get(part.number, []) for call in self._survey.signatures]

    def is_finite(self, part: Part) -> bool:
        return all(map(math.isfinite, self.signatures(part)[0]))

    def has_right_inputs(self, parts: list[Part]) -> bool:
        """Whether nothing is in doubt among the variables and helpers that they read."""
        return all(
            self.is_right(part) or self._is_plain(part) or not any(self.signatures(part))
            for part in parts
            if isinstance(part.node, ast.Name) or self.calls_a_helper(part)
        )

    def strays(self, part: Part) -> bool:
        """Whether the reference has its values on the ordinary calls, but not on an unusual one."""
        is_unusual = not (self.scored.probes[0].is_ordinary or part.line.loops)
        return is_unusual and not self.is_right(part) and self.is_right(part, 1)

    def calls_a_helper(self, part: Part) -> bool:
        name = part.text.partition("(")[0]
        return any(line.function and line.function.name == name for line in self.code_of)

    def _was_reached(self, line: Line) -> bool:
        return bool(line.first_value and -1 - line.first_value.number in self._survey.signatures[0])

    def _is_right(self, part: Part, first: int = 0) -> bool:
        """Whether the reference has the same values, from that call on."""
        signatures = [each * (call >= first) for call, each in enumerate(self.signatures(part))]
        is_whole = part.kind in ("int", "bool")
        # A minimum equals some element of a right array, and a length some round of a loop.
        is_single = is_whole or name_called(part.node)
        as_pieces = bool(part.line.loops or signatures[0][1:] or not is_single)
        return any(signatures) and self.right.include(signatures, is_whole, as_pieces)

    def _is_plain(self, part: Part) -> bool:
        """An argument of the exercise, a constant, or a whole number that took no arithmetic."""
        function = part.line.function
        if not (function and isinstance(part.node, ast.Name)):
            return False
        writers = [ln for ln in self.lines if ln.function is function and part.text in ln.written]
        if part.kind == "int":
            nodes = [ln.node for ln in writers] + [p.node for ln in writers for p in ln.parts]
            return not any(isinstance(node, ast.BinOp | ast.AugAssign) for node in nodes)
        if writers and all(
            isinstance(getattr(ln.node, "value", 0), ast.Constant) for ln in writers
        ):
            return True
        earlier = [line for line in writers if line.span < part.line.span or line.loops]
        return function.name == self.name and not earlier
