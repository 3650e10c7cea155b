"""Adds the faulty lines to results whose marks are settled."""

from collections.abc import Mapping

from grader.isolation.worker_client import WorkerClient
from grader.judge.exercise_run import ExerciseRun
from grader.protocol.messages import Outline
from grader.results.model import ExerciseResult
from grader.source.code import Code


class LineFinder:
    """For one submission."""

    def __init__(self, code: Code) -> None:
        self._code = code

    def add_suspects(
        self,
        results: Mapping[str, ExerciseResult],
        outlines: Mapping[str, Outline],
        shown: ExerciseRun,
        client: WorkerClient,
    ) -> None:
        """`shown` ran on the cases that feedback may come from, and so does the search."""
