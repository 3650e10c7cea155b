"""Grades the held-out wrong answers: `python -m tests.benchmarks.diagnoses`.

Add `--list` to read each one's cause beside its diagnosis.
"""

import sys
from collections import Counter
from pathlib import Path

from tests.support.grading import REPO, Grader

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

HELD_OUT = Path(__file__).with_name("held_out")


def counts(listed=False):
    """How many answers there are, and how many of them fare in each way."""
    found = Counter()
    for path in sorted(HELD_OUT.glob("*.toml")):
        with Grader(path.stem, REPO) as grader:
            known = {mistake.name for mistake in grader.loaded.mistakes}
            for answer in tomllib.loads(path.read_text("utf-8"))["answer"]:
                source = f"import numpy as np\n{answer['code']}"
                (result,) = grader.mark(source, (answer["exercise"],)).exercises
                found["answers"] += 1
                found["get full marks"] += result.score == result.max_score
                found["get a diagnosis"] += bool(result.diagnosis)
                found["match a known mistake"] += result.mistake in known
                if listed:
                    print(f"{answer['exercise']}: {answer['cause']}\n  told: {result.diagnosis}")
    return found


if __name__ == "__main__":
    for what, count in counts("--list" in sys.argv).items():
        print(f"{count:5} {what}")
