"""The rows of an import file, with what the instructor should know before uploading it."""

from msgspec import Struct

from grader.reports.spreadsheet import Cell
from grader.results.mark import Mark

BY_NAME = "Matched by name alone"


class Upload(Struct):
    rows: list[list[Cell]]
    column: str
    maximum: float
    count: int = 0  # of grades
    warnings: list[str] = []


def scaled(score: float, mark: Mark, maximum: float) -> float:
    """To two decimals, and never above the maximum, since Moodle skips such a grade."""
    return min(round(score / mark.max_score * maximum + 1e-9, 2), maximum)
