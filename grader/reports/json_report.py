"""The `--json` document, written a submission at a time."""

from collections.abc import Iterable
from typing import IO

from msgspec.json import encode

from grader.data.results.mark import Mark
from grader.data.results.model import FORMAT, SubmissionResult


def write_json(
    stream: IO[bytes], assignment: str, seed: int, rows: Iterable[tuple[SubmissionResult, Mark]]
) -> None:
    head = {"format": FORMAT, "assignment": assignment, "seed": seed, "submissions": []}
    stream.write(encode(head)[: -len("]}")])
    for number, (result, mark) in enumerate(rows):
        by_hand = {"questions": mark.questions, "comments": mark.comments}
        more = encode(
            {"final_score": mark.score, "adjustments": mark.adjustments}
            | {key: value for key, value in by_hand.items() if value}
        )
        row = b"," * bool(number) + encode(result)[:-1] + b"," + more[1:]
        stream.write(row.replace(b"##[", rb"##\u005b"))  # a CI log would obey `##[command]`
    stream.write(b"]}\n")
    stream.flush()
