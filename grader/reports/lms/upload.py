"""The rows of an import file, with what the instructor should know before uploading it."""

from msgspec import Struct

from grader.data.results.mark import Mark
from grader.reports.spreadsheet import Cell

BY_NAME = "Matched by name alone"


class Upload(Struct):
    rows: list[list[Cell]]
    column: str
    maximum: float
    count: int = 0  # of grades
    marks: list[Mark] = []  # those that the grades come from
    warnings: list[str] = []


def scaled(score: float, mark: Mark, maximum: float) -> float:
    """To two decimals. Only extra credit goes above the maximum."""
    grade = round(score / mark.max_score * maximum + 1e-9, 2)
    return grade if round(score, 4) > mark.max_score else min(grade, maximum)
